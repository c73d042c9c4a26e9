"""`python -m overworld`."""

from overworld.cli import main

if __name__ == "__main__":
    main()

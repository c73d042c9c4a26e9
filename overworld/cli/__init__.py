"""The `overworld` command. `app` declares the options; the work is imported only when it runs."""

from overworld.cli.app import main

__all__ = ["main"]

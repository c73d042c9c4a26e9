"""Files that only the operator may read, and where they go by default."""

import os
from pathlib import Path


def state_folder() -> Path:
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")  # noqa: PTH111
    return Path(home, "overworld")


def write_new(path: Path, text: str) -> None:
    """The file appears whole or not at all. Raises FileExistsError if there is one."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(text.encode())
        os.link(draft, path)
    finally:
        draft.unlink(missing_ok=True)

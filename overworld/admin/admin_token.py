"""The admin port's token: read from a file or the environment, or made up and put in a file."""

import codecs
import contextlib
import logging
import os
import re
import secrets
from pathlib import Path

from overworld.admin.private_files import state_folder, write_new

log = logging.getLogger("overworld.admin")

VARIABLE = "OVERWORLD_ADMIN_TOKEN"
_SHAPE = re.compile(r"[!-~]{16,512}")
_MOST_FILE_BYTES = 4096


def find_token(path: Path | None) -> tuple[str, str]:
    """The token, and where it is kept. No error quotes it."""
    if path is None and (given := os.environ.get(VARIABLE, "").strip()):
        return _checked(given, VARIABLE), VARIABLE
    path = path or state_folder() / "admin-token"
    try:
        if not path.exists():
            with contextlib.suppress(FileExistsError):  # another server has just made it
                write_new(path, f"{secrets.token_urlsafe(32)}\n")
        with path.open("rb") as file:
            raw, mode = file.read(_MOST_FILE_BYTES), os.fstat(file.fileno()).st_mode
    except OSError as error:
        raise ValueError(
            f"cannot keep the admin token in {path}: {error.strerror}. "
            f"Name another file with --admin-token-file, or set {VARIABLE}."
        ) from None
    if mode & 0o077 and os.name == "posix":
        log.warning("Other users can open the admin token's file. Run: chmod 600 %s", path)
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = raw.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    return _checked(text.strip(), str(path)), str(path)


def _checked(token: str, origin: str) -> str:
    if not _SHAPE.fullmatch(token):
        raise ValueError(
            f"the admin token in {origin} must be 16 to 512 ASCII characters, with no spaces"
        )
    return token

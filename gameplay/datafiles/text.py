"""A file's text, however it was saved, and the error that points into it."""

import codecs
import os
import re
from pathlib import Path
from typing import TypeAlias

from replication.synctree.fields import DeclarationError

MAX_BYTES = 4 << 20
MAX_DEPTH = 64
MAX_VALUES = 500_000

Keys = tuple[str | int, ...]

DataFile: TypeAlias = str | os.PathLike[str]


class DataError(DeclarationError):
    """A data file cannot be used. It has the `path`, the `line` (or None) and the `cause`."""

    def __init__(self, path: Path | str, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = Path(path), line, cause

    def __str__(self) -> str:
        return f"{self.path}{f', line {self.line}' if self.line else ''}: {self.cause}"


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """UTF-8, or UTF-16 with a byte order mark. Every kind of line end becomes a newline."""
    try:
        with path.open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise DataError(path, None, f"cannot read it: {error.strerror}") from None
    if len(raw) > max_bytes:
        raise DataError(path, None, f"it is too big: the limit is {max_bytes:,} bytes")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise DataError(path, None, "this is a workbook or an archive; save it as text, or as CSV")
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = re.sub(r"\r\r\n|\r\n?", "\n", raw.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
    else:
        if "\0" not in text:  # as UTF-16 without its mark has
            return text
        line = line_at(text, text.index("\0"))
    raise DataError(path, line, "this is not UTF-8; save the file as UTF-8")


def line_at(text: str, at: int) -> int:
    return text.count("\n", 0, at) + 1


def spelt(keys: Keys) -> str:
    """As `weapons[2].ammo`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def normal(name: str) -> str:
    """A name without its letter case and padding, and with underscores between its words."""
    return re.sub(r"[-\s]+", "_", name.strip().lower())

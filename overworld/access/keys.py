"""The key that signs tokens. No message here quotes it, or a path that might be it by mistake."""

import codecs
import os
from pathlib import Path

MIN_KEY_CHARS = 32
MAX_KEY_CHARS = 1024
_MAKE_ONE = "`openssl rand -hex 32` makes one"


def checked_key(key: object) -> str:
    if not isinstance(key, str):
        raise ValueError(f"a key is text, not {type(key).__name__}; {_MAKE_ONE}")
    key = key.removeprefix("\ufeff").strip()
    if not MIN_KEY_CHARS <= len(key) <= MAX_KEY_CHARS:
        sizes = f"{MIN_KEY_CHARS} to {MAX_KEY_CHARS} characters, not {len(key)}"
        raise ValueError(f"a key has {sizes}; {_MAKE_ONE}")
    if not key.isprintable() or key.startswith(("-----", "ssh-", "ecdsa-", "{")):
        raise ValueError(f"a key is one line of random text, not a key pair's half; {_MAKE_ONE}")
    return key


def read_key(path: str | os.PathLike[str]) -> str:
    try:
        with Path(path).open("rb") as file:
            raw = file.read(8 * MAX_KEY_CHARS)
    except OSError as error:
        raise ValueError(f"cannot read the key file: {error.strerror}") from None
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = raw.decode("utf-16" if is_utf16 else "utf-8")
    except UnicodeDecodeError:
        text = None  # raised below, since this error holds the file's bytes
    if text is None:
        raise ValueError(f"the key file is not text; {_MAKE_ONE}")
    return checked_key(text)

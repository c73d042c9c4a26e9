"""TOML, and the line of each key and item, which tomllib does not keep."""

import contextlib
import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

from gameplay.datafiles.text import MAX_DEPTH, DataError, Keys, spelt

_TOKEN = re.compile(
    r"""(?P<skip>[ \t]+|\#[^\n]*)
    | "{3}(?:\\.|[^\\])*?(?:"{3,5}|\Z) | '{3}.*?(?:'{3,5}|\Z)
    | "(?:\\.|[^"\\\n])*"? | '[^'\n]*'? | [\w+:-]+ | .""",
    re.VERBOSE | re.DOTALL,
)


def parse_toml(path: Path, text: str) -> tuple[dict[str, Any], dict[Keys, int]]:
    # First, since it refuses the depths that tomllib would take long over.
    lines = _Scan(path, text).lines
    try:
        return tomllib.loads(text), lines
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else text.rstrip().count("\n") + 1
        raise DataError(path, line, f"this is not valid TOML: {error}") from None


class _Scan:
    """Follows a file's structure. At what is not TOML it stops, and leaves tomllib to say why."""

    def __init__(self, path: Path, text: str) -> None:
        self.lines: dict[Keys, int] = {}
        self._path = path
        self._tokens = (found[0] for found in _TOKEN.finditer(text) if not found["skip"])
        self._token, self._line = "", 1
        self._lengths: Counter[Keys] = Counter()
        self._set: dict[Keys, int] = {}
        with contextlib.suppress(StopIteration, tomllib.TOMLDecodeError):
            self._take()
            table: Keys = ()
            while True:
                if self._token == "\n":
                    self._take()
                elif self._token == "[":
                    table = self._header()
                else:
                    self._pair(table)

    def _take(self) -> str:
        taken = self._token
        self._line += taken.count("\n")
        self._token = next(self._tokens)
        return taken

    def _expect(self, token: str) -> None:
        if self._take() != token:
            raise StopIteration

    def _note(self, keys: Keys) -> Keys:
        if len(keys) > MAX_DEPTH:
            raise DataError(self._path, self._line, f"this is nested over {MAX_DEPTH} deep")
        self.lines.setdefault(keys, self._line)
        return keys

    def _define(self, keys: Keys) -> None:
        if keys in self._set:
            cause = f"{spelt(keys)} is set twice (first on line {self._set[keys]})"
            raise DataError(self._path, self._line, cause)
        self._set[keys] = self.lines[keys] = self._line

    def _key(self, keys: Keys) -> Keys:
        while True:
            name = self._take()
            if name[0] in "\"'":
                name = tomllib.loads(f"key = {name}")["key"]
            keys = self._note((*keys, name))
            if self._token != ".":
                return keys
            self._take()
            if keys in self._lengths:
                keys = (*keys, self._lengths[keys] - 1)

    def _header(self) -> Keys:
        self._take()
        is_item = self._token == "[" and bool(self._take())
        keys = self._key(())
        if self._token != "]":
            raise StopIteration
        if is_item:
            self._lengths[keys] += 1
            keys = (*keys, self._lengths[keys] - 1)
        self._define(keys)
        while self._token == "]":
            self._take()
        return keys

    def _pair(self, table: Keys) -> None:
        keys = self._key(table)
        self._expect("=")
        self._define(keys)
        self._value(keys)

    def _value(self, keys: Keys) -> None:
        if self._token not in ("[", "{"):
            while self._token not in ("\n", ",", "]", "}"):
                self._take()
            return
        end, index = "]" if self._take() == "[" else "}", 0
        while self._token != end:
            if self._token in ("\n", ","):
                self._take()
            elif self._token in ("]", "}"):
                raise StopIteration
            elif end == "}":
                self._pair(keys)
            else:
                self._value(self._note((*keys, index)))
                index += 1
        self._take()

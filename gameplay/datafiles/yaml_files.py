"""YAML as plain data, built from the parser's events so that no tag can construct an object.

Words and numbers are read as YAML 1.2 has them: `no`, `on` and `12:30` stay text.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from gameplay.datafiles.text import MAX_DEPTH, MAX_VALUES, DataError, Keys, spelt

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,30}(?<!_)")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")


def parse_yaml(path: Path, text: str) -> tuple[Any, dict[Keys, int]]:
    try:
        builder = _Builder(path, text)
        return builder.document(), builder.lines
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        cause = f"this is not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        if line and re.match(r" *\t", [*text.split("\n"), ""][line - 1]):
            cause += "; indent with spaces, not tabs"
        raise DataError(path, line, cause) from None
    except yaml.YAMLError as error:
        raise DataError(path, None, f"this is not valid YAML: {error}") from None


class _Builder:
    def __init__(self, path: Path, text: str) -> None:
        self.lines: dict[Keys, int] = {}
        self._path = path
        self._events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # with its size and its height
        self._count = self._deepest = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self._events), ())
                if found is not None and value is not None:
                    raise self._error(event, "a second document starts here; a file holds one")
                found = value if found is None else found
        return {} if found is None else found

    def _error(self, event: Any, cause: str) -> DataError:
        return DataError(self._path, _line_of(event), cause)

    def _grow(self, event: Any, count: int, depth: int) -> None:
        self._count += count
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, f"this is nested over {MAX_DEPTH} deep")
        if self._count > MAX_VALUES:
            raise self._error(event, f"with its aliases the file has over {MAX_VALUES:,} values")

    def _value(self, event: Any, keys: Keys) -> Any:
        self.lines.setdefault(keys, _line_of(event))
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"*{event.anchor} names nothing that ends above it")
            value, count, height = self._anchors[event.anchor]
            self._grow(event, count, len(keys) + height)
            return value
        if event.tag is not None and event.tag not in _TEXT_TAGS:
            raise self._error(event, f"a data file takes no tags, such as {event.tag!r}")
        before, deepest, self._deepest = self._count, self._deepest, 0
        self._grow(event, 1, len(keys))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else _scalar(event.value)
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(keys)
        else:
            value = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                value.append(self._value(item, (*keys, len(value))))
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before, self._deepest - len(keys)
        self._deepest = max(self._deepest, deepest)
        return value

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(key, "a key is a word or a number; put this one in quotes")
            inner = (*keys, key.value)
            if key.value in own:
                first = self.lines[inner]
                raise self._error(key, f"{spelt(inner)} is set twice (first on line {first})")
            self.lines[inner] = _line_of(key)
            own[key.value] = self._value(next(self._events), inner)
        bases = own.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise DataError(self._path, self.lines[*keys, "<<"], "<< takes mappings")
            own.update({name: value for name, value in base.items() if name not in own})
        return own


def _scalar(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    return float(text) if _FLOAT.fullmatch(text) else text


def _line_of(event: Any) -> int:
    return int(event.start_mark.line) + 1

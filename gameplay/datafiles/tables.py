"""A CSV file as spreadsheets and people save it, with each row checked against a model."""

import csv
import itertools
import re
import reprlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Generic

from gameplay.datafiles.cells import Column, decimal_marks
from gameplay.datafiles.models import M, fields_of, validated
from gameplay.datafiles.text import MAX_VALUES, DataError, DataFile, normal, read_text
from replication.naming import unknown

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_COMMENT = re.compile(r'\s*"?#(?![0-9a-fA-F]{6}\b)')  # a colour is no comment
_TOTAL = re.compile(r"((grand|sub)[ -]?)?(totals?|sum)\s*:?", re.IGNORECASE)
_Record = tuple[int, list[str]]


class Table(Generic[M]):
    """A file's `rows`, and the `lines` that they start on, for faults that are found later."""

    def __init__(self, path: Path, rows: list[M], lines: list[int]) -> None:
        self.path, self.rows, self.lines = path, rows, lines

    def __iter__(self) -> Iterator[M]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def error(self, index: int, cause: str) -> DataError:
        """An error to raise about `rows[index]`."""
        return DataError(self.path, self.lines[index], cause)

    def unknown(self, index: int, kind: str, name: object, known: Iterable[str]) -> DataError:
        """An error to raise about a name that refers to nothing, with what was probably meant."""
        return self.error(index, unknown("the game", kind, name, known))


def read_table(path: DataFile, model: type[M], *, key: str | None = None) -> Table[M]:
    """Read a CSV file as one pydantic model a row, or raise `DataError`.

    An empty cell gives its field's default, and `|` parts the items of a list. No two rows may
    have the same value in the column `key`.
    """
    path, fields = Path(path), fields_of(model)
    separator, header, records = _layout(path, read_text(path), {normal(name) for name in fields})
    names = _column_names(path, header, fields)
    columns = {name: Column(fields[name].annotation) for name in names if name}
    repeated = [normal(cell) for cell in header[1]]
    given = [
        (line, _named(path, line, names, cells))
        for line, cells in records
        if normal(cells[0]) != repeated[0] or [normal(cell) for cell in cells] != repeated
        if not _is_total(cells)
    ]
    numbers = (
        number
        for _, cells in given
        for name, cell in cells.items()
        if columns[name].is_numeric
        for number in columns[name].items(cell)
    )
    marks = decimal_marks(numbers, separator)
    rows = [_row(path, line, model, columns, cells, marks) for line, cells in given]
    table = Table(path, rows, [line for line, _ in given])
    first: dict[object, int] = {}
    for index, value in enumerate([getattr(row, key) for row in rows] if key else ()):
        if first.setdefault(value, index) != index:
            line = table.lines[first[value]]
            raise table.error(index, f"{key} {value!r} is there twice (first on line {line})")
    return table


def _is_total(cells: list[str]) -> bool:
    """A spreadsheet's row of sums: such a label, and then no letters."""
    label, *rest = filter(None, cells)
    return bool(_TOTAL.fullmatch(label)) and not any(map(str.isalpha, "".join(rest)))


def _records(path: Path, lines: list[str], separator: str) -> Iterator[_Record]:
    """The rows that hold something, without padding and without empty cells at their ends."""
    start = count = 0

    def feed() -> Iterator[str]:
        nonlocal start
        for number, line in enumerate(lines, 1):
            if start or not _COMMENT.match(line):  # within quotes, a line is no comment
                start = start or number
                yield line + "\n"
        if start:
            raise DataError(path, start, "a quotation mark in this row is never closed")

    try:
        for raw in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            if (count := count + len(raw)) > MAX_VALUES:
                raise DataError(path, start, f"the table has over {MAX_VALUES:,} cells")
            cells = [cell.strip().strip("\ufeff\u200b") for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield start, cells
            start = 0
    except csv.Error as error:
        raise DataError(path, start, f"this is not valid CSV: {error}") from None


def _layout(path: Path, text: str, known: set[str]) -> tuple[str, _Record, Iterator[_Record]]:
    """The separator and the header are those that show the most of the model's columns."""
    lines, separators = text.split("\n"), _SEPARATORS
    if stated := re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[0], re.IGNORECASE):
        lines[0], separators = "", stated[1]
    best, faults = (0, "", 0), []
    for separator in separators:
        try:
            top = itertools.islice(_records(path, lines, separator), _HEADER_WITHIN)
            for index, (_, cells) in enumerate(top):
                if (score := len(known.intersection(map(normal, cells)))) > best[0]:
                    best = score, separator, index
        except DataError as fault:
            faults.append(fault)
    score, separator, index = best
    if not score:
        cause = f"it has no header row. The columns are: {', '.join(sorted(known))}"
        raise faults[0] if faults else DataError(path, None, cause)
    records = _records(path, lines, separator)
    *titles, header = itertools.islice(records, index + 1)
    for line, cells in titles:
        if sum(map(bool, cells)) > max(1, len(header[1]) // 2):
            cause = f"this row is above the header (line {header[0]}); move it, or start it with #"
            raise DataError(path, line, cause)
    return separator, header, records


def _column_names(path: Path, header: _Record, fields: dict[str, Any]) -> list[str]:
    line, cells = header
    by_normal = {"": "", **{normal(name): name for name in fields}}
    names: list[str] = []
    for cell in cells:
        if (name := by_normal.get(normal(cell))) is None:
            raise DataError(path, line, unknown("the table", "column", cell, fields))
        if name and name in names:
            raise DataError(path, line, f"the column {name!r} is there twice")
        names.append(name)
    for name, field in fields.items():
        if field.is_required() and name not in names:
            raise DataError(path, line, f"the table needs the column {name!r}")
    return names


def _named(path: Path, line: int, names: list[str], cells: list[str]) -> dict[str, str]:
    named = {name: cell for name, cell in itertools.zip_longest(names, cells) if cell}
    if stray := named.get("") or named.get(None):
        cause = f"{reprlib.repr(stray)} is in a column with no name; is a cell missing its quotes?"
        raise DataError(path, line, cause)
    return named


def _row(
    path: Path,
    line: int,
    model: type[M],
    columns: dict[str, Column],
    cells: dict[str, str],
    marks: str,
) -> M:
    data = {}
    for name, cell in cells.items():
        try:
            data[name] = columns[name].read(cell, marks)
        except ValueError as error:
            raise DataError(path, line, f"{name} cannot be {cell!r}: {error}") from None
    return validated(model, data, lambda _, cause: DataError(path, line, cause), word="column")

"""What a benchmark reports."""

from dataclasses import dataclass, field
from typing import ClassVar


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _head(*names: str) -> str:
    return f"{_row(*names)}\n{_row(*['---'] * len(names))}"


def _verdict(target: str, is_met: bool) -> str:
    return "" if not target else "met" if is_met else "MISSED"


@dataclass(frozen=True)
class Result:
    what: str
    measured: str
    target: str = ""
    is_met: bool = True

    HEAD: ClassVar = _head("workload", "measured", "target", "")

    def row(self) -> str:
        return _row(self.what, self.measured, self.target, _verdict(self.target, self.is_met))


@dataclass(frozen=True)
class Comparison:
    """One workload on Overworld, Colyseus and the bare server."""

    what: str
    cells: tuple[object, object, object]
    target: str = ""
    is_met: bool = True
    # For each server, the CPU ms a tick at each number of players that it held
    curves: dict[str, dict[int, float]] = field(default_factory=dict)

    HEAD: ClassVar = _head("workload", "Overworld", "Colyseus", "bare server", "target", "")

    def row(self) -> str:
        return _row(self.what, *self.cells, self.target, _verdict(self.target, self.is_met))

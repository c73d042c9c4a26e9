"""What a benchmark reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    what: str
    measured: str
    target: str = ""
    is_met: bool = True

    def row(self) -> str:
        verdict = "" if not self.target else "met" if self.is_met else "MISSED"
        return f"| {self.what} | {self.measured} | {self.target} | {verdict} |"

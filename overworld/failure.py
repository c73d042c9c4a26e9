"""How a command ends badly: with a message for a person, and an exit status."""

import traceback
from pathlib import Path

FAILED = 1
BAD_USAGE = 2

_PACKAGES = ("overworld", "client_sdk", "gameplay", "replication", "netcore")


class Failure(Exception):
    def __init__(self, message: str, status: int = BAD_USAGE) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


def users_traceback(error: BaseException) -> str:
    """An error with the frames of the user's own code, and none of Overworld's or importlib's."""
    root = Path(__file__).parent.parent
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame
        for frame in report.stack
        if "importlib" not in frame.filename
        and not any(Path(frame.filename).is_relative_to(root / name) for name in _PACKAGES)
    ]
    return "".join(report.format()).rstrip()

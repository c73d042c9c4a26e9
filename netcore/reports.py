"""What a client may choose to say about how it is doing."""

from dataclasses import asdict, dataclass
from typing import Self

from netcore.closing import PeerFault
from netcore.messages import Kind, pack_message, unpack

DEVICES = ("unknown", "desktop", "phone", "tablet", "console", "headset", "bot")
MAX_REPORT_BYTES = 1024
MAX_ERROR_CHARS = 200
MAX_FRAME_MS = 60_000
MAX_ERRORS = 1000


@dataclass(frozen=True)
class Report:
    """The time since the client's last report."""

    device: str = "unknown"
    frame_ms: float | None = None  # the mean
    worst_frame_ms: float | None = None
    errors: int = 0
    error: str | None = None  # the latest

    def pack(self) -> bytes:
        return pack_message(Kind.REPORT, asdict(self))

    @classmethod
    def unpack(cls, message: bytes) -> Self:
        if len(message) > MAX_REPORT_BYTES:
            raise PeerFault(f"a report is over {MAX_REPORT_BYTES} bytes")
        if not isinstance(sent := unpack(message[1:], "a report"), dict):
            raise PeerFault("a report must be a map")
        device, errors, error = sent.get("device"), sent.get("errors", 0), sent.get("error")
        times = sent.get("frame_ms"), sent.get("worst_frame_ms")
        for ms in times:
            if ms is not None and not (type(ms) in (int, float) and 0 <= ms <= MAX_FRAME_MS):
                raise PeerFault(f"a report's frame time is a number from 0 to {MAX_FRAME_MS}")
        if type(errors) is not int or not 0 <= errors <= MAX_ERRORS:
            raise PeerFault(f"a report's count of errors is a whole number from 0 to {MAX_ERRORS}")
        if error is not None and not (isinstance(error, str) and len(error) <= MAX_ERROR_CHARS):
            raise PeerFault(f"a report's error is a text of at most {MAX_ERROR_CHARS} characters")
        # A newer client may know more kinds of device.
        return cls(device if device in DEVICES else "unknown", *times, errors, error)

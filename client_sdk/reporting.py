"""Gathering what a client reports of itself, so that a call each frame makes few messages."""

import math
import numbers

from netcore.reports import DEVICES, MAX_ERROR_CHARS, MAX_ERRORS, MAX_FRAME_MS, Report
from replication.naming import unknown

EVERY_S = 2.0


class Reporting:
    def __init__(self) -> None:
        self.has_news = False
        self._device = "unknown"
        self._due_s = -math.inf
        self._clear()

    def _clear(self) -> None:
        self._frames = self._errors = 0
        self._total_ms = self._worst_ms = 0.0
        self._error: str | None = None

    def add(
        self, frame_ms: float | None, error: BaseException | str | None, device: str | None
    ) -> None:
        if device is not None and device not in DEVICES:
            raise ValueError(unknown("A report", "device", device, DEVICES))
        if frame_ms is not None:
            if not (isinstance(frame_ms, numbers.Real) and frame_ms >= 0):
                raise ValueError(f"frame_ms must be a number, 0 or more, not {frame_ms!r}")
            ms = float(min(frame_ms, MAX_FRAME_MS))
            self._frames += 1
            self._total_ms, self._worst_ms = self._total_ms + ms, max(self._worst_ms, ms)
        if error is not None:
            text = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
            self._error = text[:MAX_ERROR_CHARS].encode(errors="replace").decode()
            self._errors = min(self._errors + 1, MAX_ERRORS)
        self._device, self.has_news = device or self._device, True

    def take_due(self, now_s: float) -> bytes | None:
        if not self.has_news or now_s < self._due_s:
            return None
        mean_ms = min(self._total_ms / self._frames, self._worst_ms) if self._frames else None
        worst_ms = self._worst_ms if self._frames else None
        report = Report(self._device, mean_ms, worst_ms, self._errors, self._error)
        self._clear()
        self._due_s, self.has_news = now_s + EVERY_S, False
        return report.pack()

"""Clients' reports: each session's latest, and totals by class of device."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from netcore.reports import Report

FRAME_BUCKETS_S = (0.009, 0.018, 0.035, 0.05, 0.1, 0.25)
REPORTS_PER_S, REPORTS_AT_ONCE = 1, 10


class Tally:
    """A histogram. Its last count is of what passed every bound."""

    def __init__(self, bounds: tuple[float, ...] = FRAME_BUCKETS_S) -> None:
        self.bounds = bounds
        self.counts = [0] * (len(bounds) + 1)
        self.total = 0.0

    def add(self, value: float) -> None:
        self.counts[bisect.bisect_left(self.bounds, value)] += 1
        self.total += value


@dataclass
class _Reporter:
    so_far: Report
    spent_until_s: float


class Reports:
    def __init__(self, now_s: Callable[[], float], counters: Counter[str]) -> None:
        self.frame_times: defaultdict[str, Tally] = defaultdict(Tally)
        self.errors: Counter[str] = Counter()
        self._by_stay: WeakKeyDictionary[object, _Reporter] = WeakKeyDictionary()
        self._now_s = now_s
        self._counters = counters

    def of(self, stay: object) -> Report | None:
        """Its latest frame times and error, and its count of errors in all."""
        reporter = self._by_stay.get(stay)
        return None if reporter is None else reporter.so_far

    def receive(self, stay: object, message: bytes) -> None:
        report, now_s = Report.unpack(message), self._now_s()
        reporter = self._by_stay.setdefault(stay, _Reporter(Report(), now_s))
        spent_until_s = max(reporter.spent_until_s, now_s) + 1 / REPORTS_PER_S
        if spent_until_s > now_s + REPORTS_AT_ONCE / REPORTS_PER_S + 1e-6:
            self._counters["reports_dropped"] += 1
            return
        self._counters["reports"] += 1
        self.errors[report.device] += report.errors
        if report.frame_ms is not None:
            self.frame_times[report.device].add(report.frame_ms / 1000)
        before, reporter.spent_until_s = reporter.so_far, spent_until_s
        reporter.so_far = replace(
            before if report.frame_ms is None else report,
            device=report.device,
            errors=before.errors + report.errors,
            error=report.error or before.error,
        )

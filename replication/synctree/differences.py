"""Where two lists or two dicts differ.

It goes by values alone. What is sent therefore says nothing of how a container came to be as it is,
and an item has no identity by which it could be followed.
"""

import functools
import itertools
import operator
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from replication.synctree.align_kernels import TOO_MANY, align

MAX_ALIGNED_EDITS = 1024  # past this, items are compared position by position


class Run(NamedTuple):
    """`old[old_start:old_stop]` gives way to `new[new_start:new_stop]`."""

    old_start: int
    old_stop: int
    new_start: int
    new_stop: int


def _unlike(old: Iterable[Hashable], new: Iterable[Hashable]) -> Iterator[int]:
    return itertools.compress(itertools.count(), map(operator.ne, old, new))


def _edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[list[int]]:
    if not old or not new:
        return [[0, len(old), 0, len(new)]] if old or new else []
    if len(old) > 1 or len(new) > 1:
        numbers: dict[Hashable, int] = {}
        both = map(numbers.setdefault, itertools.chain(old, new), itertools.count())
        coded = np.fromiter(both, np.int64, len(old) + len(new))
        most = min(max(len(old), len(new)), MAX_ALIGNED_EDITS)
        reach, found = np.empty((most + 1) ** 2, np.int32), np.empty((most, 4), np.int64)
        if (count := align(coded[: len(old)], coded[len(old) :], reach, found)) != TOO_MANY:
            aligned: list[list[int]] = found[:count].tolist()
            return aligned
    changes, shared = [[at, at + 1] * 2 for at in _unlike(old, new)], min(len(old), len(new))
    return changes + ([[shared, len(old), shared, len(new)]] if len(old) != len(new) else [])


def runs_between(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Run]:
    """The stretches that differ, in order, with something alike between each two."""
    shared = min(len(old), len(new))
    head = next(_unlike(old, new), shared)
    tail = min(next(_unlike(reversed(old), reversed(new)), shared), shared - head)
    runs: list[Run] = []
    for edit in _edits(old[head : len(old) - tail], new[head : len(new) - tail]):
        run = Run(*(head + at for at in edit))
        if runs and runs[-1].old_stop == run.old_start:
            last = runs.pop()
            run = Run(last.old_start, run.old_stop, last.new_start, run.new_stop)
        runs.append(run)
    return runs


def keys_between(old: Mapping[Any, Any], new: Mapping[Any, Any]) -> list[Any]:
    """The keys that went and then those that came or changed, each in rising order."""
    is_changed = map(operator.ne, map(old.get, new), new.values())
    return sorted(old.keys() - new.keys()) + sorted(itertools.compress(new, is_changed))


@functools.cache
def compile_alignment() -> None:
    runs_between((1, 2), (3, 4))

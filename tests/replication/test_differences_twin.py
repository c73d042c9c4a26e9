"""The alignment of two lists, against the textbook table of edit distances."""

import random

from replication.synctree.differences import MAX_ALIGNED_EDITS, runs_between


def distance(old, new):
    line = list(range(len(new) + 1))
    for i, went in enumerate(old, 1):
        above, line = line, [i]
        for j, came in enumerate(new):
            line.append(min(above[j] + (went != came), above[j + 1] + 1, line[j] + 1))
    return line[-1]


def edits_in(old, new):
    items, count = list(old), 0
    for old_start, old_stop, start, stop in runs_between(old, new):
        items[start : start + old_stop - old_start] = new[start:stop]
        count += max(old_stop - old_start, stop - start)
    assert items == new
    return count


def test_the_runs_are_the_fewest_edits_that_lead_from_one_list_to_the_other():
    rng = random.Random(1)
    for _ in range(2000):
        kinds = rng.choice([1, 2, 4, 50])
        old, new = (rng.choices(range(kinds), k=rng.randrange(14)) for _ in range(2))
        assert edits_in(old, new) == distance(old, new)


def test_past_the_limit_of_alignment_only_the_positions_that_differ_are_edited():
    old = list(range(4 * MAX_ALIGNED_EDITS))
    new = [-1 if n % 2 else n for n in old] + [-2]
    assert edits_in(old, new) == 2 * MAX_ALIGNED_EDITS + 1

"""The fewest additions, removals and changes that turn one list into another.

It is the diagonal method for edit distance, which takes time for the differences and little for
what is alike. On diagonal k, position i of the old list faces position i + k of the new.
"""

from replication.jit import Array, inner, kernel

TOO_MANY = -1
_UNREACHED = -1


@inner
def _reached(reach: Array, edits: int, diagonal: int) -> int:
    return int(reach[edits * edits + edits + diagonal] if abs(diagonal) <= edits else _UNREACHED)


@inner
def _best_edit(reach: Array, edits: int, diagonal: int, olds: int, news: int) -> tuple[int, int]:
    """How far one more edit gets on a diagonal, and the diagonal that it comes from."""
    best, source = _UNREACHED, diagonal
    for side in (1, -1, 0):  # a removal, an addition, a change
        start = _reached(reach, edits - 1, diagonal + side)
        end = start + (side >= 0)
        if start != _UNREACHED and best < end <= olds and end + diagonal <= news:
            best, source = end, diagonal + side
    return best, source


@kernel
def align(old: Array, new: Array, reach: Array, found: Array) -> int:
    """Fill `found` with a row (old start, old stop, new start, new stop) for each edit, in order.

    Returns how many there are, or TOO_MANY. `reach` is scratch, of (len(found) + 1) ** 2 cells.
    """
    olds, news = len(old), len(new)
    for edits in range(len(found) + 1):
        for diagonal in range(-edits, edits + 1):
            at = _best_edit(reach, edits, diagonal, olds, news)[0] if edits else 0
            while 0 <= at < min(olds, news - diagonal) and old[at] == new[at + diagonal]:
                at += 1
            reach[edits * edits + edits + diagonal] = at
        if _reached(reach, edits, news - olds) == olds:
            diagonal = news - olds
            for edit in range(edits - 1, -1, -1):
                stop, source = _best_edit(reach, edit + 1, diagonal, olds, news)
                start = _reached(reach, edit, source)
                found[edit, 0], found[edit, 1] = start, stop
                found[edit, 2], found[edit, 3] = start + source, stop + diagonal
                diagonal = source
            return edits
    return TOO_MANY

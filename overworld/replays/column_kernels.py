"""The passes over whole columns, each in one go. Their callers check every length."""

from replication.jit import Array, kernel
from replication.synctree.quantising import is_real, quantise


@kernel
def has_secrets(slots: Array) -> bool:
    found = False
    for index in range(len(slots)):
        found |= slots[index].hidden | (slots[index].team != 0)
    return found


@kernel
def differs(old: Array, new: Array) -> bool:
    difference = 0
    for row in range(len(new)):
        difference |= old[row] ^ new[row]
    return difference != 0


@kernel
def requantise(
    lanes: Array, index: int, cells: Array, reals: Array, seen: Array, last: Array, steps: Array
) -> None:
    """Steps for the cells that are not as they were `seen`, and `last` for the others."""
    lane = lanes[index]
    for row in range(len(cells)):
        steps[row] = last[row]
    for row in range(len(cells)):
        if cells[row] != seen[row]:
            seen[row] = cells[row]
            steps[row] = quantise(lane, reals[row]) if is_real(lane) else cells[row]


@kernel
def subtract(new: Array, old: Array, change: Array) -> int:
    """Returns how many rows differ."""
    count = 0
    for row in range(len(new)):
        difference = new[row] - old[row]
        change[row] = difference
        count += difference != 0
    return count


@kernel
def list_changes(change: Array, gaps: Array, values: Array) -> None:
    """The values that are not 0, and the gaps between their rows."""
    count = previous = 0
    for row in range(len(change)):
        if change[row] != 0:
            gaps[count], values[count] = row - previous, change[row]
            count, previous = count + 1, row


@kernel
def write_numbers(numbers: Array, out: Array) -> int:
    """A width, then each byte of the numbers in a run of its own. Returns the size."""
    count, reach = len(numbers), 0
    for row in range(count):
        reach |= numbers[row] ^ (numbers[row] >> 63)
    width = 1 if reach < 1 << 7 else 2 if reach < 1 << 15 else 4 if reach < 1 << 31 else 8
    out[0] = width
    for byte in range(width):
        run = out[1 + byte * count :]
        for row in range(count):
            run[row] = numbers[row] >> 8 * byte & 0xFF
    return 1 + width * count


@kernel
def read_numbers(runs: Array, width: int, numbers: Array) -> None:
    """`runs` is signed bytes, so that the last run brings the sign with it."""
    count = len(numbers)
    run = runs[(width - 1) * count :]
    for row in range(count):
        numbers[row] = run[row]
    for byte in range(width - 2, -1, -1):
        run = runs[byte * count :]
        for row in range(count):
            numbers[row] = numbers[row] << 8 | run[row] & 0xFF


@kernel
def add_within(old: Array, change: Array, low: int, high: int, new: Array) -> bool:
    """Returns whether every sum is in range."""
    is_outside = False
    for row in range(len(old)):
        value = old[row] + change[row]
        new[row] = value
        is_outside |= (value < low) | (value > high)
    return not is_outside

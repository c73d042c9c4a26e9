"""Who is near enough to a disturbance to notice it."""

from replication.jit import Array, kernel

X, Y, HEARING = range(3)  # places in `lines`


@kernel
def find_near(
    reals: Array,
    lines: Array,
    rows: Array,
    x: float,
    y: float,
    heard_m: float,
    seen_m: float,
    found: Array,
) -> tuple[int, int]:
    """List the places in `rows` of those who hear it, and in a second line of those others who are
    near enough to see it. Returns how many there are of each.
    """
    hearers = onlookers = 0
    for n in range(len(rows)):
        dx, dy = reals[lines[X], rows[n]] - x, reals[lines[Y], rows[n]] - y
        squared, reach_m = dx * dx + dy * dy, heard_m * reals[lines[HEARING], rows[n]]
        if squared < reach_m * reach_m:
            found[0, hearers], hearers = n, hearers + 1
        elif squared < seen_m * seen_m:
            found[1, onlookers], onlookers = n, onlookers + 1
    return hearers, onlookers

"""Copying between tables and the records that the driving kernels work on.

A `plan` has a row for each field: its line in the table, its offset in a record, and its bytes.
`words` and `octets` are views of the same records.
"""

from gameplay.physics.records import OFF
from replication.jit import Array, kernel

_DRIVEN_OVER_M = 0.4


@kernel
def read_records(cells: Array, plan: Array, rows: Array, words: Array, octets: Array) -> None:
    for n in range(len(rows)):
        for k in range(len(plan)):
            if plan[k, 2] == 1:
                octets[n, plan[k, 1]] = cells[plan[k, 0], rows[n]] != 0
            else:
                words[n, plan[k, 1] >> 3] = cells[plan[k, 0], rows[n]]


@kernel
def write_records(cells: Array, plan: Array, rows: Array, words: Array, octets: Array) -> None:
    for n in range(len(rows)):
        for k in range(len(plan)):
            if plan[k, 2] == 1:
                cells[plan[k, 0], rows[n]] = octets[n, plan[k, 1]] != 0
            else:
                cells[plan[k, 0], rows[n]] = words[n, plan[k, 1] >> 3]


@kernel
def list_obstacles(
    cells: Array, reals: Array, lines: Array, rows: Array, out: Array, count: int
) -> int:
    """Add the bodies that a car must stop for to the `count` in `out`. Returns the new count."""
    x, y, z, width, length, height, mode = lines
    for row in rows:
        if cells[mode, row] != OFF and reals[height, row] > _DRIVEN_OVER_M:
            it = out[count]
            it.x, it.y, it.z = reals[x, row], reals[y, row], reals[z, row]
            it.width_m = max(reals[width, row], reals[length, row])
            it.rod_m = it.cos = it.sin = it.vx = it.vy = 0.0
            it.is_solid, it.is_queueing = True, False
            count += 1
    return count

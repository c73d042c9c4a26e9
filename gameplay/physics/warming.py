"""Calling each kernel with nothing to do, so that none compiles in a tick."""

import numpy as np

from gameplay.physics.motion_kernels import move_bodies
from gameplay.physics.pair_kernels import find_pairs, part_pairs
from gameplay.physics.ray_kernels import cast_at_bodies
from gameplay.physics.records import BODY, CONTACT, NOTE, OBSTACLE, STATE, Surroundings
from gameplay.physics.table_kernels import gather, ground_unseen, note_starts, scatter
from gameplay.props.solid_index import SolidIndex
from gameplay.terrain.ground import warm_up_ground


def compile_kernels() -> None:
    ground = warm_up_ground()
    pool, state, notes, bodies = (
        ground._pool,
        np.zeros(1, STATE),
        np.zeros(0, NOTE),
        np.zeros(0, BODY),
    )
    whole, real, links = np.zeros(0, np.int64), np.zeros(0), np.zeros(0, np.int32)
    cells, reals = np.zeros((0, 0), np.int64), np.zeros((0, 0))
    solids = SolidIndex(reals, np.zeros((0, 0, 2), np.int64), 0.0)
    around = Surroundings(state, np.zeros(0, CONTACT), np.zeros(0, OBSTACLE), solids)
    note_starts(cells, reals, whole, 0, notes, 0)
    ground_unseen(pool, cells, reals, whole, whole, flags := np.zeros(0, np.bool_), notes)
    gather(cells, reals, whole, whole, 0, 0.0, 0, real, flags, notes, state, bodies, cells, 0)
    scatter(cells, whole, bodies, cells)
    move_bodies(pool, around, bodies, notes, bodies, reals)
    find_pairs(bodies, reals, links, links, reals)
    part_pairs(pool, around, bodies, notes, reals)
    cast_at_bodies(pool, around, bodies, reals, 0.0, cells, real, whole)

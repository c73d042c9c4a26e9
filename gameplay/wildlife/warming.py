"""Calling each kernel with nothing to do, so that none compiles in a tick."""

from types import SimpleNamespace

import numpy as np

from gameplay.senses.watchers import warm_up_watchers
from gameplay.terrain.ground import warm_up_ground
from gameplay.wildlife.body_kernels import Herd, Instincts, confine, find_abandoned, notice
from gameplay.wildlife.chunk_kernels import Shelves, chunks_in_turn, count_stored
from gameplay.wildlife.scouting import terms_of
from gameplay.wildlife.settings import Settings
from gameplay.wildlife.site_kernels import Caps, count_live, has_room, scout
from gameplay.wildlife.species import Bestiary


def compile_kernels(settings: Settings, bestiary: Bestiary) -> None:
    warm_up_watchers()
    ground = warm_up_ground()
    real, whole, mask = np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.bool_)
    table, links = np.zeros((3, 0)), np.zeros(0, np.int32)
    shelves, caps = (
        Shelves(links, links, table, 0, 0, 1.0),
        Caps(table, table, 0, 0.0, 0.0, 0, 0.0),
    )
    sky = SimpleNamespace(level=0, intensity=0, season="summer")
    terms, tries = terms_of(ground, (0, 0), settings, sky), np.zeros((0, 0, 3))
    scout(ground._pool, terms, caps, shelves, table, mask, 0, False, whole, tries, 0, real, real)
    count_live(table, 0.0, 0.0, 0.0)
    count_stored(shelves, 0, 0.0, 0.0, 0.0)
    has_room(caps, 0.0, 0.0)
    chunks_in_turn(ground._pool, shelves, table, 0.0, False, whole, 1, whole)
    herd = Herd(real, real, real, whole, whole, mask)
    confine(ground._pool, table.astype(np.int64), table, whole, whole, whole, table, real, 0.0)
    find_abandoned(whole, table, whole, 0, 1, table, 0.0, whole)
    instincts = Instincts(bestiary.flee_m, bestiary.attack_m, real, mask)
    found = np.zeros((0, 3), np.int64)
    notice(herd, whole, whole, mask, mask, mask, instincts, 1.0, np.zeros((0, 5)), found)

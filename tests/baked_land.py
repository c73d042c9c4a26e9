"""Looking at baked land."""

import io

import numpy as np
from PIL import Image

import overworld as ow
from gameplay.terrain.layers import TILE_M
from overworld.kits.terrain import Terrain

LEVEL = "seed = 1\nsize_m = 256\nland = { hills_m = 0, forest = 0 }\n"


def keys_of(atlas):
    return [(column, row) for row in range(atlas.rows) for column in range(atlas.columns)]


def ground_of(atlas):
    """With every tile in memory."""
    game = ow.Game("land", size_m=atlas.manifest.size_m)
    game.use(Terrain(atlas, preload_mb=256))
    return Terrain.of(ow.Simulation(game).world)


def things_of(ground, sort, kind=None):
    things = np.concatenate([tile[sort] for tile in ground.things.values()])
    kinds = ground.manifest.prop_kinds if sort == "props" else ground.manifest.point_kinds
    return things if kind is None else things[things["kind"] == kinds.index(kind)]


def ground_names(ground, x, y):
    return set(np.ravel(ground.surface(x, y)).tolist())


def colour_at(atlas, x, y):
    name = atlas.manifest.maps[int(y // TILE_M) * atlas.columns + int(x // TILE_M)]
    picture = Image.open(io.BytesIO(atlas.blob(name)))
    scale = picture.width / TILE_M
    return picture.getpixel((int(x % TILE_M * scale), int((TILE_M - y % TILE_M) * scale)))


def cave_cells_reached(ground, x, y, step_m=0.5):
    """Walks from a point, a metre at a time, and gives the 2 m cave cells that it stood in."""
    start = int(x), int(y)
    seen, reached = {start}, set()
    front = [(*start, ground.height(start[0] + 0.5, start[1] + 0.5))]
    while front:
        moves = [(0, 1, 0), (0, -1, 0), (1, 0, 0), (-1, 0, 0)]
        xs, ys, zs = (np.array(front)[:, None] + moves).reshape(-1, 3).T
        floors = ground.floor(xs + 0.5, ys + 0.5, zs + step_m)
        roofs = ground.read("cave_roof", xs, ys)[:, 0]
        is_in = (roofs - floors > 2) & (floors == ground.read("cave_floor", xs, ys)[:, 0])
        can = (abs(floors - zs) <= step_m) & (is_in | (np.hypot(xs - x, ys - y) < 14))
        front = []
        for n in np.flatnonzero(can):
            if (cell := (int(xs[n]), int(ys[n]))) not in seen:
                seen.add(cell)
                front.append((*cell, floors[n]))
                reached |= {(cell[0] // 2, cell[1] // 2)} if is_in[n] else set()
    return reached

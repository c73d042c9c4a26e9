"""A bot crosses 16 x 16 km of baked land, and memory stays flat."""

import functools
import gc
import itertools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

import overworld as ow
from benchmarks.results import Result
from gameplay.terrain.atlas import BLOB_FOLDER, MANIFEST_FILE
from gameplay.terrain.layers import TILE_M
from gameplay.terrain.tiles import encode_tile
from overworld.kits.props import Props
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, baked

SIDE_M = 16_384
SPEED_M_S = 60
PARTS = 5
_BAKED_TILES = 8
_EDGE_M = 64
_MOST_GROWTH_MB = 4


class Rover(ow.Entity):
    transform = ow.Transform()


class Heading(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


def write_land(side_m: int, folder: Path) -> None:
    """One baked square kilometre, again and again, since baking it all takes ten times as long.

    Each copy of a tile has its own heights and its props in its own place, so no two are alike.
    """
    (source := folder / "wild.toml").write_text(f"seed = 7\nsize_m = {_BAKED_TILES * TILE_M}\n")
    wild, side = baked(source)(), side_m // TILE_M
    tile_at, hashes = functools.cache(wild.tile), []
    (folder / BLOB_FOLDER).mkdir()
    for row, column in itertools.product(range(side), repeat=2):
        (up, in_row), (across, in_column) = (divmod(n, _BAKED_TILES) for n in (row, column))
        tile = dict(tile_at((in_column, in_row)))
        tile["height"] = tile["height"] + (up * side // _BAKED_TILES + across)
        tile["props"] = props = tile["props"].copy()
        props["x"] += (column - in_column) * TILE_M
        props["y"] += (row - in_row) * TILE_M
        hashes.append(ow.Assets.hash_of(blob := encode_tile(tile)))
        (folder / BLOB_FOLDER / hashes[-1]).write_bytes(blob)
    manifest = replace(
        wild.manifest, size_m=(side_m, side_m), tiles=hashes, maps=[], overview="", roads=""
    )
    (folder / MANIFEST_FILE).write_bytes(manifest.to_bytes())


def wilderness(side_m: int, folder: Path) -> ow.Game:
    game = ow.Game("crossing", entities=[Rover], input=Heading, size_m=side_m)
    game.use(Terrain(folder))
    game.use(Sky())
    game.use(Props())

    @game.on_join
    def arrive(world: ow.World, session: ow.Session) -> None:
        world.spawn(Rover, at=(_EDGE_M, _EDGE_M), controller=session)

    @game.system(ow.Phase.PHYSICS, predicted=True)
    def rove(world: ow.World, dt_s: float) -> None:
        ground, rovers = Terrain.of(world), world.owned(Rover)
        at, stride_m = rovers.transform, SPEED_M_S * dt_s
        x, y = at.x + rovers.input.x * stride_m, at.y + rovers.input.y * stride_m
        is_ready = ground.is_ready(x, y)
        at.x, at.y = np.where(is_ready, x, at.x), np.where(is_ready, y, at.y)
        at.z = np.where(is_ready, ground.height(x, y), at.z)

    return game


def cross(side_m: int) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        write_land(side_m, Path(folder))
        yield _measure(ow.Simulation(wilderness(side_m, Path(folder))), side_m)


def _measure(sim: ow.Simulation, side_m: int) -> Result:
    """The bot predicts, so it fetches its own tiles. The memory is its and the server's."""
    ground, bot = Terrain.of(sim.world), sim.join("bot", predict=True)
    sim.run(seconds=2)
    bot.set_input(x=0.71, y=0.71)
    at, sizes_mb, most_ready, waits = bot.session.avatar.transform, [], 0, 0
    loaded: set[tuple[int, int]] = set()
    for goal_m in np.linspace(_EDGE_M, side_m - _EDGE_M, PARTS + 1)[1:]:
        while (before_m := at.x) < goal_m:
            sim.step()
            waits += at.x == before_m
            if waits > 1000:
                raise RuntimeError(f"the bot is stuck at {at.x:.0f} m")
            loaded.update(ground.things)
            most_ready = max(most_ready, len(ground.things))
        gc.collect()
        sizes_mb.append(psutil.Process().memory_info().rss / 1e6)
    hashes = {ground.manifest.tiles[row * ground.atlas.columns + col] for col, row in loaded}
    return Result(
        f"a predicting bot crosses {side_m / 1024:g} x {side_m / 1024:g} km, corner to corner",
        f"{', '.join(f'{size:.0f}' for size in sizes_mb)} MB after each fifth; {len(hashes)} "
        f"distinct tiles loaded, at most {most_ready} at once; {waits} ticks waited for ground",
        f"the last three fifths add under {_MOST_GROWTH_MB} MB",
        sizes_mb[-1] - sizes_mb[1] < _MOST_GROWTH_MB and len(hashes) == len(loaded),
    )


def crossing(seconds: float) -> Iterator[Result]:
    """A bot crosses a 16 x 16 km world. Writing the land takes a minute or two."""
    return cross(SIDE_M)


if __name__ == "__main__":  # a shorter crossing, as in `python -m benchmarks.crossing 4096`
    for result in cross(int(sys.argv[1])):
        print(result.row())

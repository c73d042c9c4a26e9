"""Land for the tests of streaming, on which each tile differs from every other."""

import functools

import numpy as np

import overworld as ow
from overworld.kits.terrain import Atlas, Road, Terrain, sketch

SIZE_M = (2048, 384)


class Hiker(ow.Entity):
    transform = ow.Transform()


class Goat(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform()


class Stride(ow.Input):
    x = ow.Float(-1, 1, step=0.01)


def height_at(x, y):
    return 10 + x / 16 + y / 64


@functools.cache
def strip():
    road = Road([(10, 300), (200, 300)])
    return sketch(SIZE_M, height=height_at, roads=[road], places={"inn": (50, 60)})


def spoiled(number):
    whole, bad = strip(), strip().manifest.tiles[number]
    return Atlas(whole.manifest, lambda name: b"rot" if name == bad else whole.blob(name))


def hiking(land=strip, view_m=30, **settings):
    game = ow.Game("hike", entities=[Hiker, Goat], input=Stride, size_m=SIZE_M, view_m=view_m)
    game.use(Terrain(land, **{"preload_mb": 0, "margin_m": 50} | settings))
    game.on_join(lambda world, session: world.spawn(Hiker, at=(64, 64), controller=session))

    def advance(world, movers, stride_m):
        ground, at = Terrain.of(world), movers.transform
        is_ready = ground.is_ready(at.x + stride_m, at.y)
        at.x += stride_m * is_ready
        at.z = np.where(is_ready, ground.height(at.x, at.y), at.z)

    @game.system(ow.Phase.PHYSICS, predicted=True)
    def hike(world, dt_s):
        hikers = world.owned(Hiker)
        advance(world, hikers, hikers.input.x * 60 * dt_s)

    @game.system(ow.Phase.PHYSICS, portable=True)
    def graze(world, dt_s):
        advance(world, world.owned(Goat), dt_s)

    return game

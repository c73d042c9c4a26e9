"""Compiling every kernel before the port opens, by playing a tiny game that needs them all."""

import functools

from gameplay.engine.game import Game
from gameplay.engine.lending.lender import REVIEW_EVERY_S
from overworld.server.switchboard import compile_socket_kernels
from overworld.simulation import Simulation
from replication.authority.migration import Migration
from replication.netobjects.entity import Entity
from replication.synctree.nodes import Transform
from replication.synctree.records import Event


class _Probe(Entity, migration=Migration.NEAREST):
    transform = Transform()


class _Mark(Entity):
    transform = Transform()


class _Seen(Event):
    pass


@functools.cache
def compile_kernels() -> None:
    compile_socket_kernels()
    simulation = Simulation(Game("warm-up", entities=[_Probe, _Mark], events=[_Seen]))
    world = simulation.world
    client = simulation.join("probe", takes_authority=True, predict=True)
    probe = world.spawn(_Probe, at=(1, 1), controller=client.session)
    world.spawn(_Mark, at=(2, 2))
    world.nearest(_Probe, to=probe)
    world.pairs(_Probe, _Probe, within_m=1)
    simulation.run(seconds=REVIEW_EVERY_S)
    with world.rewind(client.session):
        pass
    world.emit(_Seen(), near=probe)
    world.despawn(probe)
    simulation.step()

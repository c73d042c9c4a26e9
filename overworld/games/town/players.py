"""The players: what they press, where they begin, and what they begin with."""

from typing import Any

import numpy as np

import overworld as ow
from overworld.games.town.parking import beside, free_kerb
from overworld.kits.combat import Arms, Combat
from overworld.kits.damage import Health, Revived
from overworld.kits.law import Wanted
from overworld.kits.markers import Guide, Markers
from overworld.kits.physics import Body, Character
from overworld.kits.reactions import Noticeable
from overworld.kits.senses import disturb
from overworld.kits.terrain import Terrain
from overworld.kits.vehicles import Rider, Vehicles

_TOGETHER = 6  # so many begin by the square, and the rest anywhere near one of the land's places
_SCATTER_M = 250
_TRIES = 6
_SHOUT_EVERY_S = 2
_WELCOME = "That is your car: E gets in. Gold marks lead to missions."

_FIGHTERS = 0.1, {"fire": 0.9, "aim": 1}
_DRIVERS = 0.25, {"use": 0.5}
_RUNNERS = 0.25, {"sprint": 0.7, "shout": 0.03}


class Pad(ow.Input, habits=[_FIGHTERS, _DRIVERS, _RUNNERS]):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)
    aim = ow.Angle()
    fire = ow.Bool()
    jump = ow.Bool()
    reload = ow.Bool()
    shout = ow.Bool()
    sprint = ow.Bool()
    use = ow.Bool()
    weapon = ow.Int(0, 15, default=1)


class Badge(ow.Node):
    name = ow.Text(max_chars=32)


class Purse(ow.Node, audience=ow.Audience.CONTROLLER):
    cash = ow.Int(0, 10**9, clamp=True)


class Voice(ow.Node, audience=ow.Audience.SERVER):
    ready_s = ow.Float(0, 1e10)


class Player(
    ow.Entity,
    priority=3,
    look=ow.Look(shape="arrow", color="#5cc8ff", size_m=1.4, label="badge.name"),
):
    transform = ow.Transform()
    badge = Badge()
    body = Body()
    character = Character()
    health = Health()
    rider = Rider()
    arms = Arms()
    wanted = Wanted()
    guide = Guide()
    noticeable = Noticeable()
    purse = Purse()
    voice = Voice()


class Players(ow.Kit):
    def install(self, game: ow.Game) -> None:
        game.declare(entities=[Player])
        game.on_join(enter)
        game.on_event(Revived)(_rearm)
        game.system(ow.Phase.INPUT)(shout)


def enter(world: ow.World, session: ow.Session) -> None:
    ground = Terrain.of(world)
    at, kerb = _start(world)
    player = world.spawn(
        Player, at=(*at, ground.height(*at)), controller=session, badge={"name": session.name}
    )
    _arm(world, player)
    if kerb is not None:
        fleet = Vehicles.of(world)
        fleet.spawn("sedan", (kerb.x, kerb.y), kerb.heading, owner=player, origin="ambient")
        Markers.say(world, player, _WELCOME, seconds=12)


def _start(world: ow.World) -> tuple[tuple[float, float], Any]:
    ground = Terrain.of(world)
    is_early = len(world.sessions) <= _TOGETHER
    places = list(ground.manifest.places.values())
    place = ground.place("square") if is_early else places[world.rng.integers(len(places))]
    for _ in range(_TRIES):
        x, y = np.clip(world.rng.normal(place, 0 if is_early else _SCATTER_M), 9, 4087).tolist()
        if (kerb := free_kerb(world, x, y)) is not None:
            return beside(kerb), kerb
        if ground.read("walk", x, y):
            return (x, y), None
    ground.keep(*place, now=True)
    return place, None


def outside_the_hospital(world: ow.World, player: Player) -> tuple[float, float]:
    ground = Terrain.of(world)
    ground.keep(*ground.place("hospital"), now=True)
    return ground.place("hospital")


def _arm(world: ow.World, player: ow.Entity) -> None:
    combat = world.kit(Combat)
    assert combat is not None
    combat.give(world, player, "fists")
    combat.give(world, player, "pistol", 240)


def _rearm(world: ow.World, event: Revived) -> None:
    if isinstance(event.entity, Player):
        _arm(world, event.entity)


def shout(world: ow.World, dt_s: float) -> None:
    players = world.owned(Player)
    for player in players[players.input.shout & (players.voice.ready_s <= world.time_s)]:
        if not player.health.is_dead:
            player.voice.ready_s = world.time_s + _SHOUT_EVERY_S
            disturb(world, "shout", player, heard_m=30, by=player)

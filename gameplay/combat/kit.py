"""The kit that enforces what weapons can do."""

import contextlib
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from gameplay.combat import aiming
from gameplay.combat.arms import Arms, TakeWeapon, begin_reload, draw, end_reload, spend, take
from gameplay.combat.attacking import Attack
from gameplay.combat.pickups import ARMOUR, HEALTH, PickedUp, Pickup, hand_out
from gameplay.combat.projectiles import Projectile, fly, launch
from gameplay.combat.shots import Shot, strike
from gameplay.combat.weapons import read_weapons
from gameplay.damage.health import Died, is_dead
from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.engine.declaring import several
from gameplay.engine.required_nodes import required_node
from gameplay.parts.systems import named_system
from gameplay.physics.kit import Physics
from gameplay.physics.nodes import Character
from gameplay.senses.disturbances import disturb
from gameplay.terrain.kit import Terrain
from replication.naming import unknown
from replication.netobjects.entity import ground_point

_HEARD_EVERY_S = 1.0
_DROPPED_S = 45
_PICKUP_TICKS = 3


class ShotsFired(ow.SavedResource):
    def __init__(self) -> None:
        self.count = 0


class Combat(ow.Kit):
    """Arms whatever has an `Arms` node with what is in the file or files `weapons`.

    With `drops`, a character that no player drives leaves its weapon where it dies.
    """

    is_sole = True
    WEAPONS = Path(__file__).with_name("data") / "weapons.toml"

    def __init__(
        self, weapons: DataFile | Iterable[DataFile] = WEAPONS, *, drops: bool = True
    ) -> None:
        self.weapons = read_weapons(several(weapons))
        self._drops = drops

    def install(self, game: ow.Game) -> None:
        """Declare its types, and the systems `use_weapons` and `update_weapons`."""
        game.need(Physics)
        game.declare(
            entities=[Pickup, Projectile],
            events=[PickedUp, Shot],
            tasks=[Attack],
            resources=[ShotsFired],
        )
        game.on_message(TakeWeapon)(self._take)
        if self._drops:
            game.on_event(Died)(self._drop)
        game.system(ow.Phase.POST_PHYSICS)(self._update_weapons)
        game.system(ow.Phase.POST_PHYSICS, predicted=True)(self._use_weapons)
        game.metric(shots)
        game.assets("weapons")(self._list_weapons)

    def give(
        self, world: ow.World, entity: ow.Entity, weapon: str, ammo: int = 0, *, draw: bool = True
    ) -> None:
        """Give a weapon and rounds for it, and with `draw` put it in the entity's hand."""
        self._check(weapon)
        required_node(entity, Arms, "give")
        world.send(entity, TakeWeapon(weapon=weapon, ammo=ammo, draw=draw))

    def spawn_pickup(
        self, world: ow.World, name: str, at: Any, amount: int = 0, *, respawn_s: float = 0
    ) -> Pickup:
        """Put down a weapon with `amount` rounds, or that much "health" or "armour"."""
        self._check(name, HEALTH, ARMOUR)
        (x, y), ground = ground_point(at, "a pickup"), Terrain.of(world)
        ground.keep(x, y, now=True)
        z = at.node(ow.Transform).z if isinstance(at, ow.Entity) else ground.height(x, y)
        loot = {"name": name, "rules": {"amount": amount, "respawn_s": respawn_s}}
        return world.spawn(Pickup, at=(x, y, z), loot=loot)

    def fire(self, world: ow.World, shooter: Any, aim: Any, *, error_deg: float = 0) -> bool:
        """Use the weapon in hand, at an entity or along an angle, if the rules allow it now."""
        arms, now_s = required_node(shooter, Arms, "fire"), world.time_s
        weapon = self.weapons.get(name := arms.weapon)
        if not (weapon and _can_fight(shooter) and spend(arms, weapon, now_s, 1 / world.tick_hz)):
            return False
        muzzle, own = aiming.muzzle_of(shooter), [shooter, *world.attached(shooter)]
        session = shooter.controller
        is_rewound = session is not None and weapon.kind != "projectile"
        with world.rewind(session) if is_rewound else contextlib.nullcontext():
            if isinstance(aim, ow.Entity):
                line = aiming.chest_of(aim) - muzzle
            else:
                line = aiming.point_along(world, muzzle, aim, weapon.range_m, own) - muzzle
            angle = math.atan2(line[1], line[0])
            spread = aiming.spread_of(shooter, arms.hands, weapon, angle, now_s)
            ways = aiming.directions(world, line, weapon, spread + math.radians(error_deg))
            if weapon.kind == "projectile":
                launch(world, shooter, name, weapon, muzzle, ways)
                x, y, _ = muzzle
                shot = Shot(by=shooter, weapon=name, x=x, y=y, to_x=x, to_y=y)
            else:
                shot = strike(world, shooter, name, weapon, muzzle, ways, own)
        if session is None and len(own) == 1:
            shooter.transform.heading = angle
        world.emit(shot, near=shooter)
        world.resource(ShotsFired).count += 1
        if weapon.heard_m and now_s >= arms.hands.heard_until_s:
            arms.hands.heard_until_s = now_s + _HEARD_EVERY_S
            disturb(world, "gunshot", shooter, heard_m=weapon.heard_m, seen_m=40, by=shooter)
        return True

    @named_system
    def _use_weapons(self, world: ow.World, dt_s: float) -> None:
        """The system that acts on each input. It is predicted only to run once for every one."""
        for armed in world.having(Arms, ow.Transform) if world.is_server else ():
            if not armed:
                continue
            pad, hands, now_s = armed.input, armed.node(Arms).hands, world.time_s
            if (slots := getattr(pad, "weapon", None)) is not None:
                for n in (slots != hands.slot).nonzero()[0].tolist():
                    self._choose((player := armed[n]).node(Arms), player.input.weapon, now_s)
            is_ready = hands.ready_s <= now_s + 1e-9
            for n in np.flatnonzero(getattr(pad, "reload", False)).tolist():
                if (arms := armed[n].node(Arms)).weapon in self.weapons:
                    begin_reload(arms, self.weapons[arms.weapon], now_s)
            if len(firing := np.flatnonzero(np.logical_and(is_ready, getattr(pad, "fire", False)))):
                aims = getattr(pad, "aim", armed.transform.heading)
                for player, aim in zip(armed[firing], aims[firing].tolist(), strict=True):
                    self.fire(world, player, aim)

    @named_system
    def _update_weapons(self, world: ow.World, dt_s: float) -> None:
        """The system that ends reloads, flies projectiles and hands out pickups."""
        for armed in world.having(Arms):
            arms = armed.node(Arms)
            for n in np.flatnonzero(
                arms.belt.is_reloading & (arms.hands.ready_s <= world.time_s + 1e-9)
            ):
                end_reload(armed[n].node(Arms), self.weapons)
        fly(world, self.weapons, dt_s)
        if world.tick % _PICKUP_TICKS == 0:
            hand_out(world, self.weapons)

    def _list_weapons(self) -> ow.Assets:
        """A belt's map is in the order of its keys, and the input counts in the file's."""
        listed = [{"name": name, "magazine": it.magazine} for name, it in self.weapons.items()]
        return ow.Assets(json.dumps(listed).encode(), [])

    def _choose(self, arms: Any, slot: int, now_s: float) -> None:
        arms.hands.slot = slot
        if carried := [name for name in self.weapons if name in arms.belt.carried]:
            draw(arms, carried[slot % len(carried)], now_s)

    def _check(self, name: str, *others: str) -> None:
        if name not in self.weapons and name not in others:
            raise ValueError(unknown("Combat", "weapon", name, [*self.weapons, *others]))

    def _take(self, world: ow.World, entity: ow.Entity, message: TakeWeapon) -> None:
        arms = entity.node(Arms)
        take(arms, message.weapon, self.weapons[message.weapon], message.ammo)
        if message.draw or not arms.weapon:
            draw(arms, message.weapon, world.time_s)

    def _drop(self, world: ow.World, death: Died) -> None:
        victim = death.victim
        if victim is None or victim.controller_id is not None or not victim.has_node(Arms):
            return
        arms = victim.node(Arms)
        if (weapon := self.weapons.get(arms.weapon)) is not None and weapon.magazine:
            pickup = self.spawn_pickup(world, arms.weapon, victim, weapon.magazine)
            pickup.loot.rules.until_s = world.time_s + _DROPPED_S
            arms.belt.carried.pop(arms.weapon, None)
            arms.weapon = ""


def _can_fight(entity: ow.Entity) -> bool:
    if is_dead(entity):
        return False
    return not entity.has_node(Character) or entity.node(Character).stance == "upright"


def shots(world: ow.World) -> int:
    return world.resource(ShotsFired).count

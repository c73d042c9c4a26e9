"""What an entity carries, and the rules of drawing, loading and spending it."""

from collections.abc import Mapping
from typing import Any

from gameplay.combat.weapons import MAX_AMMO, MAX_NAME_CHARS, Weapon
from gameplay.engine import api as ow

MAX_CARRIED = 16
DRAW_S = 0.3


class Ammo(ow.Item):
    """The rounds for one weapon."""

    loaded = ow.Int(0, MAX_AMMO)
    spare = ow.Int(0, MAX_AMMO)


class _Belt(ow.Node, audience=ow.Audience.CONTROLLER):
    carried = ow.Map(Ammo, max_items=MAX_CARRIED, key=ow.Text(MAX_NAME_CHARS))
    is_reloading = ow.Bool()


class _Hands(ow.Node, audience=ow.Audience.SERVER):
    ready_s = ow.Float(0, 1e10)
    slot = ow.Int(0, 2**31)  # the input `weapon` as it last was
    aim = ow.Angle()  # of the last shot
    shake = ow.Float(0, 2, clamp=True)  # radians, as at `fired_s`
    fired_s = ow.Float(0, 1e10)
    heard_until_s = ow.Float(0, 1e10)


class Arms(ow.Node, portable=False):
    """Lets an entity carry weapons. `weapon` is the one in its hand, or ""."""

    weapon = ow.Text(max_chars=MAX_NAME_CHARS)
    belt = _Belt()
    hands = _Hands()


class TakeWeapon(ow.Message):
    weapon = ow.Text(max_chars=MAX_NAME_CHARS)
    ammo = ow.Int(0, MAX_AMMO)
    draw = ow.Bool()


def room_for(arms: Any, name: str, weapon: Weapon) -> bool:
    carried = arms.belt.carried
    if name not in carried:
        return len(carried) < MAX_CARRIED
    return bool(weapon.magazine and carried[name].loaded + carried[name].spare < weapon.max_ammo)


def take(arms: Any, name: str, weapon: Weapon, rounds: int) -> None:
    carried = arms.belt.carried
    if name in carried:
        ammo = carried[name]
        carried[name] = ammo.replace(spare=min(ammo.spare + rounds, weapon.max_ammo - ammo.loaded))
    elif len(carried) < MAX_CARRIED:
        rounds = min(rounds, weapon.max_ammo) if weapon.magazine else 0
        loaded = min(rounds, weapon.magazine)
        carried[name] = Ammo(loaded=loaded, spare=rounds - loaded)


def draw(arms: Any, name: str, now_s: float) -> None:
    """A change of weapon drops a reload, and does not shorten the wait after a shot."""
    if name != arms.weapon and name in arms.belt.carried:
        wait_until_s = 0 if arms.belt.is_reloading else arms.hands.ready_s
        arms.hands.ready_s = max(wait_until_s, now_s + DRAW_S if arms.weapon else 0)
        arms.weapon, arms.belt.is_reloading = name, False


def begin_reload(arms: Any, weapon: Weapon, now_s: float) -> None:
    ammo = arms.belt.carried[arms.weapon]
    if ammo.spare and ammo.loaded < weapon.magazine and not arms.belt.is_reloading:
        arms.belt.is_reloading = True
        arms.hands.ready_s = max(arms.hands.ready_s, now_s + weapon.reload_s)


def end_reload(arms: Any, weapons: Mapping[str, Weapon]) -> None:
    arms.belt.is_reloading = False
    if (weapon := weapons.get(arms.weapon)) and (ammo := arms.belt.carried.get(arms.weapon)):
        moved = max(min(ammo.spare, weapon.magazine - ammo.loaded), 0)
        arms.belt.carried[arms.weapon] = Ammo(loaded=ammo.loaded + moved, spare=ammo.spare - moved)


def spend(arms: Any, weapon: Weapon, now_s: float, dt_s: float) -> bool:
    """Use a round and start the wait for the next, if the weapon can fire now."""
    hands, belt = arms.hands, arms.belt
    if now_s < hands.ready_s - 1e-9 or belt.is_reloading:
        return False
    carried, name = belt.carried, arms.weapon
    if (ammo := carried.get(name)) is None:
        return False
    if weapon.magazine and not ammo.loaded:
        begin_reload(arms, weapon, now_s)
        return False
    # What was lost to rounding up to a tick is made good, so a held trigger keeps the true rate.
    since_s = hands.ready_s if now_s - hands.ready_s < dt_s else now_s
    hands.ready_s = since_s + 1 / weapon.rate_hz
    if weapon.magazine:
        carried[name] = Ammo(loaded=ammo.loaded - 1, spare=ammo.spare)
        if ammo.loaded == 1:
            begin_reload(arms, weapon, now_s)
    return True

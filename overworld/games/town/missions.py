"""The two missions: a delivery for one, and a bank job for two."""

from collections.abc import Callable
from typing import Any

from overworld.games.town.parking import free_kerb
from overworld.kits.combat import Attack
from overworld.kits.law import WantedChanged
from overworld.kits.scripts import Commands, Mission, Scripts

_DELIVERY_S = 180
_VAULT_S = 12
_PATIENCE_S = 600  # for each stage with no clock of its own, so that a player can walk away
_PARTNER_S = 60
_ROOM_TO_PULL_OUT_M = 9
_AT_THE_BANK_M = 10


class TownCommands(Commands):
    def kerb(self, place: str) -> tuple[tuple[float, float], float]:
        """Where a car can stand near a place, and facing which way."""
        x, y = self.mission.land.place(place)
        kerb = free_kerb(self.world, x, y, _ROOM_TO_PULL_OUT_M)
        return ((x, y), 0.0) if kerb is None else ((kerb.x, kerb.y), kerb.heading)

    def pay(self, cash: int) -> str:
        for player in self.mission.players:
            player.purse.cash += cash
        return f"You earned ${cash:,}."


def _is_near(mission: Mission, entity: Any, place: Any, within_m: float) -> bool:
    return bool(mission.land.distance_m(entity, place) < within_m)


async def _must(mission: Mission, condition: Callable[[], object]) -> None:
    if not await mission.until(condition, _PATIENCE_S):
        mission.fail("Too late.")


async def _lose_the_police(mission: Mission) -> None:
    def is_arrest(event: WantedChanged) -> bool:
        return event.reason == "arrested" and event.player in mission.players

    mission.hud.unmark("goal")
    while any(mission.law.level(player) for player in mission.players):
        mission.hud.say("Lose the police.")
        if await mission.event(WantedChanged, is_arrest, timeout_s=0.5):
            mission.fail("The police have the goods.")


async def _drive_the_van(mission: Mission, van: Any) -> None:
    def is_aboard() -> bool:
        return any(mission.vehicles.vehicle_of(player) == van for player in mission.players)

    def is_there() -> bool:
        return _is_near(mission, van, "fire_station", 12)

    def point_at_the_van() -> None:
        mission.hud.mark("goal", van, label="Van", color="#5cc8ff", route=True)

    mission.hud.say("Get in the van.")
    point_at_the_van()
    await _must(mission, is_aboard)
    was_aboard = False
    for left_s in range(_DELIVERY_S, 0, -1):
        if is_aboard() and not was_aboard:
            mission.hud.mark("goal", "fire_station", label="Fire station", radius_m=12, route=True)
        elif was_aboard and not is_aboard():
            point_at_the_van()
        was_aboard = is_aboard()
        line = "Drive it to the fire station." if was_aboard else "Get back in the van."
        mission.hud.say(f"{line} {left_s // 60}:{left_s % 60:02}")
        if await mission.until(is_there, 1):
            return
    mission.fail("Too late.")


async def delivery(mission: Mission) -> str:
    def is_wrecked() -> bool:
        return mission.checkpoint == "van" and (not (van and van.alive) or van.health.is_dead)

    if not mission.checkpoint:
        mission.reach("van", van=mission.vehicles.spawn("van", *mission.town.kerb("garage")))
    van = mission.data["van"]
    mission.fail_if(lambda: all(it.health.is_dead for it in mission.players), "You died.")
    mission.fail_if(is_wrecked, "The van is a wreck.")
    if mission.checkpoint == "van":
        await mission.wait(0)  # the guards look first, since a load may have lost the van
        await _drive_the_van(mission, van)
        mission.reach("delivered")
    await _lose_the_police(mission)
    return str(mission.town.pay(500))


def _are_both_at(mission: Mission, place: str, within_m: float) -> bool:
    return sum(_is_near(mission, it, place, within_m) for it in mission.players) == 2


def _hold_together(mission: Mission) -> None:
    """One whose link drops has a while to come back."""
    together_s = mission.time_s

    def is_deserted() -> bool:
        nonlocal together_s
        together_s = mission.time_s if len(mission.players) == 2 else together_s
        return mission.time_s - together_s > _PARTNER_S

    mission.fail_if(is_deserted, "Your partner has gone.")
    mission.fail_if(lambda: any(it.health.is_dead for it in mission.players), "One of you died.")


async def _open_the_vault(mission: Mission) -> None:
    def are_there() -> bool:
        return _are_both_at(mission, "bank", _AT_THE_BANK_M)

    mission.hud.say("Both of you, get to the bank.")
    mission.hud.mark("goal", "bank", label="Bank", radius_m=_AT_THE_BANK_M, route=True)
    await _must(mission, are_there)
    for player in mission.players:
        mission.weapons.give(player, "smg", 90)
        guard = mission.people.spawn("bank")
        mission.weapons.give(guard, "bat")
        mission.entities.start(guard, Attack(player))
    for left_s in range(_VAULT_S, 0, -1):
        if not are_there():
            mission.hud.say("It takes two. Stay at the bank.")
            await _must(mission, are_there)
        mission.hud.say(f"The vault opens in {left_s} s.")
        await mission.wait(1)


async def bank_job(mission: Mission) -> str:
    _hold_together(mission)
    if len(mission.players) < 2:
        mission.hud.say("Wait for your partner.")
        await mission.until(lambda: len(mission.players) == 2)
    if not mission.checkpoint:
        await _open_the_vault(mission)
        mission.reach("robbed")
    if mission.checkpoint == "robbed":
        for player in mission.players:
            mission.law.set_level(player, max(mission.law.level(player), 2))
        await _lose_the_police(mission)
        mission.reach("clear")
    mission.hud.say("Meet at the pier to split the money.")
    mission.hud.mark("goal", "pier", label="Pier", radius_m=15, route=True)
    await _must(mission, lambda: _are_both_at(mission, "pier", 15))
    return str(mission.town.pay(5000))


def declare(scripts: Scripts) -> None:
    scripts.mission(at="garage", label="Delivery")(delivery)
    scripts.mission(at="tavern", players=2, label="Bank job (two players)")(bank_job)

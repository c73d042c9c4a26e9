"""The two missions: a delivery for one, and a bank job for two."""

from typing import Any

from overworld.games.town.parking import free_kerb
from overworld.kits.combat import Attack
from overworld.kits.scripts import Commands, Mission, Scripts

_DELIVERY_S = 180
_VAULT_S = 12
_AT_THE_BANK_M = 10


class TownCommands(Commands):
    def kerb(self, place: str) -> tuple[tuple[float, float], float]:
        """Where a car can stand near a place, and facing which way."""
        at = self.mission.land.place(place)
        kerb = free_kerb(self.world, *at)
        return (at, 0.0) if kerb is None else ((kerb.x, kerb.y), kerb.heading)

    def pay(self, cash: int) -> str:
        for player in self.mission.players:
            player.purse.cash += cash
        return f"You earned ${cash:,}."


def _is_near(mission: Mission, entity: Any, place: Any, within_m: float) -> bool:
    return bool(mission.land.distance_m(entity, place) < within_m)


async def _lose_the_police(mission: Mission) -> None:
    def is_clear() -> bool:
        return not any(mission.law.level(player) for player in mission.players)

    if not is_clear():
        mission.hud.say("Lose the police.")
        await mission.until(is_clear)


async def delivery(mission: Mission) -> str:
    mission.fail_if(lambda: all(it.health.is_dead for it in mission.players), "You died.")
    if not mission.checkpoint:
        mission.reach("van", van=mission.vehicles.spawn("van", *mission.town.kerb("garage")))
    van = mission.data["van"]
    mission.fail_if(lambda: not (van and van.alive) or van.health.is_dead, "The van is a wreck.")
    mission.hud.say("Get in the van.")
    mission.hud.mark("goal", van, label="Van", color="#5cc8ff", route=True)
    await mission.until(lambda: any(mission.vehicles.of(it) == van for it in mission.players))

    drop, _ = mission.town.kerb("fire_station")
    mission.hud.say(f"Drive it to the fire station within {_DELIVERY_S // 60} minutes.")
    mission.hud.mark("goal", drop, label="Fire station", radius_m=12, route=True)
    if not await mission.until(lambda: _is_near(mission, van, drop, 12), _DELIVERY_S):
        mission.fail("Too late.")
    mission.hud.unmark("goal")
    await _lose_the_police(mission)
    return str(mission.town.pay(500))


async def _open_the_vault(mission: Mission) -> None:
    def are_all_there() -> bool:
        there = [_is_near(mission, it, "bank", _AT_THE_BANK_M) for it in mission.players]
        return len(there) > 1 and all(there)

    mission.hud.say("Both of you, get to the bank.")
    mission.hud.mark("goal", "bank", label="Bank", radius_m=_AT_THE_BANK_M, route=True)
    await mission.until(are_all_there)
    for player in mission.players:
        mission.weapons.give(player, "smg", 90)
        guard = mission.people.spawn("bank")
        mission.weapons.give(guard, "bat")
        mission.entities.start(guard, Attack(player))
    left_s = _VAULT_S
    while left_s:
        is_working = are_all_there()
        line = (
            f"The vault opens in {left_s} s." if is_working else "It takes two. Stay at the bank."
        )
        mission.hud.say(line)
        await mission.wait(1)
        left_s -= is_working
    mission.hud.unmark("goal")


async def bank_job(mission: Mission) -> str:
    mission.fail_if(lambda: any(it.health.is_dead for it in mission.players), "One of you died.")
    if not mission.checkpoint:
        await _open_the_vault(mission)
        mission.reach("robbed")
    for player in mission.players:
        mission.law.set_level(player, max(mission.law.level(player), 2))
    await _lose_the_police(mission)
    mission.hud.say("Meet at the pier to split the money.")
    mission.hud.mark("goal", "pier", label="Pier", radius_m=15, route=True)
    await mission.until(lambda: all(_is_near(mission, it, "pier", 15) for it in mission.players))
    return str(mission.town.pay(5000))


def declare(scripts: Scripts) -> None:
    scripts.mission(at="garage", label="Delivery")(delivery)
    scripts.mission(at="tavern", players=2, label="Bank job (two players)")(bank_job)

"""The players, and what they can do to residents."""

import math

import numpy as np

import overworld as ow
from overworld.games.village.plan import MIDDLE, PLACES
from overworld.kits.minds import Mind, Minds, Persona
from overworld.kits.senses import disturb

SPEED_M_S = 10.0
REACH_M = 15
BASKET = 6
_HELP_EVERY_S = 1800  # on the calendar
_MARKETS = [place for place in PLACES if place.kind == "market"]


class Stroll(ow.Input):
    x = ow.Float(-1, 1, step=0.01)
    y = ow.Float(-1, 1, step=0.01)


class Traveller(ow.Node):
    name = ow.Text(max_chars=32)
    loaves = ow.Int(0, BASKET, default=BASKET, clamp=True)


_LOOK = ow.Look(
    shape="arrow", color="#5cc8ff", size_m=2.6, label="traveller.name", bar="traveller.loaves"
)


class Visitor(ow.Entity, look=_LOOK):
    transform = ow.Transform()
    traveller = Traveller()


class GiveFood(ow.Command):
    resident = ow.Ref()


class Help(ow.Command):
    resident = ow.Ref()


class DriveOff(ow.Command):
    resident = ow.Ref()


class AskFavour(ow.Command):
    resident = ow.Ref()


class TakeBread(ow.Command):
    steal = ow.Bool()


class Visitors(ow.Kit):
    def install(self, game: ow.Game) -> None:
        game.declare(entities=[Visitor])
        game.on_join(arrive)
        game.system(ow.Phase.PRE_PHYSICS, predicted=True)(stroll)
        game.on_command(GiveFood)(give_food)
        game.on_command(Help)(lend_a_hand)
        game.on_command(DriveOff)(drive_off)
        game.on_command(AskFavour)(ask_favour)
        game.on_command(TakeBread)(take_bread)


def arrive(world: ow.World, session: ow.Session) -> None:
    at = world.rng.normal(MIDDLE, 2)
    world.spawn(Visitor, at=at, controller=session, traveller={"name": session.name})


def stroll(world: ow.World, dt_s: float) -> None:
    if not (visitors := world.owned(Visitor)):
        return
    x, y, transform = visitors.input.x, visitors.input.y, visitors.transform
    length = np.hypot(x, y)
    stride_m = SPEED_M_S * dt_s / np.maximum(length, 1)
    transform.x += x * stride_m
    transform.y += y * stride_m
    transform.heading = np.where(length > 0, np.arctan2(y, x), transform.heading)


def _visitor(session: ow.Session) -> Visitor:
    if not isinstance(session.avatar, Visitor):
        raise ow.CommandError("you are not in the village")
    return session.avatar


def _reached(world: ow.World, session: ow.Session, resident: ow.Entity | None) -> Mind:
    """That resident, or with none the nearest."""
    me = _visitor(session)
    near = world.within(world.having(Persona)[0], of=me, radius_m=REACH_M)
    mind = Minds.of(world).mind(resident or world.nearest(near, to=me))
    if mind is None or mind.entity not in near:
        raise ow.CommandError(f"stand within {REACH_M} m of a resident", code="out_of_reach")
    if mind.is_asleep:
        raise ow.CommandError(f"{mind.name} is asleep", code="asleep")
    return mind


def _outcome(mind: Mind, session: ow.Session, what: str) -> str:
    return f"{mind.name} {what} (liking {mind.relationship(session).liking:+.1f})"


def give_food(world: ow.World, session: ow.Session, command: GiveFood) -> str:
    mind, basket = _reached(world, session, command.resident), _visitor(session).traveller
    if not basket.loaves:
        raise ow.CommandError("your basket is empty; take bread at a market", code="no_bread")
    basket.loaves -= 1
    mind["bread"] += 1
    mind.undergo("help", by=session)
    return _outcome(mind, session, "takes the loaf")


def lend_a_hand(world: ow.World, session: ow.Session, command: Help) -> str:
    mind, now_s = _reached(world, session, command.resident), Minds.of(world).now_s
    helps = mind.recall(person=session, topic="help")
    if any(now_s - each.time_s < _HELP_EVERY_S and not each.is_hearsay for each in helps):
        raise ow.CommandError(f"{mind.name} needs no more help just now", code="too_soon")
    mind["purpose"] -= 0.2
    mind["company"] -= 0.2
    mind.undergo("help", by=session)
    return _outcome(mind, session, "is glad of the help")


def drive_off(world: ow.World, session: ow.Session, command: DriveOff) -> str:
    mind = _reached(world, session, command.resident)
    mind["safety"] = 1
    mind.undergo("drive_off", by=session)
    disturb(world, "shout", _visitor(session), heard_m=25, by=session.avatar, to=mind.entity)
    return _outcome(mind, session, "shrinks from you")


def ask_favour(world: ow.World, session: ow.Session, command: AskFavour) -> str:
    mind, basket = _reached(world, session, command.resident), _visitor(session).traveller
    if not mind.relationship(session).is_close:
        return _outcome(mind, session, "does not know you well enough")
    is_lent = basket.loaves < BASKET and mind.lend(session, "bread", 1)
    basket.loaves += is_lent
    loan = "lends you a loaf, and " * is_lent
    return f'{mind.name} {loan}whispers: "{mind.secret_for(session) or "I have no secrets."}"'


def take_bread(world: ow.World, session: ow.Session, command: TakeBread) -> str:
    me, society = _visitor(session), Minds.of(world)
    here = me.transform.x, me.transform.y
    market = min(_MARKETS, key=lambda place: math.dist(place.at, here))
    if math.dist(market.at, here) > REACH_M:
        raise ow.CommandError(f"stand within {REACH_M} m of a market", code="out_of_reach")
    stock = society.stocks(market.name)["loaves"]
    taken = min(int(stock), BASKET - me.traveller.loaves)
    society.set_stock(market.name, "loaves", stock - taken)
    me.traveller.loaves += taken
    if command.steal:
        disturb(world, "theft", me, heard_m=15, seen_m=35, by=me)
    return f"You {'steal' if command.steal else 'buy'} {taken} loaves"

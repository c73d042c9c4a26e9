"""What can befall the village. An event changes the world, and tells no resident what to do."""

import math
from typing import Any

import overworld as ow
from overworld.games.village.plan import PLACES
from overworld.kits.minds import Minds
from overworld.kits.senses import disturb
from overworld.kits.sky import Sky

HOUR_S = 3600
LAWLESS = "Tanyard"
_THEFTS_AN_HOUR = 1
_NOTICES = {
    "none": "All is quiet",
    "rain": "A rainy spell",
    "crime": f"Thefts in {LAWLESS}",
    "blizzard": "A blizzard",
    "famine": "A famine: blight has taken the bread",
    "festival": "A festival at the fairground",
}


class VillageSettings(ow.Tunables):
    event = ow.Enum(*_NOTICES)
    event_at_hr = ow.Float(0, 10_000, default=2)
    event_hours = ow.Float(0, 10_000, default=24)
    changeable_weather = ow.Bool(default=True)


class Notice(ow.Node):
    news = ow.Text(max_chars=64, default=_NOTICES["none"])


class Happening(ow.SavedResource):
    def __init__(self) -> None:
        self.event = "none"
        self.called_s: float | None = None  # when an operator asked for it


class Events(ow.Kit):
    def install(self, game: ow.Game) -> None:
        game.declare(tunables=VillageSettings, resources=[Happening])
        game.on_start(clear_the_sky)
        game.on_tune(call_event)
        game.system(ow.Phase.INPUT, every_s=0.5)(run_event)


def clear_the_sky(world: ow.World) -> None:
    Sky.of(world).set_weather(
        "clear", hours=None if world.tunables.changeable_weather else math.inf
    )


def call_event(world: ow.World, old: dict[str, Any]) -> None:
    if old.get("event", world.tunables.event) != world.tunables.event:
        world.resource(Happening).called_s = Minds.of(world).now_s


def run_event(world: ow.World, dt_s: float) -> None:
    happening, settings, society = world.resource(Happening), world.tunables, Minds.of(world)
    from_s = settings.event_at_hr * HOUR_S if happening.called_s is None else happening.called_s
    event = (
        settings.event if 0 <= society.now_s - from_s < settings.event_hours * HOUR_S else "none"
    )
    if event != happening.event:
        _change(world, happening.event, event)
        happening.event = event
    if event == "crime":
        homes = [it for it in PLACES if it.district == LAWLESS and it.kind in ("home", "market")]
        if world.rng.random() < _THEFTS_AN_HOUR * dt_s * Sky.of(world).speed / HOUR_S:
            disturb(world, "theft", homes[world.rng.integers(len(homes))].at, heard_m=30, seen_m=35)


def _change(world: ow.World, was: str, event: str) -> None:
    society = Minds.of(world)
    world.state.news = _NOTICES[event]
    society.set_fact("harvest", event != "famine")
    society.set_fact("festival", event == "festival")
    if event in ("rain", "blizzard"):
        Sky.of(world).set_weather(event, hours=math.inf)
    elif was in ("rain", "blizzard"):
        clear_the_sky(world)
    for mind in society if event == "famine" else ():
        mind["bread"] = 0

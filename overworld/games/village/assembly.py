"""The village's parts, put together."""

from collections.abc import Sequence

import overworld as ow
from overworld.games.village.events import Events, Notice
from overworld.games.village.plan import PLACES, SIZE_M
from overworld.games.village.scenery import Scenery
from overworld.games.village.visitors import Stroll, Visitors
from overworld.kits.minds import Decision, Minds, Persona, Place
from overworld.kits.population import Population, Presence
from overworld.kits.sky import Sky
from overworld.kits.talk import LanguageModel, Talk

_COLORS = {
    "villager": "#f2e3c6",
    "farmer": "#b9e08a",
    "bartender": "#ffb454",
    "beggar": "#c9a0ff",
    "sheriff": "#6fb7ff",
    "thief": "#f2e3c6",  # like anyone else
}
_LOOK = ow.Look(size_m=1.7, label="persona.label", color_by="persona.character", colors=_COLORS)


class Villager(ow.Entity, look=_LOOK):
    transform = ow.Transform()
    persona = Persona()
    presence = Presence()
    tasks = ow.Tasks()


def make_village(places: Sequence[Place] = PLACES, decision: Decision | None = None) -> ow.Game:
    game = ow.Game("village", input=Stroll, state=Notice, size_m=SIZE_M, view_m=130, tick_hz=10)
    minds = Minds(
        100,
        places=places,
        entity=Villager,
        walk_m_s=0.11,
        walks_by_calendar=True,
        decision=decision,
    )
    # Everyone walks in every tick. The bands set only how often a resident reconsiders.
    bands = Population(bands={25: 1, 60: 1}, far_ticks=1, unseen_ticks=1, linger_s=None)
    for kit in (Sky(speed=60, hour=6), bands, minds, Events(), Scenery(), Visitors()):
        game.use(kit)
    game.use(Talk(reach_m=10))
    game.use(LanguageModel())
    return game

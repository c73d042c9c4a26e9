"""What a resident is, feels and remembers, as the tags and slots of a line.

Nothing else of a mind reaches a player or a model. So this is where secrets are kept.
"""

import re

from gameplay.engine import api as ow
from gameplay.minds.kit import Minds
from gameplay.minds.memory.episodes import Memory
from gameplay.minds.mind import Mind
from gameplay.sky.calendar import HOUR_S
from gameplay.sky.kit import Sky
from gameplay.talk.phrases import Situation, Words
from gameplay.talk.text import plain
from gameplay.talk.vocabulary import POLES

_LOW, _HIGH = 0.42, 0.58
_PRESSING = 0.6
_FRIEND, _COLD = 0.25, -0.2
_PARTS_OF_DAY = ((5, "night"), (12, "morning"), (18, "afternoon"), (22, "evening"), (25, "night"))
# Other people's secrets, and other players' conversations, whatever a file of phrases says.
_NEVER_TOLD = ("secret", "meeting")


class Teller:
    """A mind's memories, as it would put them to one player."""

    def __init__(self, world: ow.World, mind: Mind, session: ow.Session, words: Words) -> None:
        self.world, self.society, self.mind, self.words = world, Minds.of(world), mind, words
        self.session, self.listener = session, self.society.number_of(session)

    def stories(self, *, person: int | None = None, place: str | None = None) -> list[Memory]:
        private = (*_NEVER_TOLD, *self.words.private)
        found = self.mind.recall(person=person, place=place, limit=24)
        return [it for it in found if it.topic.casefold() not in private]

    def voiced(self, memory: Memory) -> str:
        """In the first and the second person."""
        text, words = memory.text, self.words
        if text.startswith(self.mind.name):
            text = words.i + text.removeprefix(self.mind.name)
        text = text.replace(self.mind.name, words.me)
        if memory.who == self.listener and memory.name:
            name = rf"(?<!\w){re.escape(memory.name)}(?!\w)"
            text = re.sub(name, lambda _: words.you, text, count=1)
        return plain(text).rstrip(".")

    def when(self, memory: Memory) -> str:
        hours, ago = (self.society.now_s - memory.time_s) / HOUR_S, self.words.ago
        return next((text for under_hr, text in ago if hours < under_hr), ago[-1][1])


def situation_of(teller: Teller, doing: str) -> Situation:
    mind, sky = teller.mind, Sky.of(teller.world)
    bond = mind.relationship(teller.listener)
    tags = {f"is_{mind.character}", next(name for end, name in _PARTS_OF_DAY if sky.hour < end)}
    tags |= {f"needs_{name}" for name, level in mind.needs.items() if level > _PRESSING}
    for name, (low, high) in POLES.items():
        if not _LOW <= (level := mind[name]) <= _HIGH:
            tags.add(low if level < _LOW else high)
    is_walking = doing == "walking"
    conditions = {
        "glad": mind.mood > 0.25,
        "low": mind.mood < -0.2,
        "stranger": not bond.meetings,
        "friend": bond.liking > _FRIEND,
        "close": bond.is_close,
        "cold": bond.liking < _COLD,
        "rain": sky.rain > 0.1,
        "snow": sky.snow > 0.1,
        "fog": sky.fog > 0.4,
        "windy": sky.wind_m_s > 9,
        "chilly": sky.temperature_c < 6,
        "hot": sky.temperature_c > 27,
        "fine": max(sky.rain, sky.snow) <= 0.1 and max(sky.cloud, sky.fog) <= 0.4,
        "walking": is_walking,
    }
    tags |= {tag for tag, holds in conditions.items() if holds}
    slots = {
        "you": plain(teller.session.name),
        "name": mind.name,
        "first": mind.name.partition(" ")[0],
        "persona": mind.persona.rstrip("."),
        "character": mind.character.replace("_", " "),
        "home": mind.home,
        "district": mind.district,
        "place": "" if mind.place == mind.home else mind.place,
        "doing": "" if is_walking or doing == "waiting" else doing,
        "time": f"{int(sky.hour):02}:{int(sky.hour % 1 * 60):02}",
        "weather": sky.weather.replace("_", " "),
        "season": sky.season,
        "secret": mind.secret_for(teller.listener) or "",
    }
    if met := mind.last_meeting(teller.listener):
        slots |= {"last_meeting": teller.voiced(met), "last_when": teller.when(met)}
    deeds = [it for it in teller.stories(person=teller.listener) if not it.is_hearsay]
    if deed := max(deeds, key=lambda it: it.time_s, default=None):
        slots["deed"] = teller.voiced(deed)
        tags |= {"wronged"} if deed.feeling < 0 else set()
    friends = (it for it in mind.relationships() if it.liking > _FRIEND and it.who > 0)
    slots["best_friend"] = next((it.name for it in friends), "")
    return Situation(tags, slots)

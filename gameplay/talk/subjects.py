"""What a resident knows of the place, the person or the thing that it was asked about."""

import math

import numpy as np

from gameplay.minds.memory.episodes import Memory
from gameplay.minds.mind import Mind
from gameplay.minds.state.places import Place
from gameplay.talk.phrases import Situation
from gameplay.talk.situation import Teller
from gameplay.talk.understanding import Question

_NEAR_M, _PACE_M = 30, 0.75
_LIKED = 0.2


def add_subject(
    situation: Situation,
    teller: Teller,
    question: Question,
    told: set[str],
    rng: np.random.Generator,
) -> Memory | None:
    """Fill the slots that depend on the question. Gives the memory that is now the `news`."""
    subject, slots = question.subject, situation.slots
    if isinstance(subject, Place):
        slots["subject"] = subject.name
        _locate(situation, teller, subject.at, subject.radius_m)
        facts = teller.society.knowledge.about(subject.name)
        facts += teller.society.knowledge.about(f"the {subject.kind}")
        facts = [it for it in facts if it[2] != subject.district or it[2] not in subject.name]
        stories = teller.stories(place=subject.name)
    elif isinstance(subject, Mind):
        bond, transform = teller.mind.relationship(subject), subject.entity.transform
        slots |= {"subject": subject.name, "address": subject.home}
        slots["trade"] = subject.character.replace("_", " ")
        feelings = {"likes": bond.liking > _LIKED, "dislikes": bond.liking < -_LIKED}
        situation.tags |= {k for k, v in (feelings | {"acquainted": bond.meetings}).items() if v}
        if math.dist((transform.x, transform.y), _here(teller)) < _NEAR_M:
            _locate(situation, teller, (transform.x, transform.y), 3)
        facts, stories = [], teller.stories(person=subject.entity.id)
    elif subject is not None:
        slots["subject"], facts, stories = subject, teller.society.knowledge.about(subject), []
    else:
        facts, stories = [], teller.stories()
    if facts:
        slots["fact"] = " ".join(facts[int(rng.integers(len(facts)))])
    fresh = [it for it in stories if it.text not in told]
    # What was done to the speaker by the listener is no news to either, so it comes last.
    if news := min(fresh, key=lambda it: it.who == teller.listener, default=None):
        slots |= {"news": teller.voiced(news), "news_when": teller.when(news)}
        situation.tags |= {
            k for k, v in (("hearsay", news.is_hearsay), ("bad", news.feeling < 0)) if v
        }
    return news


def _here(teller: Teller) -> tuple[float, float]:
    transform = teller.mind.entity.transform
    return transform.x, transform.y


def _locate(situation: Situation, teller: Teller, at: tuple[float, float], radius_m: float) -> None:
    (x, y), compass = _here(teller), teller.words.compass
    far_m = math.dist(at, (x, y))
    if far_m <= radius_m:
        situation.tags.add("here")
        return
    if far_m < _NEAR_M:
        situation.tags.add("near")
    turns = math.atan2(at[0] - x, at[1] - y) / math.tau  # clockwise from north, which is +y
    situation.slots["way"] = compass[round(turns * len(compass)) % len(compass)]
    situation.slots["paces"] = f"{max(float(f'{far_m / _PACE_M:.1g}'), 5):,.0f}"

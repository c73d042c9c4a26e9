"""What happens between two people, and what it does to their bond."""

from typing import TYPE_CHECKING

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.memory.episodes import Memory
from gameplay.minds.messages import Percept
from gameplay.minds.social import bonds
from gameplay.minds.social.bonds import CLOSE, LIKING, TRUST
from gameplay.sky.calendar import HOUR_S

if TYPE_CHECKING:
    from gameplay.minds.society import Society

MOST_HOPS = 3
_NEWS_S = 24 * HOUR_S
_RETOLD = 0.7  # what is left of a story each time
_LEARNING = 0.4


def note_meeting(society: "Society", mind: int, who: int) -> None:
    bond = society._bonds.bond(mind, who, society.now_s)
    bond[bonds.MET_S] = society.now_s
    bond[bonds.MEETINGS] += 1
    society._columns.values[words.ALONE_HR, mind] = 0


def deed_done(society: "Society", mind: int, deed: str, by: int) -> Percept:
    rule, columns = society._cast.setting.deeds[deed], society._columns
    note_meeting(society, mind, by)
    if rule.liking > 0:
        bond = society._bonds.bond(mind, by, society.now_s)
        bond[bonds.HELPED_S] = society.now_s
        bond[bonds.HOPE] += _LEARNING * (1 - bond[bonds.HOPE])
    text = rule.text.replace("{who}", society.name_of(by)).replace("{whom}", society._names[mind])
    place = society._places.name(columns.at[mind])
    story = society._new_story()
    return Percept(mind, deed, text, rule.liking, by, place, rule.liking, rule.trust, story=story)


def asked(society: "Society", mind: int, who: int, since_s: float) -> None:
    """Asking in vain lowers the hope of asking again."""
    bond = society._bonds.bond(mind, who, society.now_s)
    if bond[bonds.HELPED_S] < since_s:
        bond[bonds.HOPE] *= 1 - _LEARNING


def owe(society: "Society", mind: int, who: int, amount: float) -> None:
    society._bonds.bond(mind, who, society.now_s)[bonds.DEBT] += amount
    if (other := society._numbers.get(who)) is not None:
        society._bonds.bond(other, society._entities[mind].id, society.now_s)[bonds.DEBT] -= amount


def shift(society: "Society", mind: int, who: int, liking: float, trust: float) -> None:
    bond = society._bonds.bond(mind, who, society.now_s)
    was = bond.item(LIKING)
    bond[LIKING] = now = min(max(round(was + liking, 9), -1), 1)
    bond[TRUST] = min(max(bond.item(TRUST) + trust, -1), 1)
    if (was > CLOSE) == (now > CLOSE):
        return
    me, other = society._entities[mind].id, society._numbers.get(who)
    if other is not None:
        society._bonds.bond(other, me, society.now_s)[bonds.CREDIT] = now > CLOSE
    if now > CLOSE:
        name, place = society.name_of(who), society._places.name(society._columns.at[mind])
        memory = Memory(
            "friendship", f"{name} became dear to me", who, name, place, 1, society.now_s
        )
        society._memories[mind].add(memory, is_lasting=True)
        if other is not None and (secret := society._secrets[mind]):
            told = f"{society._names[mind]} told me: {secret}"
            society.perceive(Percept(other, "secret", told, 0.8, me, place))


def tell(society: "Society", teller: int, listener: int, most: int) -> None:
    """Pass on the latest news that the listener has not heard. It counts for as much as the
    listener trusts the teller.
    """
    heard, me = society._memories[listener].stories, society._entities[listener].id
    bond = society._bonds.find(listener, society._entities[teller].id)
    belief = _RETOLD * min(1, 1 + (0 if bond is None else bond.item(TRUST)))
    for learned_s, it in reversed(society._memories[teller].news):
        is_news = it.story not in heard and society.now_s - learned_s < _NEWS_S
        if most and is_news and it.who != me and belief > 0:
            most -= 1
            society.perceive(
                it._replace(
                    mind=listener,
                    feeling=it.feeling * belief,
                    liking=it.liking * belief / 4,
                    trust=it.trust * belief,
                    danger=it.danger * belief,
                    hops=it.hops + 1,
                )
            )

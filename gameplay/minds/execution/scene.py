"""The world as it really is for one step: the third check, and the step's effects."""

import math
from typing import TYPE_CHECKING

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.authoring.actions import Action
from gameplay.minds.decision.view import LONGEST_HR
from gameplay.minds.messages import Step
from gameplay.minds.social import bonds, dealings
from gameplay.senses.disturbances import disturb
from gameplay.sky.calendar import HOUR_S

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_HEARD_M, _SEEN_M = 15, 30


class Scene:
    def __init__(self, society: "Society", mind: int, step: Step) -> None:
        self.society, self.mind, self.step = society, mind, step
        character = society._columns.character.item(mind)
        self.action: Action = society._cast.repertoires[character][step.action]
        self.other = society._numbers.get(step.person)

    @property
    def slot(self) -> int:
        """The slot that holds its place, or 0."""
        haunts = self.society._columns.haunts[:, self.mind].tolist()
        return haunts.index(self.step.place) if self.step.place in haunts else 0

    def person_at(self) -> tuple[float, float] | None:
        """None if they have gone, or are asleep."""
        society = self.society
        if self.other is not None:
            entity = (
                None if society._columns.is_asleep[self.other] else society._entities[self.other]
            )
        else:
            session = society._people.players.get(self.step.person)
            entity = session.avatar if session is not None and session.active else None
        if entity is None or not entity.alive:
            return None
        return entity.transform.x, entity.transform.y

    def _state(self) -> dict[str, float]:
        own, values, mind = self.society._cast.layout.own, self.society._columns.values, self.mind
        return {
            name: values.item(own[name], mind) if name in own else self._of_aim(name)
            for name in self.action.names
        }

    def _of_aim(self, name: str) -> float:
        society, step, mind = self.society, self.step, self.mind
        columns, places = society._columns, society._places
        if name in places.rows:
            return float(places.stocks[places.rows[name], step.place])
        if name.startswith(words.THEIR):
            row = society._cast.layout.own[name.removeprefix(words.THEIR)]
            return 0.0 if self.other is None else float(columns.values[row, self.other])
        if name == "travel_hr":
            return 0.0
        if step.person:
            bond = society._bonds.bond(mind, step.person, society.now_s)
            if name != "since_hr":
                return float(bond[words.OF_A_PERSON.index(name)])
            last_s = bond[bonds.MET_S]
        elif name == "danger":
            return float(columns.danger[self.slot, mind])
        elif name == "crowd_there":
            return float(places.crowd[step.place])
        else:
            last_s = columns.visited_s[self.slot, mind]
        return float(min((society.now_s - last_s) / HOUR_S, LONGEST_HR))

    def can_begin(self) -> bool:
        return bool(self.action.real.holds(self._state()))

    def apply(self, share: float = 1) -> bool:
        """Have the effects, unless someone has taken meanwhile what they use up."""
        society, before = self.society, self._state()
        if not self.action.real.is_supplied(before):
            return False
        self.action.real.apply(after := dict(before), share)
        own, values, places = society._cast.layout.own, society._columns.values, society._places
        for name in self.action.changes:
            if name in own:
                values[own[name], self.mind] = after[name]
            elif name in places.rows:
                places.stocks[places.rows[name], self.step.place] = after[name]
            elif name == "debt":
                dealings.owe(society, self.mind, self.step.person, after[name] - before[name])
            elif self.other is not None:
                values[own[name.removeprefix(words.THEIR)], self.other] = after[name]
        return True

    def conclude(self, set_out_s: float) -> None:
        """What a finished action means to others."""
        society, mind, rule = self.society, self.mind, self.action.rule
        entity, person = society._entities[mind], self.step.person
        if rule.place:
            society._columns.visited_s[self.slot, mind] = society.now_s
        if person:
            dealings.note_meeting(society, mind, person)
        if rule.asks:
            dealings.asked(society, mind, person, set_out_s)
        if rule.deed and self.other is not None:
            society.perceive(dealings.deed_done(society, self.other, rule.deed, entity.id))
        if rule.tells and self.other is not None:
            dealings.tell(society, mind, self.other, 4)
        if rule.disturbs:
            disturb(
                society.world, rule.disturbs, entity, heard_m=_HEARD_M, seen_m=_SEEN_M, by=entity
            )

    def spot(self) -> tuple[float, float]:
        """Where in its place it is to stand."""
        place = self.society._places.all[self.step.place]
        if (named := place.spots.get(self.action.rule.spot or "")) is not None:
            return named
        turn, out = self.society.world.rng.random(2).tolist()
        far_m, angle = 0.8 * place.radius_m * out**0.5, math.tau * turn
        return place.at[0] + far_m * math.cos(angle), place.at[1] + far_m * math.sin(angle)

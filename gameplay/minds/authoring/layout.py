"""Where each name lies: in a mind's own values, and in the wider view that it decides on.

A *slot* is one thing that an action can be aimed at: the spot where the mind stands (slot 0), one
of the places of a kind that it frequents, or one of a few people who come to mind.
"""

import numpy as np

from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.authoring.formulas import MAX_VALUE
from gameplay.minds.authoring.models import ActionRule, SettingFile
from gameplay.minds.authoring.reading import Character, stocks_of

PEOPLE_IN_MIND = 3  # of each group


def names_in(rule: ActionRule) -> list[str]:
    formulas = [rule.utility, rule.precondition, *(effect.amount for effect in rule.effect)]
    read = [name for formula in formulas if formula for name in formula.names]
    return list(dict.fromkeys(read + [effect.name for effect in rule.effect]))


class Layout:
    def __init__(self, setting: SettingFile, characters: list[Character]) -> None:
        def gathered(sort: str) -> list[str]:
            return list(dict.fromkeys(n for each in characters for n in getattr(each.rules, sort)))

        self.stocks = {name: row for row, name in enumerate(stocks_of(setting))}
        self.needs, self.belongings = gathered("needs"), gathered("belongings")
        self.senses = gathered("senses")
        self.own: dict[str, int] = {}
        self._own_rows(list(words.BUILT_IN))
        self.world_rows = slice(words.HOUR, self._own_rows(list(setting.facts)).stop)
        self.here_rows = self._own_rows([words.HERE + stock for stock in self.stocks])
        self.need_rows = self._own_rows(self.needs)
        self._own_rows(self.belongings)
        self.sense_rows = self._own_rows(self.senses)

        rules = [rule for each in characters for rule in each.rules.actions.values()]
        self.kinds: dict[str, slice] = {}
        self.groups: dict[str, slice] = {}
        self.slots = 1
        for kind in dict.fromkeys([words.HOME, *(rule.place for rule in rules if rule.place)]):
            self.kinds[kind] = self._slots(1 if kind == words.HOME else setting.places[kind].known)
        self.place_slots = self.slots  # with slot 0
        for group in dict.fromkeys(rule.person for rule in rules if rule.person):
            self.groups[group] = self._slots(PEOPLE_IN_MIND)
        self._lay_out_view(rules)

    def _own_rows(self, names: list[str]) -> slice:
        first = len(self.own)
        self.own |= {name: first + n for n, name in enumerate(names)}
        return slice(first, len(self.own))

    def _slots(self, count: int) -> slice:
        self.slots += count
        return slice(self.slots - count, self.slots)

    def _lay_out_view(self, rules: list[ActionRule]) -> None:
        """In the order in which `decision.view` stacks them."""
        self._view: dict[tuple[str, int], int] = {}  # by name and slot
        places, people = range(self.place_slots), range(self.place_slots, self.slots)
        for name in words.OF_EITHER:
            self._view_rows([(name, slot) for slot in range(self.slots)])
        self._view_rows([(name, slot) for name in words.OF_A_PLACE for slot in places])
        self._view_rows([(name, slot) for name in words.OF_A_PERSON for slot in people])
        used = dict.fromkeys(
            (name, slot) for rule in rules for name in names_in(rule) for slot in self.aims(rule)
        )
        stocks = [(name, slot) for name, slot in used if name in self.stocks]
        theirs = [(name, slot) for name, slot in used if name.startswith(words.THEIR)]
        self._view_rows(sorted(stocks) + sorted(theirs))
        self.stock_reads = _table([(self.stocks[name], slot) for name, slot in sorted(stocks)])
        self.their_reads = _table(
            [
                (self.own[name.removeprefix(words.THEIR)], slot - self.place_slots)
                for name, slot in sorted(theirs)
            ]
        )

    def _view_rows(self, keys: list[tuple[str, int]]) -> None:
        first = len(self.own) + len(self._view)
        self._view |= {key: first + n for n, key in enumerate(keys)}

    def aims(self, rule: ActionRule) -> range:
        """The slots that an action can be aimed at."""
        found = self.kinds.get(rule.place or "") or self.groups.get(rule.person or "")
        return range(1) if found is None else range(found.start, found.stop)

    def row(self, name: str, slot: int) -> int:
        """A name's row in the view, for an action that is aimed at this slot."""
        return self.own[name] if name in self.own else self._view[name, slot]

    def rows(self, name: str, slots: range) -> int | slice:
        first = self.row(name, slots[0])
        return first if name in self.own or len(slots) == 1 else slice(first, first + len(slots))

    def bounds(self, name: str) -> tuple[float, float]:
        name = name.removeprefix(words.THEIR)
        low = {"mood": -1, "debt": -MAX_VALUE}.get(name, 0)
        return low, 1 if name in (*self.needs, *words.WRITABLE, words.LAMPS) else MAX_VALUE


def _table(pairs: list[tuple[int, int]]) -> np.ndarray:
    return np.array(pairs, np.int64).reshape(-1, 2).T

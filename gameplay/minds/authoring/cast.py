"""All of a game's characters, as tables that the stages index. It never changes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gameplay.datafiles import DataFile
from gameplay.engine import api as ow
from gameplay.minds.authoring import vocabulary as words
from gameplay.minds.authoring.actions import LOW_PRIORITY_TIER, Action, Option
from gameplay.minds.authoring.formulas import Compiled
from gameplay.minds.authoring.layout import Layout
from gameplay.minds.authoring.models import TIERS
from gameplay.minds.authoring.reading import read_characters, read_setting
from replication.jit import Array

MAX_OPTIONS = 2048


class Cast:
    """A table's last axis is the character."""

    def __init__(self, characters: Iterable[DataFile], setting: DataFile) -> None:
        self.setting = read_setting(setting)
        self.characters = read_characters(characters, self.setting)
        if not any(each.rules.share for each in self.characters):
            raise ow.DeclarationError("Minds needs a character whose share is above 0")
        self.names = [each.name for each in self.characters]
        self.layout = layout = Layout(self.setting, self.characters)
        self._compile_actions()
        self.rate = self._table("needs", layout.needs, "rate", 0)
        self.decay = self._table("needs", layout.needs, "decay", 0)
        self.tier = self._table("needs", layout.needs, "tier", len(TIERS))
        self.lasts_s = self._table("senses", layout.senses, "lasts", 0)
        self.scales = self._formulas("needs", layout.needs, "scale")
        self.sensors = self._formulas("senses", layout.senses, "when")
        # Which characters each group of people takes in. The last column is for players.
        self.members = np.array(
            [
                [group in (name, words.NEIGHBOUR) for name in self.names] + [group == words.PLAYER]
                for group in layout.groups
            ],
            np.bool_,
        ).reshape(-1, len(self.names) + 1)
        # A save whose signature differs is read by names alone.
        aims = [[option.action.name, option.slot] for option in self.options]
        self.signature = [list(layout.own), list(layout.stocks), self.names, aims]
        self.signature += [self.inputs.tolist(), list(self.setting.alarms)]

    def _compile_actions(self) -> None:
        self.actions: list[Action] = []
        self.options: list[Option] = []
        self.repertoires: list[dict[str, Action]] = []
        made: dict[Any, Action] = {}
        for character in self.characters:
            self.repertoires.append(repertoire := {})
            for name, rule in character.rules.actions.items():
                if (key := (name, character.source("actions", name).path)) not in made:
                    made[key] = self._add_action(name, rule, character.rules.needs)
                repertoire[name] = made[key]
        self.can = np.array(
            [[own.get(it.name) is it for own in self.repertoires] for it in self.actions]
        )
        self.first_options = np.array([action.options.start for action in self.actions])
        self.action_of = np.array([option.action.index for option in self.options])
        self.slot_of = np.array([option.slot for option in self.options])
        self.tier_of = np.array([option.action.tier for option in self.options])
        self.has_many_aims = (np.bincount(self.action_of) > 1)[self.action_of, None]
        self.timetables = np.array([self._timetable(n) for n in range(len(self.names))]).T
        self.providers = {
            name: [option for option in self.options if name in option.action.gives]
            for name in self.layout.belongings
        }
        # Characters may each have their own action of one name, and measures count it as one.
        self.pursuits = list(dict.fromkeys(action.name for action in self.actions))
        self.pursuit_of = np.array([self.pursuits.index(it.action.name) for it in self.options])
        self.is_cached = np.array([it.tier >= LOW_PRIORITY_TIER for it in self.actions])
        reads = [(it.index, row) for it in self.actions for row in it.inputs]
        reads = [(action, row) for action, row in reads if self.is_cached[action]]
        self.input_owners, self.inputs = np.array(reads, np.int64).reshape(-1, 2).T

    def _add_action(self, name: str, rule: Any, needs: Any) -> Action:
        index, layout = len(self.actions), self.layout
        action = Action(name, rule, needs, layout, index=index, first_option=len(self.options))
        self.actions.append(action)
        for slot in layout.aims(rule):
            self.options.append(Option(action, slot, layout, len(self.options)))
        if len(self.options) > MAX_OPTIONS:
            raise ow.DeclarationError(
                f"the characters have over {MAX_OPTIONS:,} actions, counting each place or person"
            )
        return action

    def _timetable(self, character: int) -> list[int]:
        """The action for each hour, or -1. An entry holds until the next."""
        entries, own = self.characters[character].rules.timetable, self.repertoires[character]
        due = [min(entries, key=lambda at: (hour - at) % 24, default=0) for hour in range(24)]
        return [own[name].index if (name := entries.get(at, "")) in own else -1 for at in due]

    def _rules(self, sort: str, name: str) -> list[Any]:
        return [getattr(each.rules, sort).get(name) for each in self.characters]

    def _table(self, sort: str, names: list[str], key: str, default: float) -> Array:
        rows = [[getattr(rule, key, default) for rule in self._rules(sort, name)] for name in names]
        return np.array(rows, np.float64).reshape(len(names), len(self.characters))

    def _formulas(
        self, sort: str, names: list[str], key: str
    ) -> list[tuple[int, Array | None, Compiled]]:
        """Each distinct formula: its row, the characters that have it (None for all), and code."""
        found = []
        for row, name in enumerate(names):
            formulas = [getattr(rule, key, None) for rule in self._rules(sort, name)]
            texts = [formula and formula.text for formula in formulas]
            for text in dict.fromkeys(filter(None, texts)):
                has = np.array([each == text for each in texts])
                formula: Any = formulas[texts.index(text)]
                compiler = formula.truth if sort == "senses" else formula.number
                code = compiler(self.layout.own, columns=True)
                found.append((row, None if has.all() else has, code))
        return found

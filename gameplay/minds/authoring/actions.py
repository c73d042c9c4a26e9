"""An action, compiled three ways: for columns of minds, for an imagined state, and for real."""

from collections.abc import Mapping
from typing import Any

from gameplay.minds.authoring.formulas import all_of
from gameplay.minds.authoring.layout import Layout, names_in
from gameplay.minds.authoring.models import TIERS, ActionRule, NeedRule
from gameplay.sky.calendar import HOUR_S

LOW_PRIORITY_TIER = 3


class Form:
    """An action's formulas over a state of plain numbers, each at `keys[name]`."""

    def __init__(self, rule: ActionRule, layout: Layout, keys: Mapping[str, Any]) -> None:
        conditions = rule.precondition.conditions if rule.precondition else []
        taken = {it.name for it in rule.effect if it.sign < 0 and it.name not in layout.needs}
        self.utility = rule.utility.number(keys)
        self.holds = all_of(conditions).truth(keys)
        self.is_supplied = all_of([it for it in conditions if it.wanted in taken]).truth(keys)
        # What a resident carries, it can go and get.
        self.wants = [
            (it.wanted or "", it.truth(keys)) for it in conditions if it.wanted in layout.belongings
        ]
        self._effects = [
            (keys[it.name], it.sign, it.amount.number(keys), *layout.bounds(it.name))
            for it in rule.effect
        ]

    def apply(self, state: Any, share: float = 1) -> None:
        for key, sign, amount, low, high in self._effects:
            change = sign * amount(state) if sign else amount(state) - state[key]
            state[key] = min(max(state[key] + share * change, low), high)


class Action:
    def __init__(
        self,
        name: str,
        rule: ActionRule,
        needs: Mapping[str, NeedRule],
        layout: Layout,
        *,
        index: int,
        first_option: int,
    ) -> None:
        self.name, self.rule, self.index = name, rule, index
        self.label = rule.label or name.replace("_", " ")
        self.hours = rule.duration / HOUR_S
        self.names = names_in(rule)
        self.changes = list(dict.fromkeys(effect.name for effect in rule.effect))
        self.gives = [it.name for it in rule.effect if it.sign >= 0]
        self.is_gradual = all(name in needs for name in self.changes)
        eased = [it.name for it in rule.effect if it.sign <= 0 and it.name in needs]
        served = eased or [name for name in rule.utility.names if name in needs]
        self.tier = rule.tier or min((needs[name].tier for name in served), default=len(TIERS))

        slots = layout.aims(rule)
        self.options = slice(first_option, first_option + len(slots))
        rows = {name: layout.rows(name, slots) for name in self.names}
        conditions = rule.precondition.conditions if rule.precondition else []
        given = [it for it in conditions if it.wanted not in layout.belongings]
        self.is_open = all_of(given).truth(rows, columns=True) if given else None
        self.utility = rule.utility.number(rows, columns=True)
        self.inputs = sorted({layout.row(n, slot) for n in rule.utility.names for slot in slots})
        self.real = Form(rule, layout, {name: name for name in self.names})


class Option(Form):
    """An action with one aim, over one mind's view."""

    def __init__(self, action: Action, slot: int, layout: Layout, index: int) -> None:
        super().__init__(action.rule, layout, {n: layout.row(n, slot) for n in action.names})
        self.action, self.slot, self.index = action, slot, index

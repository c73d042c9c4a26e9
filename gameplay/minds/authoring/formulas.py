"""Formulas: parsed by `ast`, checked, and turned into closures. No text is ever run as Python.

The same closure shape works on one mind's numbers and on columns of many.
"""

import ast
import functools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from replication.naming import unknown

MAX_CHARS = 400
# With these three no formula can overflow: 48 factors of a million are less than a float holds.
MAX_TERMS = 48
MAX_VALUE = 1e6
_TINY = 1e-6
_MAX_PARTS = 4 * MAX_TERMS

Compiled = Callable[[Any], Any]

_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_COMPARISONS = {
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt,
    ast.GtE: operator.ge, ast.Eq: operator.eq, ast.NotEq: operator.ne,
}  # fmt: skip
_FUNCTIONS = {"abs": (1, 1), "clamp": (3, 3), "max": (2, MAX_TERMS), "min": (2, MAX_TERMS)}
_ALLOWED = (
    *_ARITHMETIC, *_COMPARISONS, ast.BinOp, ast.Div, ast.Compare, ast.BoolOp, ast.And, ast.Or,
    ast.UnaryOp, ast.Not, ast.USub, ast.IfExp, ast.Call, ast.Name, ast.Load, ast.Constant,
)  # fmt: skip
_FOR_ONE: dict[str, Any] = {
    "min": min,
    "max": max,
    "if": lambda test, yes, no: yes if test else no,
    "/": lambda a, b: a / b if abs(b) >= _TINY else 0.0,
}
_FOR_COLUMNS: dict[str, Any] = {
    "min": np.minimum,
    "max": np.maximum,
    "if": np.where,
    "/": lambda a, b: a / np.where(np.abs(b) >= _TINY, b, np.inf),
}


@dataclass(frozen=True)
class Formula:
    tree: ast.expr

    @property
    def text(self) -> str:
        return ast.unparse(self.tree)

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        parts = list(ast.walk(self.tree))
        called = [part.func for part in parts if isinstance(part, ast.Call)]
        read = (part.id for part in parts if isinstance(part, ast.Name) and part not in called)
        return tuple(dict.fromkeys(read))

    @property
    def conditions(self) -> list["Formula"]:
        """The parts that `and` joins."""
        if isinstance(self.tree, ast.BoolOp) and isinstance(self.tree.op, ast.And):
            return [each for part in self.tree.values for each in Formula(part).conditions]
        return [self]

    @property
    def wanted(self) -> str | None:
        """The name that it wants enough of, if it has the form `name >= ...` or `name > ...`."""
        match self.tree:
            case ast.Compare(ast.Name(name), [ast.Gt() | ast.GtE()]):
                return name
        return None

    def number(self, keys: Mapping[str, Any], *, columns: bool = False) -> Compiled:
        """A function of a state, in which each name's value is `state[keys[name]]`."""
        return _Compiler(keys, columns).number(self.tree)

    def truth(self, keys: Mapping[str, Any], *, columns: bool = False) -> Compiled:
        return _Compiler(keys, columns).truth(self.tree)


@dataclass(frozen=True)
class Effect:
    name: str
    sign: int  # 1 for +=, -1 for -=, and 0 for =
    amount: Formula


def all_of(conditions: list[Formula]) -> Formula:
    trees = [condition.tree for condition in conditions] or [ast.Constant(True)]
    return Formula(trees[0] if len(trees) == 1 else ast.BoolOp(ast.And(), trees))


def parse_formula(text: str) -> Formula:
    match _statements(text):
        case [ast.Expr(tree)]:
            return _checked(tree)
    raise ValueError("it takes one expression, such as `glass_dirty > 3`")


def parse_effects(text: str) -> list[Effect]:
    effects = []
    for statement in _statements(text):
        match statement:
            case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub() as op, value):
                effects.append(Effect(name, 1 if isinstance(op, ast.Add) else -1, _checked(value)))
            case ast.Assign([ast.Name(name)], value):
                effects.append(Effect(name, 0, _checked(value)))
            case _:
                raise ValueError("an effect is a name, then =, += or -=, then a formula")
    return effects


def _statements(text: str) -> list[ast.stmt]:
    if len(text) > MAX_CHARS:
        raise ValueError(f"a formula has at most {MAX_CHARS} characters")
    try:
        return ast.parse(" ".join(text.split())).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"it cannot be parsed: {getattr(error, 'msg', error)}") from None


def _checked(tree: ast.expr) -> Formula:
    parts = list(ast.walk(tree))
    terms = sum(isinstance(part, ast.Name | ast.Constant) for part in parts)
    if terms > MAX_TERMS or len(parts) > _MAX_PARTS:
        raise ValueError(f"a formula has at most {MAX_TERMS} names and numbers")
    for part in parts:
        if not isinstance(part, _ALLOWED):
            raise ValueError(
                "a formula has only names, numbers, + - * /, comparisons, and, or, not, if and "
                f"else, and the functions {', '.join(_FUNCTIONS)}"
            )
        if isinstance(part, ast.Constant):
            if not isinstance(part.value, int | float) or not abs(part.value) <= MAX_VALUE:
                raise ValueError(f"{ast.unparse(part)} is not a number up to {MAX_VALUE:,.0f}")
        elif isinstance(part, ast.Call):
            if (name := ast.unparse(part.func)) not in _FUNCTIONS:
                raise ValueError(unknown("a formula", "function", name, _FUNCTIONS))
            if not _FUNCTIONS[name][0] <= len(part.args) <= _FUNCTIONS[name][1]:
                raise ValueError(f"{name} cannot take {len(part.args)} values")
    return Formula(tree)


def _joined(function: Any, first: Compiled, second: Compiled) -> Compiled:
    return lambda state: function(first(state), second(state))


class _Compiler:
    def __init__(self, keys: Mapping[str, Any], columns: bool) -> None:
        self._keys, self._forms = keys, _FOR_COLUMNS if columns else _FOR_ONE

    def _fold(self, function: Any, parts: list[Compiled]) -> Compiled:
        return functools.reduce(functools.partial(_joined, function), parts)

    def truth(self, tree: ast.expr) -> Compiled:
        match tree:
            case ast.BoolOp(op, values):
                function = operator.and_ if isinstance(op, ast.And) else operator.or_
                return self._fold(function, [self.truth(value) for value in values])
            case ast.UnaryOp(ast.Not(), operand):
                inner = self.truth(operand)
                return lambda state: inner(state) ^ True
            case ast.Compare(left, ops, rights):
                sides = [self.number(side) for side in (left, *rights)]
                links = zip(ops, sides, sides[1:], strict=False)
                tests = [_joined(_COMPARISONS[type(op)], a, b) for op, a, b in links]
                return self._fold(operator.and_, tests)
        number = self.number(tree)
        return lambda state: number(state) != 0

    def number(self, tree: ast.expr) -> Compiled:
        match tree:
            case ast.Constant(int() | float() as value):
                constant = float(value)
                return lambda state: constant
            case ast.Name(name):
                return operator.itemgetter(self._keys[name])
            case ast.BinOp(left, op, right):
                function = _ARITHMETIC.get(type(op), self._forms["/"])
                return _joined(function, self.number(left), self.number(right))
            case ast.UnaryOp(ast.USub(), operand):
                inner = self.number(operand)
                return lambda state: -inner(state)
            case ast.IfExp(test, body, orelse):
                pick, holds = self._forms["if"], self.truth(test)
                yes, no = self.number(body), self.number(orelse)
                return lambda state: pick(holds(state), yes(state), no(state))
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, [self.number(argument) for argument in arguments])
        holds = self.truth(tree)
        return lambda state: holds(state) * 1.0

    def _call(self, name: str, values: list[Compiled]) -> Compiled:
        if name == "abs":
            return lambda state: abs(values[0](state))
        if name == "clamp":
            return _joined(self._forms["min"], _joined(self._forms["max"], *values[:2]), values[2])
        return self._fold(self._forms[name], values)

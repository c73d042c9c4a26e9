import random

import numpy as np
import pytest

from gameplay.minds.authoring.formulas import parse_effects, parse_formula

NAMES = {"a": 0, "b": 1, "c": 2}


def random_formula(rng, depth):
    """The text, and the same for Python to work out."""
    if not depth:
        return (leaf := rng.choice([*NAMES, "0", "2", "0.5"])), leaf
    (x, px), (y, py), (z, pz) = (random_formula(rng, depth - 1 if n < 2 else 0) for n in range(3))
    sign, logic = rng.choice(["+", "-", "*", "<", ">=", "==", "!="]), rng.choice(["and", "or"])
    return rng.choice(
        [
            (f"({x} {sign} {y})", f"({px} {sign} {py})"),
            (f"({x} {logic} {y})", f"bool({px} {logic} {py})"),
            (f"({x} / {y})", f"({px} / {py} if {py} else 0)"),
            (f"(not {x})", f"(not {px})"),
            (f"(-abs({x}))", f"(-abs({px}))"),
            (f"({x} < {y} <= {z})", f"({px} < {py} <= {pz})"),
            (f"({x} if {y} else {z})", f"({px} if {py} else {pz})"),
            (f"max({x}, {y}, {z})", f"max({px}, {py}, {pz})"),
            (f"clamp({x}, {y}, {z})", f"min(max({px}, {py}), {pz})"),
        ]
    )


def test_a_formula_gives_what_python_would_for_one_mind_and_for_columns():
    rng, columns = random.Random(1), np.random.default_rng(1).integers(-2, 3, (3, 6)) / 2
    for _ in range(150):
        text, python = random_formula(rng, 3)
        states = columns.T.tolist()
        expected = [1.0 * eval(python, dict(zip(NAMES, state, strict=True))) for state in states]
        formula = parse_formula(text)
        assert list(map(formula.number(NAMES), states)) == pytest.approx(expected), text
        assert formula.number(NAMES, columns=True)(columns) + np.zeros(6) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("open('x')", "no function 'open'"),
        ("a.real", "has only names"),
        ("9 ** 9 ** 9", "has only names"),
        ("[a for a in b]", "has only names"),
        ("min(*a)", "cannot take 1"),
        ("min(a, b, key=c)", "has only names"),
        ("'a' * 2", "not a number"),
        ("1e999", "not a number"),
        ("a +", "cannot be parsed"),
        ("a\0", "cannot be parsed"),
        ("a = 1", "one expression"),
        ("+".join("a" * 49), "at most 48"),
        ("-" * 390 + "a", "at most 48"),
        ("(" * 5000, "at most 400"),
    ],
)
def test_anything_but_small_arithmetic_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_formula(text)


def test_the_largest_formula_does_not_overflow():
    assert parse_formula("*".join("a" * 48)).number(NAMES)([1e6]) == pytest.approx(1e288)


def test_an_effect_only_assigns_adds_or_takes():
    assert [(it.name, it.sign) for it in parse_effects("a -= 3; b = a")] == [("a", -1), ("b", 0)]
    with pytest.raises(ValueError, match="an effect is"):
        parse_effects("a *= 2")

"""Limits, and the page that describes them."""

import dataclasses
import math
import re
from pathlib import Path

import pytest

import overworld as ow

PAGE = Path(__file__).parents[2] / "docs" / "limits.md"


@pytest.mark.parametrize("value", [0, -1, 1.5, True, "9", math.nan])
def test_a_count_must_be_a_whole_number_above_zero(value):
    with pytest.raises(ValueError, match="the limit players must be a whole number above 0"):
        ow.Limits(players=value)


@pytest.mark.parametrize("value", [0, math.inf, math.nan])
def test_a_deadline_must_be_finite_and_above_zero(value):
    with pytest.raises(ValueError, match="the limit silence_s"):
        ow.Limits(silence_s=value)


def test_the_page_has_every_limit_with_its_default():
    settable = PAGE.read_text(encoding="utf-8").partition("## Fixed limits")[0]
    rows = re.findall(r"^\| `(\w+)` \| ([\d,.]+) \|", settable, re.M)
    documented = {name: float(default.replace(",", "")) for name, default in rows}
    assert documented == dataclasses.asdict(ow.Limits())

"""What the files hold: one for each character, and one for the setting that all share."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator

from gameplay.datafiles import DataModel
from gameplay.minds.authoring.formulas import (
    MAX_VALUE,
    Effect,
    Formula,
    parse_effects,
    parse_formula,
)
from gameplay.sky.calendar import HOUR_S

TIERS = ("physiological", "safety", "belonging", "esteem", "fulfilment")
MAX_ENTRIES = 64  # of each sort in one file
_UNITS_S = {"s": 1, "min": 60, "hr": HOUR_S, "day": 24 * HOUR_S}
_NUMBER = r"(\d+\.?\d*|\.\d+)"


def _with_unit(value: Any, between: str, example: str) -> tuple[float, int]:
    found = re.fullmatch(rf"{_NUMBER}\s*{between}\s*([a-z]+)", str(value).strip().lower())
    if found is None:
        raise ValueError(f"it takes a number and a unit, such as {example}")
    if found[2] not in _UNITS_S:
        raise ValueError(f"{found[2]!r} is not a unit; they are {', '.join(_UNITS_S)}")
    return float(found[1]), _UNITS_S[found[2]]


def _seconds(value: Any) -> float:
    number, unit_s = _with_unit(value, "", "10min")
    return number * unit_s


def _per_second(value: Any) -> float:
    number, unit_s = _with_unit(value, "/", "0.3/hr")
    return number / unit_s


def _tier(value: Any) -> Any:
    if isinstance(value, str) and value.lower() not in TIERS:
        raise ValueError(f"a tier is 1 to 5, or one of {', '.join(TIERS)}")
    return TIERS.index(value.lower()) + 1 if isinstance(value, str) else value


def _effects(value: Any) -> tuple[Effect, ...]:
    lines = value if isinstance(value, list) else [value]
    effects = tuple(effect for line in lines[:17] for effect in parse_effects(str(line)))
    if len(effects) > 16:
        raise ValueError("an action has at most 16 effects")
    return effects


def _name(value: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", value):
        raise ValueError("a name is up to 32 lower-case letters, digits and underscores")
    return value


Name = Annotated[str, AfterValidator(_name)]
Line = Annotated[str, Field(max_length=200)]
Share = Annotated[float, Field(ge=0, le=1)]
Signed = Annotated[float, Field(ge=-1, le=1)]
Amount = Annotated[float, Field(ge=0, le=MAX_VALUE)]
Seconds = Annotated[float, Field(le=12 * HOUR_S), BeforeValidator(_seconds)]
PerSecond = Annotated[float, Field(le=1), BeforeValidator(_per_second)]
Tier = Annotated[int, Field(ge=1, le=len(TIERS)), BeforeValidator(_tier)]
Parsed = Annotated[Formula, PlainValidator(lambda value: parse_formula(str(value)))]
Effects = Annotated[tuple[Effect, ...], PlainValidator(_effects)]
_FEW = Field(max_length=MAX_ENTRIES)


class Traits(DataModel):
    openness: Share = 0.5
    conscientiousness: Share = 0.5
    extraversion: Share = 0.5
    agreeableness: Share = 0.5
    neuroticism: Share = 0.5


class NeedRule(DataModel):
    tier: Tier
    rate: PerSecond
    decay: PerSecond = 0
    scale: Parsed | None = None
    start: Share = 0.2


class SenseRule(DataModel):
    when: Parsed
    lasts: Seconds = 0


class ActionRule(DataModel):
    utility: Parsed
    duration: Seconds
    precondition: Parsed | None = None
    effect: Effects = ()
    place: Name | None = None
    spot: Name | None = None
    person: Name | None = None
    tier: Tier | None = None
    label: Annotated[str, Field(max_length=32)] = ""
    deed: Name | None = None
    disturbs: Name | None = None
    asks: bool = False
    tells: bool = False
    asleep: bool = False
    weighty: bool = False


class CharacterFile(DataModel):
    extends: Name | None = None
    persona: Line = ""
    share: Amount = 1
    at_least: Annotated[int, Field(ge=0, le=10_000)] = 0
    traits: Traits = Traits()
    spread: Share = 0.15
    secrets: Annotated[tuple[Line, ...], _FEW] = ()
    belongings: dict[Name, Amount] = Field(default={}, max_length=MAX_ENTRIES)
    needs: dict[Name, NeedRule] = Field(default={}, max_length=MAX_ENTRIES)
    senses: dict[Name, SenseRule] = Field(default={}, max_length=MAX_ENTRIES)
    actions: dict[Name, ActionRule] = Field(default={}, max_length=MAX_ENTRIES)
    without: tuple[Name, ...] = ()
    timetable: dict[Annotated[int, Field(ge=0, le=23)], Name] = Field(default={})


class StockRule(DataModel):
    start: Parsed = parse_formula("0")
    per_hour: Parsed | None = None
    most: Parsed | None = None


class KindRule(DataModel):
    indoors: bool = False
    daylight: Share = 0.001  # of the light outside, if it is indoors
    known: Annotated[int, Field(ge=1, le=12)] = 1
    stocks: dict[Name, StockRule] = Field(default={}, max_length=MAX_ENTRIES)
    found_at: tuple[str, ...] = ()


class DeedRule(DataModel):
    liking: Signed
    trust: Signed = 0
    text: Line


class AlarmRule(DataModel):
    danger: Share = 0
    feeling: Signed = 0
    hazard_m: Annotated[float, Field(ge=0, le=200)] = 0
    text: Line


class SettingFile(DataModel):
    facts: dict[Name, Amount] = Field(default={}, max_length=MAX_ENTRIES)
    places: Annotated[dict[Name, KindRule], _FEW]
    deeds: dict[Name, DeedRule] = Field(default={}, max_length=MAX_ENTRIES)
    alarms: dict[Name, AlarmRule] = Field(default={}, max_length=MAX_ENTRIES)
    knowledge: tuple[tuple[Line, Line, Line], ...] = ()
    first_names: Annotated[tuple[Annotated[str, Field(max_length=15)], ...], Field(min_length=1)]
    last_names: Annotated[tuple[Annotated[str, Field(max_length=16)], ...], Field(min_length=1)]

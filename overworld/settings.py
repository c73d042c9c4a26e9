"""A server's settings. A flag beats the environment, and the environment beats the TOML file."""

import dataclasses
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import pydantic
from pydantic import BeforeValidator, Field

from gameplay.datafiles.text import DataError, normal, read_text
from gameplay.datafiles.toml_files import parse_toml
from netcore.limits import Limits
from overworld.access.settings import AccessSettings
from overworld.failure import Failure
from replication.naming import unknown

log = logging.getLogger("overworld")

PREFIX = "OVERWORLD_"
MAX_FILE_BYTES = 1 << 20
_MOST_NUMBERED_WORLDS = 100_000
_TABLES = ("limits", "tunables")
_READ_ELSEWHERE = ("admin_token", "cache", "config")  # variables that are no settings
_LIMITS = [field.name for field in dataclasses.fields(Limits)]


def world_names(count: int) -> list[str]:
    return ["default", *(f"world-{number}" for number in range(2, count + 1))]


def _as_names(value: Any) -> Any:
    if isinstance(value, str) and not re.fullmatch(r"\s*-?\d+\s*", value):
        return [name.strip() for name in re.split("[,;]", value) if name.strip()]
    if isinstance(value, str | int):
        if not 1 <= int(value) <= _MOST_NUMBERED_WORLDS:
            raise ValueError(f"a number of worlds is from 1 to {_MOST_NUMBERED_WORLDS}")
        return world_names(int(value))
    return value


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


class Given(NamedTuple):
    """One setting as it was given, and where, for messages."""

    path: tuple[str, ...]
    value: Any
    origin: str


class Settings(AccessSettings, pydantic.BaseModel, frozen=True):
    host: Annotated[str, Field(min_length=1), BeforeValidator(_lower)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 7777
    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    worlds: Annotated[list[str], Field(min_length=1), BeforeValidator(_as_names)] = ["default"]
    budget_bytes_per_s: Annotated[float, Field(gt=0)] | None = None
    pace: Annotated[Literal["realtime", "lockstep"], BeforeValidator(_lower)] = "realtime"
    lockstep_deadline_s: Annotated[float, Field(gt=0, le=1e9)] = 120.0
    save: Annotated[str, Field(min_length=1)] | None = None
    save_every_s: Annotated[float, Field(gt=0, le=1e9)] = 30.0
    saves_kept: Annotated[int, Field(ge=2, le=100)] = 3
    record: Annotated[str, Field(min_length=1)] | None = None
    record_private: bool = False
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = (
        "info"
    )
    log_format: Annotated[Literal["text", "json"], BeforeValidator(_lower)] = "text"
    admin_port: Annotated[int, Field(ge=0, le=65535)] | None = None
    admin_token_file: Annotated[str, Field(min_length=1)] | None = None
    tunables_file: Annotated[str, Field(min_length=1)] | None = None
    crash_dir: Annotated[str, Field(min_length=1)] | None = None
    limits: dict[str, float] = {}
    tunables: dict[str, Given] = {}  # only the game can check these

    def make_limits(self, **defaults: int) -> Limits:
        return _limits({**defaults, **self.limits})


def _limits(values: Mapping[str, float]) -> Limits:
    whole: dict[str, Any] = {n: int(v) if v % 1 == 0 else v for n, v in values.items()}
    return Limits(**whole)


def from_flags(
    values: Mapping[str, object], **tables: tuple[str, Iterable[str]]
) -> Iterator[Given]:
    """`values` has None for a flag that was not given; `tables` has a flag and its KEY=VALUEs."""
    for name, value in values.items():
        if value is not None:
            yield Given((name,), value, f"--{name.replace('_', '-')}")
    for table, (flag, pairs) in tables.items():
        for pair in pairs:
            key, is_pair, value = pair.partition("=")
            if not is_pair:
                raise Failure(f"{flag} takes KEY=VALUE, not {pair!r}")
            yield Given((table, normal(key)), value, f"{flag} {pair}")


def from_environment(environment: Mapping[str, str]) -> Iterator[Given]:
    for variable, value in sorted(environment.items()):
        key = variable.upper().removeprefix(PREFIX).lower()
        if not variable.upper().startswith(PREFIX) or not value.strip():
            continue
        table, _, inner = key.partition("_")
        if key in Settings.model_fields and key not in _TABLES:
            yield Given((key,), value, variable)
        elif table in _TABLES:
            yield Given((table, inner), value, variable)
        elif key not in _READ_ELSEWHERE:
            # Only a warning: container platforms add variables named after the service.
            log.warning("%s is ignored. %s", variable, _unknown_setting(key))


def from_file(path: Path) -> Iterator[Given]:
    try:
        document, lines = parse_toml(path, read_text(path, MAX_FILE_BYTES))
    except DataError as error:
        raise Failure(str(error)) from None
    seen = set()
    for key, value in document.items():
        is_table = normal(key) in _TABLES and isinstance(value, dict)
        for keys, item in (
            [((key, k), v) for k, v in value.items()] if is_table else [((key,), value)]
        ):
            given = Given(tuple(map(normal, keys)), item, f"{path}, line {lines[keys]}")
            if given.path in seen:
                raise Failure(f"{given.origin}: {'.'.join(given.path)} is set twice")
            seen.add(given.path)
            yield given


def _unknown_setting(key: str) -> str:
    return unknown("Overworld", "setting", key, Settings.model_fields)


def gather(*sources: Iterable[Given]) -> Settings:
    """Check each setting where it was given, and let later sources win."""
    values: dict[str, Any] = {table: {} for table in _TABLES}
    for given in (given for source in sources for given in source):
        try:
            match given.path:
                case ("tunables", name):
                    values["tunables"][name] = given
                case ("limits", name):
                    if name not in _LIMITS:
                        raise ValueError(unknown("Overworld", "limit", name, _LIMITS))
                    _limits(Settings(limits={name: _not_bool(given.value)}).limits)
                    values["limits"][name] = given.value
                case (name,) if name in _TABLES:
                    raise ValueError(f"{name} is a table; write [{name}] with its keys below")
                case (name,) if name in Settings.model_fields:
                    Settings(**{name: _not_bool(given.value)})
                    values[name] = given.value
                case _:
                    raise ValueError(_unknown_setting(given.path[0]))
        except pydantic.ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise Failure(
                f"{given.origin}: {'.'.join(given.path)} cannot be {given.value!r}: {problem}"
            ) from None
        except ValueError as error:
            raise Failure(f"{given.origin}: {error}") from None
    return Settings(**values)


def _not_bool(value: Any) -> Any:
    """pydantic would read true as 1."""
    return str(value).lower() if isinstance(value, bool) else value

"""The data file of weapons."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field, RootModel

from gameplay.datafiles import DataFile, DataModel, read_document
from gameplay.engine import api as ow

MAX_NAME_CHARS = 32
MAX_WEAPONS = 256
MAX_AMMO = 1_000_000
MAX_SPEED_M_S = 2000

_Degrees = Annotated[float, Field(ge=0, le=90)]
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_CHARS)]


class Weapon(DataModel):
    """A row of the file. One with no `magazine` takes no ammunition."""

    kind: Literal["melee", "hitscan", "projectile"]
    damage: Annotated[float, Field(ge=0, le=100_000)]
    rate_hz: Annotated[float, Field(gt=0, le=240)]
    range_m: Annotated[float, Field(gt=0, le=2000)]
    magazine: Annotated[int, Field(ge=0, le=10_000)] = 0
    reload_s: Annotated[float, Field(ge=0, le=600)] = 1
    max_ammo: Annotated[int, Field(ge=0, le=MAX_AMMO)] = 999
    pellets: Annotated[int, Field(ge=1, le=32)] = 1
    spread_deg: _Degrees = 0
    moving_deg: _Degrees = 0
    recoil_deg: _Degrees = 0
    heard_m: Annotated[float, Field(ge=0, le=2000)] = 0
    speed_m_s: Annotated[float, Field(ge=0, le=MAX_SPEED_M_S)] = 0
    gravity: Annotated[float, Field(ge=0, le=10)] = 0
    blast_m: Annotated[float, Field(ge=0, le=100)] = 0


def read_weapons(paths: Iterable[DataFile]) -> dict[str, Weapon]:
    """A later file's weapon replaces an earlier one of its name, and keeps its place."""
    weapons = {name: weapon for path in paths for name, weapon in _read_file(path).items()}
    if not 0 < len(weapons) <= MAX_WEAPONS:
        raise ow.DeclarationError(f"Combat takes 1 to {MAX_WEAPONS} weapons, not {len(weapons)}")
    return weapons


def _read_file(path: DataFile) -> dict[str, Weapon]:
    document = read_document(path, RootModel[dict[_Name, Weapon]])
    weapons = document.value.root
    if not 0 < len(weapons) <= MAX_WEAPONS:
        raise document.error((), f"it takes 1 to {MAX_WEAPONS} weapons, not {len(weapons)}")
    for name, weapon in weapons.items():
        if weapon.kind == "projectile" and not weapon.speed_m_s:
            raise document.error((name, "kind"), "a projectile needs a speed_m_s")
        for key in ("speed_m_s", "gravity", "blast_m") if weapon.kind != "projectile" else ():
            if getattr(weapon, key):
                raise document.error((name, key), f"only a projectile has {key}")
        if weapon.magazine > weapon.max_ammo:
            raise document.error((name, "magazine"), "the magazine holds more than max_ammo")
    return weapons

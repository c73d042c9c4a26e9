"""Every figure of spawning and of behaviour."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gameplay.datafiles import DataError, DataFile, DataModel, read_document
from gameplay.datafiles.models import validated
from gameplay.engine import api as ow
from gameplay.terrain.layers import GROUNDS
from replication.naming import unknown

MODES = ("survival", "creative", "harmless", "challenging", "cruel", "adventure")
HARD_MODES = ("challenging", "cruel", "adventure")
ENVIRONMENTS = ("living", "static")

Metres = Annotated[float, Field(ge=0, le=4096)]
Height = Annotated[float, Field(ge=-4096, le=4096)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Tries = Annotated[int, Field(ge=0, le=256)]
Weight = Annotated[float, Field(ge=0, le=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
Level = Annotated[int, Field(ge=-16, le=16)]

_RADII_M = {"activation_m": 48, "despawn_m": 60, "visit_m": 8}
_RING_M = {"periodic_from_m": 24, "periodic_to_m": 48}
_LEAST_GAP_M = 12


class Settings(DataModel):
    profile: Literal["blocks", "literal"] = "blocks"
    chunk_m: Annotated[int, Field(ge=4, le=128)] = 16
    clear_m: Metres = 0
    activation_m: Metres = 48
    despawn_m: Metres = 60
    visit_m: Metres = 8
    barren_grounds: tuple[str, ...] = ()
    barren_districts: tuple[str, ...] = ()

    activation_s: Seconds = 4
    despawn_s: Seconds = 2
    visit_s: Seconds = 5
    expiry_s: Seconds = 60
    kept_s: Seconds = 76_800
    fade_s: Seconds = 2
    births_per_tick: Annotated[int, Field(ge=1)] = 26

    share: Count = 26
    ceiling: Count = 1024
    local_cap: Count = 3
    local_m: Metres = 16
    night_share: Count = 6
    night_ceiling: Count = 256
    hard_night_share: Count = 12
    hard_night_ceiling: Count = 512
    night_local_cap: Count = 4
    night_local_m: Metres = 42

    new_chunk_attempts: Tries = 10
    night_attempts: Tries = 2
    night_s: Seconds = 4
    night_below: Share = 0.1
    chunk_tries: Tries = 5
    periodic_s: Seconds = 60
    winter_periodic_s: Seconds = 120
    periodic_attempts: Tries = 1
    periodic_tries: Tries = 10
    periodic_from_m: Metres = 24
    periodic_to_m: Metres = 48
    periodic_skip: Count = 52
    periodic_skip_m: Metres = 68
    surface_weight: Weight = 30
    cave_weight: Weight = 30
    water_weight: Weight = 40

    sea_level_m: Height = 64
    lowest_m: Height = 4
    highest_m: Height = 252
    headroom_m: Metres = 2
    surface_shade: Level = 3
    cave_shade: Level = 5

    crowd: Count = 8
    crowding: Share = 0.25
    weight_floor: Weight = 0
    group_tries: Annotated[int, Field(ge=1, le=256)] = 50
    group_m: Annotated[int, Field(ge=0, le=256)] = 8
    group_below_m: Metres = 4
    group_above_m: Metres = 8
    offset_from_m: Share = 0.4
    offset_to_m: Annotated[float, Field(ge=0, lt=1)] = 0.6
    lift_m: Metres = 1.1
    mild_temperature: Level = 8

    roam_m: Metres = 14
    herd_m: Metres = 5
    rest_s: Seconds = 6
    hunt_m: Metres = 22
    chase_s: Seconds = 12
    bite_s: Seconds = 1
    fed_s: Seconds = 300

    @model_validator(mode="before")
    @classmethod
    def _radii_by_profile(cls, given: Any) -> Any:
        """The defaults of the radii follow from `profile` and `clear_m`."""
        if not isinstance(given, dict):
            return given
        scale = 16 if given.get("profile") == "literal" else 1
        radii_m: dict[str, float] = {name: far_m * scale for name, far_m in _RADII_M.items()}
        radii_m |= _RING_M
        clear_m = given.get("clear_m", 0)
        if isinstance(clear_m, int | float) and 0 < clear_m <= 4096:
            radii_m = {n: far_m + clear_m * (n != "visit_m") for n, far_m in radii_m.items()}
        return radii_m | given

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        gap_m = max(_LEAST_GAP_M, math.ceil(self.chunk_m / math.sqrt(2)))
        if self.despawn_m < self.activation_m + gap_m:
            raise ValueError(
                f"despawn_m must be at least {gap_m} m above activation_m, or animals in a "
                "chunk's far corner would flicker"
            )
        for low, high in (
            ("periodic_from_m", "periodic_to_m"),
            ("offset_from_m", "offset_to_m"),
            ("lowest_m", "highest_m"),
            ("clear_m", "activation_m"),
        ):
            if getattr(self, low) > getattr(self, high):
                raise ValueError(f"{low} is above {high}")
        if not self.surface_weight + self.cave_weight + self.water_weight:
            raise ValueError("surface_weight, cave_weight and water_weight are all 0")
        for name in set(self.barren_grounds) - set(GROUNDS):
            raise ValueError(f"barren_grounds: {unknown('land', 'ground', name, GROUNDS)}")
        return self


def read_settings(path: DataFile | None, given: Mapping[str, Any]) -> Settings:
    """Those that are `given` win over the file's."""
    filed = {}
    if path is not None:
        in_file = read_document(path, Settings).value
        derived = Settings(profile=in_file.profile, clear_m=in_file.clear_m)
        filed = {
            n: v for n, v in in_file if v != getattr(derived, n) or n in ("profile", "clear_m")
        }
    for name in given.keys() - Settings.model_fields.keys():
        raise ow.DeclarationError(unknown("Wildlife", "setting", name, Settings.model_fields))
    try:
        return validated(Settings, {**filed, **given}, lambda _, cause: DataError("", None, cause))
    except DataError as error:
        raise ow.DeclarationError(f"Wildlife: {error.cause}") from None

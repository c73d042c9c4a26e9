"""What a source may say. docs/baking.md explains each key."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gameplay.datafiles import DataModel
from gameplay.terrain import roads

MAX_SIZE_M = 32_768
TOP_M = 256
MAX_KINDS = 1_000
MAX_IN_TILE = 10_000  # listed props or points, which leaves room for generated ones
MAX_ROAD_KM = 500
MAX_WINDING_LEGS = 500
MAX_TOWN_KM2 = 25
MOST = {
    "towns": 50, "districts": 200, "roads": 20_000,
    **dict.fromkeys(("hills", "bays", "climates", "forests", "airfields"), 200),
    **dict.fromkeys(("lakes", "caves", "landmarks", "piers"), 2_000),
    **dict.fromkeys(("buildings", "props", "points", "places"), 200_000),
}  # fmt: skip


def _twice(value: Any) -> Any:
    return (value, value) if isinstance(value, int | float) else value


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1, max_length=64)]
Kind = Annotated[Name, BeforeValidator(_lower)]
Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Height = Annotated[float, Field(ge=0, le=TOP_M)]
Level = Annotated[float, Field(ge=0, le=15)]
Side = Annotated[float, Field(ge=128, le=MAX_SIZE_M)]
TownSide = Annotated[float, Field(ge=150, le=5000)]
Position = tuple[float, float]
Style = Annotated[Literal["houses", "shops", "towers", "sheds", "park"], BeforeValidator(_lower)]
Roof = Annotated[Literal["flat", "pitched", "round"], BeforeValidator(_lower)]


class Located(DataModel):
    x: float
    y: float


class Spot(Located):
    radius_m: float = Field(ge=16, le=MAX_SIZE_M)


class Land(DataModel):
    heightmap: str | None = None
    black_m: Height = 0
    white_m: Height = TOP_M
    sea: list[Literal["north", "east", "south", "west"]] = Field(default=[])
    sea_m: float = Field(default=300, ge=0, le=MAX_SIZE_M)
    hills_m: Height = 30
    temperature: Annotated[tuple[Level, Level], BeforeValidator(_twice)] = (9, 7)
    humidity: Annotated[tuple[Level, Level], BeforeValidator(_twice)] = (8, 8)
    forest: float = Field(default=0.3, ge=0, le=1)


class Hill(Spot):
    height_m: Height


class Climate(Spot):
    temperature: Level | None = None
    humidity: Level | None = None


class Forest(Spot):
    density: float = Field(default=1, ge=0, le=1)


class Lake(Located):
    radius_m: float = Field(ge=16, le=2000)
    depth_m: float = Field(default=6, ge=1, le=60)


class Cave(Located):
    length_m: float = Field(default=150, ge=40, le=1000)
    heading_deg: float | None = None
    name: Name | None = None


class District(DataModel):
    name: Kind
    box: tuple[float, float, float, float] | None = None
    outline: list[Position] = Field(default=[], max_length=1000)
    style: Style = "houses"

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if (self.box is None) == (not self.outline) or 0 < len(self.outline) < 3:
            raise ValueError("give either a box, or an outline of three points or more")
        if self.box and not (self.box[0] < self.box[2] and self.box[1] < self.box[3]):
            raise ValueError("a box is [left, bottom, right, top], with its low corner first")
        return self

    @property
    def corners(self) -> tuple[Position, ...]:
        if self.box is None:
            return tuple(self.outline)
        left, bottom, right, top = self.box
        return (left, bottom), (right, bottom), (right, top), (left, top)


class Town(Located):
    size_m: Annotated[tuple[TownSide, TownSide], BeforeValidator(_twice)]
    block_m: float = Field(default=90, ge=70, le=200)
    district: Kind = "homes"


class Landmark(Located):
    name: Name
    style: Annotated[Literal["hall", "square"], BeforeValidator(_lower)] = "hall"
    color: Colour = "#b9a98c"


class Pier(Located):
    heading_deg: float
    length_m: float = Field(default=80, ge=20, le=500)
    name: Name | None = None


class Airfield(Located):
    heading_deg: float = 0
    length_m: float = Field(default=600, ge=300, le=3000)
    name: Name | None = None


class Paving(DataModel):
    width_m: float = Field(default=8, ge=3, le=40)
    lanes: int = 1
    speed_m_s: float = Field(default=14, ge=1, le=60)
    one_way: bool = False
    pavement_m: float = Field(default=0, ge=0, le=10)
    winding: bool = False

    def along(self, points: Any) -> roads.Road:
        keys = {"width_m", "lanes", "speed_m_s", "one_way"}
        return roads.Road(points, **self.model_dump(include=keys))

    @model_validator(mode="after")
    def _has_room_for_its_lanes(self) -> Self:
        self.along([(0, 0), (1, 0)])
        return self


class Road(Paving):
    points: list[Position] = Field(min_length=2, max_length=10_000)
    name: Name | None = None

    @model_validator(mode="after")
    def _goes_somewhere(self) -> Self:
        (x, y), *rest = self.points
        if all(abs(x - to_x) + abs(y - to_y) < 2 for to_x, to_y in rest):
            raise ValueError("a road's points must not all be at one place")
        return self


class Building(Located):
    length_m: float = Field(ge=2, le=500)
    width_m: float = Field(ge=2, le=500)
    height_m: float = Field(default=6, ge=0.5, le=63)
    heading_deg: float = 0
    roof: Roof = "flat"
    color: Colour = "#9aa0a6"


class Prop(Located):
    kind: Kind
    heading_deg: float = 0


class Point(Prop):
    cluster: Name | None = None


class Place(Located):
    name: Name


class Tables(DataModel):
    roads: str | None = None
    districts: str | None = None
    buildings: str | None = None
    props: str | None = None
    points: str | None = None
    places: str | None = None
    lakes: str | None = None
    caves: str | None = None


class Source(DataModel):
    seed: int = Field(ge=0, lt=1 << 63)
    size_m: Annotated[tuple[Side, Side], BeforeValidator(_twice)]
    sea_level_m: float = Field(default=64, ge=0, le=200)
    land: Land = Land()
    tables: Tables = Tables()
    hills: list[Hill] = Field(default=[])
    bays: list[Spot] = Field(default=[])
    climates: list[Climate] = Field(default=[])
    forests: list[Forest] = Field(default=[])
    lakes: list[Lake] = Field(default=[])
    caves: list[Cave] = Field(default=[])
    districts: list[District] = Field(default=[])
    towns: list[Town] = Field(default=[])
    landmarks: list[Landmark] = Field(default=[])
    piers: list[Pier] = Field(default=[])
    airfields: list[Airfield] = Field(default=[])
    roads: list[Road] = Field(default=[])
    buildings: list[Building] = Field(default=[])
    props: list[Prop] = Field(default=[])
    points: list[Point] = Field(default=[])
    places: list[Place] = Field(default=[])

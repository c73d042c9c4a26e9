"""A source with the tables and the heightmap that it names, checked as a whole."""

import hashlib
import itertools
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError

from gameplay.datafiles import DataError, Document, Table, read_document, read_table
from gameplay.terrain.layers import TILE_M
from overworld.baking import source as models
from overworld.baking.heightmaps import read_heightmap
from overworld.baking.source import Source
from replication.jit import Array

BUILT_IN = {"town": Path(__file__).resolve().parent.parent / "games" / "town" / "land.toml"}

_Blame: TypeAlias = Callable[[str], DataError]
_Listed: TypeAlias = list[tuple[Any, _Blame]]


class _RoadRow(models.Paving, models.Place):
    pass


class _DistrictRow(models.Located):
    name: models.Kind
    style: models.Style = "houses"


_ROWS: dict[str, type[Any]] = {
    "roads": _RoadRow, "districts": _DistrictRow, "buildings": models.Building,
    "props": models.Prop, "points": models.Point, "places": models.Place, "lakes": models.Lake,
    "caves": models.Cave,
}  # fmt: skip
_LINES: dict[str, tuple[type[Any], str]] = {
    "roads": (models.Road, "points"),
    "districts": (models.District, "outline"),
}
# These may reach in from beyond the edge.
_ANYWHERE = {"hills", "bays", "climates", "forests", "districts"}
_NAMES_A_PLACE = ("landmarks", "piers", "airfields", "caves", "places")


@dataclass(frozen=True)
class Inputs:
    path: Path
    source: Source  # with the rows of its tables in its lists
    heightmap: Array | None

    @property
    def name(self) -> str:
        return next(
            (name for name in BUILT_IN if BUILT_IN[name] == self.path.resolve()), self.path.stem
        )

    def digest(self) -> str:
        """It follows what the files mean, and not how they are written or named."""
        text = self.source.model_dump_json(exclude={"tables": True, "land": {"heightmap"}})
        digest = hashlib.sha256(text.encode())
        if self.heightmap is not None:
            digest.update(repr(self.heightmap.shape).encode())
            digest.update(self.heightmap.data)
        return digest.hexdigest()


def locate(source: str | os.PathLike[str]) -> Path:
    built_in = BUILT_IN.get(source.lower()) if isinstance(source, str) else None
    return built_in or Path(source).expanduser()


def read_inputs(path: Path) -> Inputs:
    """Raises DataError."""
    if not path.suffix:
        names = ", ".join(BUILT_IN)
        raise DataError(path, None, f"a source is a .toml file, or the name of a built-in: {names}")
    document = read_document(path, Source)
    source = document.value
    lists = {sort: _listed(document, sort) for sort, value in source if isinstance(value, list)}
    _check_positions(source, lists)
    _check_names(lists)
    _check_amounts(lists)
    heightmap, land = None, source.land
    if land.heightmap is not None:
        for key in sorted(land.model_fields_set & {"sea", "sea_m", "hills_m"}):
            raise document.error(("land", key), "it shapes generated land, not a heightmap")
        if source.bays:
            raise document.error(("bays",), "they shape generated land, not a heightmap")
        if land.white_m <= land.black_m:
            raise document.error(("land", "white_m"), "it must be above black_m")
        heightmap = read_heightmap(_named_file(document, "land", "heightmap"), land)
    merged = {sort: [item for item, _ in listed] for sort, listed in lists.items()}
    return Inputs(path, source.model_copy(update=merged), heightmap)


def _named_file(document: Document[Source], section: str, key: str) -> Path:
    name: str = getattr(getattr(document.value, section), key)
    path = document.path.parent / name.replace("\\", "/")
    if not path.is_file():
        raise document.error((section, key), f"there is no file {path}")
    return path


def _blame(file: Document[Source] | Table[Any], where: Any) -> _Blame:
    return lambda cause: file.error(where, cause)


def _listed(document: Document[Source], sort: str) -> _Listed:
    inline = getattr(document.value, sort)
    listed = [(item, _blame(document, (sort, n))) for n, item in enumerate(inline)]
    if getattr(document.value.tables, sort, None) is not None:
        table = read_table(_named_file(document, "tables", sort), _ROWS[sort])
        rows = [(row, _blame(table, n)) for n, row in enumerate(table.rows)]
        listed += _joined(sort, rows) if sort in _LINES else rows
    if len(listed) > (most := models.MOST[sort]):
        raise listed[most][1](f"a land has at most {most:,} {sort}")
    return listed


def _joined(sort: str, rows: _Listed) -> Iterator[tuple[Any, _Blame]]:
    """Rows that follow one another under one name are the points of one line."""
    model, key = _LINES[sort]
    for _, run in itertools.groupby(rows, lambda pair: pair[0].name.casefold()):
        group = list(run)
        first, blame = group[0]
        if len(group) == 1:
            raise blame(f"{first.name!r} has one row, and needs a row for each of its points")
        settings = first.model_dump(exclude={"x", "y"})
        for row, blame_row in group:
            for name in sorted(row.model_fields_set - {"name", "x", "y"}):
                if getattr(row, name) != settings[name]:
                    raise blame_row(f"{name} differs from the first row of {first.name!r}")
        try:
            yield model(**settings, **{key: [(row.x, row.y) for row, _ in group]}), blame
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise blame(f"the rows of {first.name!r} make no line: {cause}") from None


def _check_positions(source: Source, lists: dict[str, _Listed]) -> None:
    width_m, depth_m = source.size_m
    for sort, listed in lists.items():
        for item, blame in () if sort in _ANYWHERE else listed:
            is_road = sort == "roads"  # which may run right to the edge
            for x, y in item.points if is_road else [(item.x, item.y)]:
                is_at_edge = x == width_m or y == depth_m
                if not (0 <= x <= width_m and 0 <= y <= depth_m) or (is_at_edge and not is_road):
                    raise blame(
                        f"({x:g}, {y:g}) is outside the land, which runs from (0, 0) to just "
                        f"under ({width_m:g}, {depth_m:g})"
                    )


def _check_names(lists: dict[str, _Listed]) -> None:
    taken = set()
    for sort in _NAMES_A_PLACE:
        for item, blame in lists[sort]:
            if item.name is not None and item.name in taken:
                raise blame(f"there is already a place named {item.name!r}")
            taken.add(item.name)


def _check_amounts(lists: dict[str, _Listed]) -> None:
    road_km = legs = town_km2 = 0.0
    for road, blame in lists["roads"]:
        road_km += sum(itertools.starmap(math.dist, itertools.pairwise(road.points))) / 1000
        legs += road.winding * (len(road.points) - 1)
        if road_km > models.MAX_ROAD_KM:
            raise blame(f"a source lists at most {models.MAX_ROAD_KM} km of road")
        if legs > models.MAX_WINDING_LEGS:
            raise blame(f"winding roads have at most {models.MAX_WINDING_LEGS} legs in all")
    for town, blame in lists["towns"]:
        if (town_km2 := town_km2 + math.prod(town.size_m) / 1e6) > models.MAX_TOWN_KM2:
            raise blame(f"towns cover at most {models.MAX_TOWN_KM2} square kilometres in all")
    for sort in ("props", "points"):
        kinds, by_tile = set(), Counter[tuple[float, float]]()
        for item, blame in lists[sort]:
            kinds.add(item.kind)
            by_tile[tile := (item.x // TILE_M, item.y // TILE_M)] += 1
            if by_tile[tile] > models.MAX_IN_TILE:
                raise blame(f"a tile of {TILE_M} m takes at most {models.MAX_IN_TILE:,} {sort}")
            if len(kinds) > models.MAX_KINDS:
                raise blame(f"a land has at most {models.MAX_KINDS:,} kinds of {sort}")

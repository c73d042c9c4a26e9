"""One bake, from checked inputs to a finished folder."""

import io
from collections import Counter
from dataclasses import dataclass

import numpy as np
from PIL import Image

from gameplay.terrain.atlas import Manifest, hash_of, tiles_across
from gameplay.terrain.layers import THINGS
from gameplay.terrain.roads import Road, RoadGraph
from gameplay.terrain.tiles import TerrainError, Tile, decode_tile, encode_tile
from overworld.baking.features import Fault
from overworld.baking.folder import Folder
from overworld.baking.overview import Overview, png
from overworld.baking.painting.canvas import Canvas
from overworld.baking.painting.drawing import draw_map
from overworld.baking.painting.earth import shape_earth
from overworld.baking.painting.layering import make_tile
from overworld.baking.planning.plan import make_plan
from overworld.baking.progress import Progress
from overworld.baking.reading import Inputs
from overworld.baking.recipes import Recipe, cut_up
from overworld.baking.survey import Survey
from overworld.baking.version import BAKER_VERSION


@dataclass(frozen=True)
class Report:
    hash: str
    tiles: int
    rebuilt: int
    props: int
    points: int
    lamps: int
    lane_km: float
    faults: list[Fault]


def bake(inputs: Inputs, folder: Folder, progress: Progress) -> Report:
    source = inputs.source
    progress.say("planning the land")
    plan = make_plan(source, inputs.heightmap, lambda roads: _road_graph(roads, folder))
    survey, overview = Survey(plan.kinds["points"], plan.places), Overview(source.size_m)
    columns, rows = tiles_across(source.size_m)
    names: list[list[str]] = []
    counts: Counter[str] = Counter()
    for recipe in cut_up(plan):
        digest = recipe.digest()
        if blobs := folder.recall(digest):
            tile = decode_tile(blobs[0])
            picture: Image.Image = Image.open(io.BytesIO(blobs[1]))
        else:
            tile, picture, blobs = _paint(recipe)
            counts["rebuilt"] += 1
        names.append(folder.keep(blobs, digest))
        survey.add(recipe.key, tile)
        overview.add(recipe.key, tile, picture)
        counts.update({sort: len(tile[sort]) for sort in THINGS})
        progress.count(len(names), columns * rows)
    faults = plan.faults + survey.faults()
    manifest = Manifest(
        size_m=source.size_m,
        sea_level_m=float(source.sea_level_m),
        districts=plan.districts,
        prop_kinds=plan.kinds["props"],
        point_kinds=plan.kinds["points"],
        places=plan.places,
        tiles=[tile for tile, _ in names],
        maps=[picture for _, picture in names],
        overview=folder.keep([overview.plain()])[0],
        roads=folder.keep([plan.roads.to_bytes()])[0] if plan.roads.lanes else "",
    )
    folder.commit(manifest, overview.preview(plan.places, faults))
    lane_m = float(plan.roads._links.table["length_m"][: plan.roads.lanes].sum())
    return Report(
        hash_of(manifest.to_bytes()),
        len(names),
        **{name: counts[name] for name in ("rebuilt", "props", "points", "lamps")},
        lane_km=round(lane_m / 1000, 1),
        faults=faults,
    )


def _paint(recipe: Recipe) -> tuple[Tile, Image.Image, list[bytes]]:
    canvas = Canvas(recipe)
    earth = shape_earth(canvas)
    tile, picture = make_tile(canvas, earth), draw_map(canvas, earth)
    try:
        return tile, picture, [encode_tile(tile), png(picture)]
    except TerrainError as error:
        raise TerrainError(f"at ({canvas.left}, {canvas.bottom}), {error}") from None


def _road_graph(roads: list[Road], folder: Folder) -> RoadGraph:
    if not roads:
        return RoadGraph()
    about = [(len(it.points), it.width_m, it.lanes, it.speed_m_s, it.one_way) for it in roads]
    points = np.concatenate([road.points for road in roads])
    digest = hash_of(repr((BAKER_VERSION, about)).encode() + points.tobytes())
    blobs = folder.recall(digest) or [RoadGraph.from_roads(roads).to_bytes()]
    folder.keep(blobs, digest)
    return RoadGraph.from_bytes(blobs[0])

"""`overworld bake`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from overworld.cli.parameters import AsJson
from overworld.failure import FAILED, Failure

_FAULTS_SHOWN = 50


def bake(
    source: Annotated[str, Argument(metavar="SOURCE", help="A TOML file, or `town`.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or an earlier bake.")],
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if there are faults.")] = False,
    as_json: AsJson = False,
) -> None:
    """Turn a description of land into the tiles that the Terrain kit streams."""
    from gameplay.datafiles import DataError
    from gameplay.terrain.tiles import TerrainError
    from overworld.baking import baker
    from overworld.baking.folder import PREVIEW_FILE, holding
    from overworld.baking.progress import Progress
    from overworld.baking.reading import locate, read_inputs

    try:
        inputs = read_inputs(locate(source))
        progress = Progress(inputs.name)
        with holding(out, progress.waiting, None) as folder:
            report = baker.bake(inputs, folder, progress)
    except (DataError, TerrainError) as error:
        raise Failure(str(error)) from None
    faults, preview = report.faults, str(out / PREVIEW_FILE)
    if as_json:
        listed = [fault._asdict() for fault in faults]
        print(json.dumps(vars(report) | {"faults": listed, "preview": preview}))
    else:
        print(f"Baked {out}: rebuilt {report.rebuilt:,} of {report.tiles:,} tiles.")
        print(
            f"  {report.props:,} props, {report.points:,} points, {report.lamps:,} lamps, "
            f"{report.lane_km:,} km of lanes\n  hash {report.hash}\n  preview {preview}"
        )
        print(f"Faults, ringed in the preview: {len(faults):,}" if faults else "No faults.")
        for fault in faults[:_FAULTS_SHOWN]:
            print(f"  - {fault}")
        if len(faults) > _FAULTS_SHOWN:
            print("  --json lists them all.")
    raise typer.Exit(FAILED if strict and faults else 0)

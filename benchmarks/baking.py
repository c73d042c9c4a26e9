"""What a bake costs, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.results import Result

_MOST_S = 60
_MOST_MB = 600
_WIDE = """
seed = 1
size_m = 16384
hills = [{ x = 9000, y = 11000, radius_m = 3000, height_m = 150 }]
towns = [{ x = 8000, y = 2200, size_m = 1000 }]
roads = [{ points = [[8000, 2700], [3000, 14000]], winding = true }]
land = { sea = ["south"], sea_m = 1200 }
"""


def _bake(source: str, out: Path) -> tuple[dict[str, Any], float, float]:
    """Its figures, its CPU seconds, and its peak memory in MB."""
    command = [sys.executable, "-m", "overworld", "bake", source, "--out", str(out), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, _, used = os.wait4(process.pid, 0)
    peak_mb = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return json.loads(printed), used.ru_utime + used.ru_stime, peak_mb


def baking(_seconds: float) -> Iterator[Result]:
    """Bake town, bake it again, and bake 16 x 16 km."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        figures, cpu_s, peak_mb = _bake("town", folder / "town")
        measured = f"{cpu_s:.0f} CPU-s, {peak_mb:.0f} MB, {figures['props']:,} props"
        yield Result("baking `town`", measured, f"under {_MOST_S} s", cpu_s < _MOST_S)
        figures, cpu_s, _ = _bake("town", folder / "town")
        yield Result("the same again", f"{cpu_s:.0f} CPU-s, {figures['rebuilt']} tiles rebuilt")
        (folder / "wide.toml").write_text(_WIDE)
        figures, cpu_s, peak_mb = _bake(str(folder / "wide.toml"), folder / "wide")
        measured = f"{cpu_s:.0f} CPU-s, {peak_mb:.0f} MB, {figures['tiles']:,} tiles"
        yield Result("baking 16 × 16 km", measured, f"under {_MOST_MB} MB", peak_mb < _MOST_MB)

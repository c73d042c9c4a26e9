"""A recording as an .npz file of columns, written with little in memory at a time."""

import io
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from numpy.lib import format as npy

from overworld.replays.pictures import Picture
from overworld.replays.replay import Replay, columns_of
from replication.synctree.layout import TypeLayout


def write_npz(
    replay: Replay,
    layouts: list[TypeLayout],
    samples: Iterable[tuple[int, Picture]],
    out: io.FileIO,
) -> int:
    """Each array is named `Type/column`. Returns the number of rows."""
    # A zip is written one member after another, so the columns wait in a file beside it.
    pieces: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    dtypes: dict[str, Any] = {}
    lengths: Counter[str] = Counter()
    rows = 0
    with tempfile.TemporaryFile(dir=Path(str(out.name)).absolute().parent) as waiting:
        for tick, picture in samples:
            for layout in layouts:
                sheet = picture[layout.index]
                rows += len(sheet.ids)
                columns = columns_of(layout, tick, sheet, is_private=replay.is_private)
                for name, column in columns.items():
                    key = f"{_plain(layout.name).replace('.', '%2E')}/{_plain(name)}"
                    dtypes[key] = column.dtype
                    if len(column):
                        lengths[key] += len(column)
                        pieces[key].append((waiting.tell(), waiting.write(column.tobytes())))
        with (
            io.BufferedWriter(out) as buffered,
            zipfile.ZipFile(buffered, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for key, dtype in dtypes.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    shape = {"descr": dtype.str, "fortran_order": False, "shape": (lengths[key],)}
                    npy.write_array_header_1_0(member, shape)
                    for offset, size in pieces[key]:
                        waiting.seek(offset)
                        member.write(waiting.read(size))
    return rows


def _plain(name: str) -> str:
    """A name comes from the file, and must not lead out of the folder that this is unzipped in."""
    return "".join(char if char.isalnum() else quote(char, safe="$") for char in name)

from pathlib import Path

import numpy as np
import pytest
from baked_land import LEVEL
from PIL import Image

SMALL = LEVEL.replace("256", "128")
OWN = "seed = 1\nsize_m = 128\n[land]\nheightmap = '{}'\n"


def refusal(done):
    assert (done.status, done.out, Path("out").exists()) == (2, "", False)
    return done.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sea_levle_m = 3", "sea_level_m"),
        ("lakes = [{ x = 50, y = 50, radius_m = -4 }]", "radius_m"),
        ("lakes = [{ x = nan, y = 50, radius_m = 40 }]", "finite"),
        ("places = [{ name = 'a', x = 128, y = 5 }]", "(128, 5) is outside the land"),
        ("roads = [{ points = [[5, 5], [-1, 90]] }]", "(-1, 90) is outside the land"),
        ("roads = [{ points = [[5, 5], [5, 5]] }]", "at one place"),
        ("roads = [{ points = [[5, 5], [90, 5]], lanes = 3 }]", "each lane 2.5 m"),
        ("districts = [{ name = 'a', box = [9, 9, 1, 1] }]", "low corner first"),
        ("districts = [{ name = 'a' }]", "either a box"),
        (
            "places = [{ name = 'a', x = 1, y = 5 }, { name = 'a', x = 2, y = 5 }]",
            "already a place",
        ),
        ("tables = { props = 'none.csv' }", "there is no file none.csv"),
        ("hills = [" + "{ x = 1, y = 1, radius_m = 20, height_m = 1 }," * 201 + "]", "at most 200"),
        ("towns = [" + "{ x = 1, y = 1, size_m = 4000 }," * 2 + "]", "at most 25 square"),
        ("props = [", "not valid TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_source_is_refused_with_file_line_and_cause(bake, line, cause):
    said = refusal(bake(SMALL + line))
    assert "land.toml, line 4: " in said
    assert cause in said


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("h.npy", lambda p: np.save(p, [[1, 2], [3, np.nan]]), "row 1, column 1 is nan"),
        ("h.npy", lambda p: np.save(p, [[1, 900], [3, 4]]), "metres from 0 to 256"),
        ("h.npy", lambda p: np.save(p, np.zeros((4, 4, 3))), "two sides"),
        ("h.npy", lambda p: np.save(p, np.array([[{}]])), "cannot be read"),
        ("h.npy", lambda p: p.write_bytes(b""), "cannot be read"),
        ("h.png", lambda p: p.write_bytes(b"JFIF"), "cannot be read as a PNG"),
        ("h.png", lambda p: Image.new("RGB", (4, 4), "red").save(p), "in colour"),
        ("h.png", lambda p: Image.new("L", (9000, 2)).save(p), "2 to 8,193"),
        ("h.tif", lambda p: p.write_bytes(b""), "ends in .png or .npy"),
    ],
)
def test_a_wrong_heightmap_is_named(bake, name, write, cause):
    write(Path(name))
    said = refusal(bake(OWN.format(name)))
    assert f"{name}: " in said
    assert cause in said


def test_tables_as_spreadsheets_save_them_bake_like_inline_lists(bake):
    inline = bake(
        SMALL + "props = [{ kind = 'bin', x = 10.5, y = 90 }]\n"
        "roads = [{ name = 'a', points = [[20, 30], [110, 30]], width_m = 7.5 }]\n"
        "districts = [{ name = 'farm', outline = [[0, 0], [90, 0], [0, 90]] }]"
    )
    Path("p.csv").write_bytes(b"\xef\xbb\xbfMy props\r\n\r\nKind;X;Y\r\nBIN;10,5;90\r\n;;\r\n")
    Path("r.csv").write_text("name,x,y,width_m\na,20,30,7.5\n\nA,110,30,\n")
    Path("d.csv").write_text("name,x,y\nFarm,0,0\nfarm,90,0\nFARM,0,90\n")
    tables = "tables = { props = 'p.csv', roads = 'r.csv', districts = 'd.csv' }"
    assert bake(SMALL + tables, out="other").hash == inline.hash


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,20,30,\na,90,30,\nb,5,5,", "line 4: 'b' has one row"),
        ("a,20,30,\na,20,30,", "line 2: the rows of 'a' make no line"),
        ("a,20,30,7\na,90,30,9", "line 3: width_m differs"),
        ("a,20,30,\na,900,30,", "(900, 30) is outside the land"),
    ],
)
def test_a_wrong_row_is_named(bake, rows, cause):
    Path("r.csv").write_text("name,x,y,width_m\n" + rows)
    said = refusal(bake(SMALL + "tables = { roads = 'r.csv' }"))
    assert "r.csv, line " in said
    assert cause in said

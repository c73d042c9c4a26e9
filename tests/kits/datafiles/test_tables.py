from typing import Literal

import pytest

import overworld as ow
from gameplay.datafiles import DataModel, read_table


class Beast(DataModel):
    name: str
    mass_kg: float
    legs: int = 4
    ground: tuple[Literal["grass", "cave_rock"], ...] = ()
    notes: str = ""


CLEAN = """name,mass_kg,legs,ground,notes
wolf,40.5,,grass|cave_rock,"grey
# and lean"
bison,1200,4,grass,
wren,0.012,2,,é
"""
BEASTS = [
    Beast(name="wolf", mass_kg=40.5, ground=("grass", "cave_rock"), notes="grey\n# and lean"),
    Beast(name="bison", mass_kg=1200, ground=("grass",)),
    Beast(name="wren", mass_kg=0.012, legs=2, notes="é"),
]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": GERMAN,
    "sep": "sep=;\n" + GERMAN,
    "title": 'Beasts, 2nd draft\n,,,\n# a comment,"\n' + CLEAN + "\n,,,,\n#elk,300\n",
    "case": CLEAN.replace("mass_kg", "Mass kg").replace("cave_rock", " Cave Rock"),
    "padding": CLEAN.replace(",", " , "),
    "empty columns": CLEAN.replace("notes", "notes,,").replace("é", "é,,"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "spaced thousands": GERMAN.replace("1200", "1\xa0200,0"),
    "totals": CLEAN.replace("wren", "Subtotal,1240.5\nwren") + ",\nTOTAL:,1240.512,6,,\n",
    "two headers": CLEAN.replace("bison", "name,mass_kg,legs,ground,notes\nbison"),
}


def read(tmp_path, content):
    path = tmp_path / "beasts.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, Beast, key="name")


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    assert read(tmp_path, SAVED[way]).rows == BEASTS


def test_a_fault_found_later_has_its_line(tmp_path):
    assert str(read(tmp_path, CLEAN).error(1, "too big")).endswith("beasts.csv, line 4: too big")


FAULTS = [
    (CLEAN.replace("legs", "leggs"), "line 1: .* Did you mean 'legs'"),
    (CLEAN.replace("legs", "Name"), "line 1: the column 'name' is there twice"),
    ("name,legs\nwolf,4", "line 1: the table needs the column 'mass_kg'"),
    (CLEAN.replace("1200", ""), "line 4: the row needs a value for 'mass_kg'"),
    (CLEAN.replace("1200", "heavy"), "line 4: mass_kg cannot be 'heavy'"),
    (CLEAN.replace("1200", "inf"), "line 4: .* finite"),
    (CLEAN.replace("4,grass", "4,gras"), "line 4: .* 'grass' or 'cave_rock'"),
    (CLEAN.replace("wren", "wolf"), r"line 5: name 'wolf' is there twice \(first on line 2"),
    (CLEAN.replace("é", "small, brown"), "line 5: 'brown' is in a column with no name"),
    (CLEAN.replace("é", '"small'), "line 5: a quotation mark"),
    ("elk,300,4\n" + CLEAN, "line 1: this row is above the header"),
    ("name;mass_kg\nelk;1,234", "line 2: .* may mean 1234 or 1.234"),
    ("name;mass_kg\nelk;1.234", "line 2: .* may mean"),
    (GERMAN.replace("1200", "1.200"), "line 4: .* may mean"),
    ("wolf,40", "no header row"),
    (CLEAN.encode("utf-16-le"), "not UTF-8"),
    (b"PK\x03\x04", "workbook"),
    ("name,mass_kg\n" + "," * 500_000, "over 500,000 cells"),
]


@pytest.mark.parametrize(("content", "expected"), FAULTS, ids=range(len(FAULTS)))
def test_a_bad_table_is_refused_with_its_line_and_cause(tmp_path, content, expected):
    with pytest.raises(ow.DataError, match=expected):
        read(tmp_path, content)

"""What people write by hand: formulas and data files."""

import math
import tempfile
from pathlib import Path
from typing import Literal

import numpy as np
from fuzzing.mutating import text_changer
from fuzzing.target import Target, refused

from gameplay.datafiles import DataError, DataModel, read_document, read_table
from gameplay.minds.authoring.formulas import MAX_VALUE, parse_effects, parse_formula

_SIGNS = [*"()[]{},.:;=+-*/<>!&|#'\"\\\n\t", "0", "-0.0", "1e6", "1e-7", "1e999", "9" * 5000, "é"]


class Formulas(Target):
    """One that is taken must give a finite number, and the same for one mind as for a column."""

    watched = ("gameplay.minds.authoring.formulas",)
    _WORDS = " and , or , not , if , else ,abs,min,max,clamp,a,b,True,None,**,//,==,<=,+=,1j,lambda"
    change_part = staticmethod(text_changer(_SIGNS + _WORDS.split(",") * 2))
    seeds = (
        [b"a * 2 - b / 0.5 >= 3"],
        [b"not a and 0 < b <= 1 or a != b"],
        [b"clamp(-a, min(b, 1), 2) if abs(b) else max(a, 1)"],
        [b"a += b / a; b = 1"],
    )

    def run(self, case):
        text = case[0].decode(errors="surrogateescape")
        try:
            formulas = (
                [e.amount for e in parse_effects(text)] if ";" in text else [parse_formula(text)]
            )
        except ValueError as error:
            return refused(error)
        for formula in formulas:
            keys = {name: at % 2 for at, name in enumerate(formula.names)}
            one = formula.number(keys)([MAX_VALUE, 1e-6])
            many = formula.number(keys, columns=True)(np.array([[MAX_VALUE], [1e-6]]))
            assert math.isfinite(one)
            assert np.all(many == one)
        return True


class Beast(DataModel):
    name: str
    mass_kg: float = 1
    legs: int = 4
    ground: tuple[Literal["grass", "rock"], ...] = ()
    is_tame: bool = False


class Herd(DataModel):
    beasts: tuple[Beast, ...] = ()
    pens: dict[str, list[Beast]] | None = None


_TOML = """[[beasts]] # one
name = '''a
b'''
ground = ["rock"]
[pens]
"a.b" = [{ name = "elk", legs = 2 }]
"""
_YAML = """beasts:
  - &wolf {name: wolf, mass_kg: 4.5}
pens:
  a: [*wolf, {<<: *wolf, is_tame: true}]
"""
_CSV = 'sep=;\nName;mass_kg;legs;ground;is_tame\nwolf;"1 200,5";;grass|rock;yes\n# x\nelk;3;2\n'


class DataFiles(Target):
    """The kind of file goes by the first part."""

    watched = tuple(f"gameplay.datafiles.{name}" for name in ("cells", "tables", "models"))
    watched += ("gameplay.datafiles.toml_files", "gameplay.datafiles.yaml_files")
    _WORDS = (
        "nan,~,- ,? ,!!set ,!!binary ,!!int ,*wolf,&wolf ,<<,---,'''," + '""",2020-13-01,\ufeff'
    )
    change_part = staticmethod(text_changer(_SIGNS + _WORDS.split(",")))
    seeds = ([b"t" + _TOML.encode()], [b"y" + _YAML.encode()], [b"c" + _CSV.encode()])

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp())

    def run(self, case):
        suffix = {b"t": "toml", b"y": "yaml"}.get(case[0][:1], "csv")
        (path := self._folder / f"herd.{suffix}").write_bytes(case[0][1:])
        try:
            read_table(path, Beast, key="name") if suffix == "csv" else read_document(path, Herd)
        except DataError as error:
            return refused(error)
        finally:
            path.unlink()
        return True

from typing import Literal

import pydantic
import pytest

import overworld as ow
from gameplay.datafiles import DataModel, read_document


class Sight(pydantic.BaseModel):
    zoom: float = 1


class Weapon(DataModel):
    name: str
    ammo: str = "none"
    range_m: pydantic.PositiveFloat = 10
    kind: Literal["gun", "club"] = "gun"
    sight: Sight | str | None = None


class Armoury(DataModel):
    weapons: tuple[Weapon, ...] = ()
    racks: dict[str, list[Weapon]] | None = None


TOML = '''# ammo = "a comment"
[[weapons]]
name = """a pistol
[[weapons]]
ammo = 1"""
ammo = "9mm"

[[weapons]]
name = "no"
range_m = 2.5
[weapons.sight]
zoom = 4

[racks]
"top.left" = [
  { name = "club]" },  # }
  { name = 'bat', kind = "club" },
]
'''
YAML = """# ammo: a comment
weapons:
  - name: "a pistol\\n[[weapons]]\\nammo = 1"
    ammo: 9mm
  - name: no
    range_m: 2.5
    sight:
      zoom: 4
racks:
  top.left:
    - &club {name: "club]"}
    - {<<: *club, name: bat, kind: club}
"""


def read(tmp_path, suffix, content):
    path = tmp_path / f"arms.{suffix}"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_document(path, Armoury)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_toml_and_yaml_say_the_same_however_they_are_saved(tmp_path, encoding):
    toml = read(tmp_path, "toml", TOML.replace("\n", "\r\n").encode(encoding)).value
    assert toml == read(tmp_path, "YML", YAML.replace("\n", "\r\n").encode(encoding)).value
    assert (toml.weapons[1].name, toml.weapons[1].sight.zoom) == ("no", 4)


@pytest.mark.parametrize(
    ("keys", "toml_line", "yaml_line"),
    [
        (("weapons", 0, "ammo"), 6, 4),
        (("weapons", 1, "ammo"), 8, 5),
        (("weapons", 1, "sight", "zoom"), 12, 8),
        (("racks", "top.left", 1, "kind"), 17, 12),
    ],
)
def test_a_fault_found_later_has_its_line(tmp_path, keys, toml_line, yaml_line):
    assert read(tmp_path, "toml", TOML).error(keys, "bad").line == toml_line
    error = read(tmp_path, "yaml", YAML).unknown(keys, "ammo", "9m", ["9mm"])
    assert f"arms.yaml, line {yaml_line}: " in str(error)
    assert "Did you mean '9mm'?" in error.cause


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))
FAULTS = [
    ("toml", TOML.replace("zoom", "zom"), r"line 12: weapons\[1\].sight has no key 'zom'. Did"),
    ("toml", TOML.replace("zoom", "weapons"), r"line 12: .* top level, .* the first \[section\]"),
    ("toml", TOML.replace('name = "no"', 'nme = "no"'), "line 9: .* Did you mean 'name'"),
    ("toml", TOML.replace('name = "no"', ""), r"line 8: weapons\[1\] needs a value for 'name'"),
    ("toml", TOML.replace("2.5", "-1"), r"line 10: weapons\[1\].range_m cannot be -1: .* than 0"),
    ("toml", TOML.replace("2.5", "true"), "line 10: .* cannot be true"),
    ("toml", TOML.replace("zoom = 4", "zoom = nan"), "line 12: .* finite"),
    ("toml", TOML.replace("range_m = 2.5", "name = 'x'"), r"line 10: .* twice \(first on line 9"),
    ("toml", TOML.replace("2.5", "2,5"), "line 10: this is not valid TOML"),
    ("toml", "a = " + "[" * 5000, "nested over 64"),
    ("toml", "a" + ".a" * 5000 + " = 1", "nested over 64"),
    ("toml", "# é".encode("cp1252"), "line 1: this is not UTF-8"),
    ("toml", "#" * (4 * 2**20 + 1), "too big"),
    ("yaml", YAML.replace("kind: club", "kind: axe"), "line 12: .* 'gun' or 'club'"),
    ("yaml", YAML.replace("range_m", "name"), r"line 6: .* twice \(first on line 5"),
    ("yaml", YAML.replace("    ammo", "\tammo"), "line 4: .* not tabs"),
    ("yaml", YAML + "---\nracks: {}", "line 13: a second document"),
    ("yaml", "weapons: !!python/object/apply:list []", "line 1: .* no tags"),
    ("yaml", "weapons: &w [*w]", "names nothing"),
    ("yaml", "- 1", "it takes keys with values"),
    ("yaml", "[" * 99 + "]" * 99, "nested over 64"),
    ("yaml", BOMB, "over 500,000 values"),
    ("yaml", TOWER, "nested over 64"),
    ("json", "{}", "must end in .toml"),
]


@pytest.mark.parametrize(("suffix", "content", "expected"), FAULTS, ids=range(len(FAULTS)))
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, suffix, content, expected):
    with pytest.raises(ow.DataError, match=expected):
        read(tmp_path, suffix, content)

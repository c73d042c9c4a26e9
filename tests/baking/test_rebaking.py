import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from baked_land import LEVEL, ground_of, keys_of, things_of
from commandline import figures_of

from overworld.baking import baker
from overworld.kits.terrain import Atlas, TerrainError, baked


def hut_at(x):
    return LEVEL + f"buildings = [{{ x = {x}, y = 60, length_m = 8, width_m = 8 }}]"


def files_of(atlas):
    it = atlas.manifest
    return {*it.tiles, *it.maps, it.overview, it.roads} - {""}


def test_one_source_gives_one_hash_in_any_process_and_a_seed_changes_it(bake):
    source = LEVEL + "towns = [{ x = 128, y = 128, size_m = 150 }]"
    first = bake(source)
    figures, done = figures_of("bake", "land.toml", "--out", "other", PYTHONHASHSEED="5")
    assert figures["hash"] == first.hash == first.atlas.hash
    assert "4 of 4 tiles" in done.stderr
    assert bake(source.replace("seed = 1", "seed = 2")).hash != first.hash


def test_only_what_changed_is_rebuilt_and_the_result_is_that_of_a_fresh_bake(bake):
    assert bake(hut_at(60)).rebuilt == 4
    assert bake("# a comment\n" + hut_at(60)).rebuilt == 0
    assert "rebuilt 2 of 4 tiles" in bake(hut_at(190), as_json=False).out
    moved = bake(hut_at(200))
    assert moved.rebuilt == 1
    assert moved.hash == bake(hut_at(200), out="fresh").hash
    assert {path.name for path in Path("out/blobs").iterdir()} == files_of(moved.atlas)


def test_damage_is_mended(bake):
    first = bake(LEVEL)
    Path("out/blobs", first.atlas.manifest.tiles[0]).write_bytes(b"torn")
    Path("out/blobs", first.atlas.manifest.maps[1]).unlink()
    again = bake(LEVEL)
    assert (again.rebuilt, again.hash) == (2, first.hash)
    assert all(map(again.atlas.blob, files_of(again.atlas)))
    Path("out/bake.json").write_text('{"version": 1, "recipes": {"a": 3}}')
    assert bake(LEVEL).hash == first.hash


@pytest.mark.parametrize("has_earlier", [False, True])
def test_a_bake_that_is_stopped_harms_nothing_and_goes_on(bake, monkeypatch, has_earlier):
    earlier = has_earlier and bake(LEVEL.replace("seed = 1", "seed = 2"))
    real = baker.draw_map

    def stopping(canvas, earth):
        if canvas.recipe.key == (1, 1):
            raise KeyboardInterrupt
        return real(canvas, earth)

    monkeypatch.setattr(baker, "draw_map", stopping)
    assert bake(LEVEL).status != 0
    if earlier:
        assert Atlas.open("out").hash == earlier.hash
        assert all(map(Atlas.open("out").blob, files_of(earlier.atlas)))
    else:
        with pytest.raises(TerrainError, match="holds no baked land"):
            Atlas.open("out")
    monkeypatch.setattr(baker, "draw_map", real)
    assert bake(LEVEL).rebuilt == 1


@pytest.mark.parametrize("name", ["out", "out/notes.txt", "out/manifest.json", "out/bake.json"])
def test_it_writes_over_nothing_that_is_not_a_bake(bake, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text('{"version": 1}')
    done = bake(LEVEL)
    assert (done.status, "not a bake" in done.err) == (2, True)
    assert [str(path) for path in Path().glob("out/*")] in ([], [name])
    assert Path(name).read_text() == '{"version": 1}'


def test_the_cache_bakes_late_once_and_again_after_an_edit(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OVERWORLD_CACHE", str(cache := tmp_path / "cache"))
    (source := tmp_path / "hut.toml").write_text(hut_at(60))
    painted, real, together = [], baker.draw_map, threading.Barrier(2)
    monkeypatch.setattr(baker, "draw_map", lambda *it: painted.append(1) or real(*it))
    lands = [baked(source), baked(source)]
    assert not cache.exists()
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda land: (together.wait(), land())[1], lands)
    assert (one.hash, len(painted)) == (other.hash, 4)
    assert "Baking hut" in capsys.readouterr().err
    assert baked(source)().hash == one.hash
    assert capsys.readouterr().err == ""

    source.write_text(hut_at(70))
    edited = baked(source)()
    assert (edited.hash != one.hash, len(painted)) == (True, 5)
    assert all(map(one.blob, files_of(one)))
    for blobs in cache.glob("land/*/blobs"):
        shutil.rmtree(blobs)
    assert all(map(baked(source)().blob, files_of(edited)))


def test_a_bake_prunes_the_cache_of_what_is_old_and_not_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("OVERWORLD_CACHE", str(tmp_path))
    (source := tmp_path / "hut.toml").write_text(hut_at(60))
    in_use = baked(source)()
    (first,) = (cache := tmp_path / "land").iterdir()
    days = {first.name: 90, "notes": 90, f"barn-{0:016}": 29, f"shed-{0:016}": 31}
    for name, age in (days | {f"hut-{n:016}": n for n in (1, 2, 3)}).items():
        (cache / name).mkdir(exist_ok=True)
        os.utime(cache / name, (time.time() - age * 86_400,) * 2)
    before = {path.name for path in cache.iterdir()}
    source.write_text(hut_at(70))
    baked(source)()
    assert before - {path.name for path in cache.iterdir()} == {f"shed-{0:016}", f"hut-{3:016}"}
    assert all(map(in_use.blob, files_of(in_use)))


def test_a_bake_of_format_1_opens():
    """Never bake this fixture again: it stands for the folders that users have."""
    atlas = Atlas.open(Path(__file__).parent / "format_1")
    ground = ground_of(atlas)
    assert (keys_of(atlas), atlas.manifest.places) == ([(0, 0)], {"yard": (40, 80)})
    assert ground.height(100, 100) == 70
    assert ground.read("top", 60, 80) == 6
    assert things_of(ground, "points", "sit").item()[:2] == (40, 82)
    assert len(atlas.roads.route((30, 30), (100, 30))) > 20
    assert atlas.blob(atlas.manifest.maps[0]).startswith(b"\x89PNG")

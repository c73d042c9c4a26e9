import itertools
import math

import numpy as np
import pytest
from hiking import SIZE_M, height_at, hiking, spoiled, strip

import overworld as ow
from overworld.kits.terrain import Atlas, Terrain, TerrainError, sketch


def started(*land, save=None, **settings):
    sim = ow.Simulation(hiking(*land, **settings), save=save)
    return sim, Terrain.of(sim.world)


def put(client, x, y):
    at = client.session.avatar.transform
    at.x, at.y = x, y


def far_m(key, x, y):
    return math.dist((x, y), np.clip((x, y), np.multiply(key, 128), np.multiply(key, 128) + 128))


def test_small_land_is_ready_from_the_start_and_stays():
    sim, ground = started(preload_mb=9, linger_s=0)
    assert len(ground.things) == 48
    sim.run(seconds=1)
    assert len(ground.things) == 48


def test_the_tiles_within_reach_of_a_player_load_nearest_first_and_a_few_in_a_tick():
    sim, ground = started(margin_m=300, linger_s=0)
    ann = sim.join()
    for x, y in np.random.default_rng(0).uniform((0, 0), SIZE_M, (5, 2)):
        put(ann, x, y)
        before, counts = set(ground.things), []
        for _ in range(30):
            was = set(ground.things)
            sim.step()
            counts.append(len(set(ground.things) - was))
        keys = itertools.product(range(16), range(3))
        assert set(ground.things) == {key for key in keys if far_m(key, x, y) <= 330}
        assert max(counts) <= 6
        came_m = [far_m(key, x, y) for key in ground.things if key not in before and key[0] > 3]
        assert came_m == sorted(came_m)


def test_a_player_who_joins_or_teleports_has_ground_within_four_ticks():
    sim, ground = started()
    assert not ground.things
    ann = sim.join()
    for x in (64, 1000, 500, 1900):
        put(ann, x, 64)
        sim.run(seconds=0.2)
        assert ground.height(x, 64) == pytest.approx(height_at(x, 64), abs=0.02)


def test_a_runner_never_waits_for_ground_and_leaves_few_tiles_behind():
    sim, ground = started(linger_s=2)
    ann = sim.join()
    sim.run(seconds=0.5)
    ann.set_input(x=1)
    most = max(sim.step() or len(ground.things) for _ in range(400))
    assert ann.me.transform.x == pytest.approx(64 + 400 * 3, abs=3.1)
    assert most <= 8


def test_kept_tiles_come_with_no_player_and_go_when_they_are_kept_no_more():
    sim, ground = started(linger_s=1)
    ground.keep([700, 1500], 200)
    sim.run(seconds=0.15)
    assert set(ground.things) == {(5, 1), (11, 1)}
    for _ in range(8):
        ground.keep(700, 200)
        sim.run(seconds=1)
    assert set(ground.things) == {(5, 1)}
    ground.keep(1980, 64, now=True)
    assert ground.is_ready(1980, 64)


def test_when_memory_is_full_the_least_recently_wanted_tile_goes():
    sim, ground = started(memory_mb=1, margin_m=0)  # 7 tiles
    ann = sim.join()
    for column in [0, 2, 4, 6, 8, 10, 12, 0, 14, 15]:
        put(ann, column * 128 + 64, 64)
        sim.run(seconds=0.6)
    assert sorted(column for column, _ in ground.things) == [0, 6, 8, 10, 12, 14, 15]


def test_a_cap_that_is_too_small_keeps_the_nearest_tiles_steadily_and_says_so_once(caplog):
    sim, ground = started(memory_mb=1, margin_m=300)
    ann, bob = sim.join("ann"), sim.join("bob")
    put(ann, 500, 190)
    put(bob, 1500, 190)
    sim.run(seconds=2)
    changes = ground.changes
    sim.run(seconds=2)
    assert (len(ground.things), ground.changes) == (7, changes)
    assert max(min(far_m(key, x, 190) for x in (500, 1500)) for key in ground.things) < 75
    assert caplog.text.count("Terrain(memory_mb=") == 1
    with pytest.raises(ow.LimitExceeded, match="memory_mb"):
        ground.keep(np.arange(0, 2000, 100), 64, now=True)


@pytest.mark.parametrize("preload_mb", [0, 9])
def test_a_damaged_tile_is_named_once_and_the_world_goes_on(caplog, preload_mb):
    sim, ground = started(spoiled(1), preload_mb=preload_mb)
    ann = sim.join()
    ann.set_input(x=1)
    sim.run(seconds=62 if not preload_mb else 2)  # past the second try
    assert ground.is_ready([64, 200], 64).tolist() == [True, False]
    assert 124 < ann.me.transform.x < 128
    assert caplog.text.count("the tile (1, 0) is damaged") == 1


@pytest.mark.parametrize("saved_at", [1, 2, 3, 125])
def test_a_save_has_the_same_tiles_ready_then_and_in_every_later_tick(tmp_path, saved_at):
    def run(sim, until):
        ground, seen = Terrain.of(sim.world), []
        while sim.world.tick < until:
            seen.append(list(ground.things))
            if sim.world.tick % 40 == 0:
                ground.keep(sim.world.rng.uniform(0, 2048, 9), sim.world.rng.uniform(0, 384, 9))
            sim.step()
        return seen

    whole = run(started(linger_s=0.5)[0], saved_at + 45)
    sim, _ = started(linger_s=0.5, save=tmp_path / "hike.db")
    first = run(sim, saved_at)
    sim.stop()
    sim, ground = started(linger_s=0.5, save=tmp_path / "hike.db")
    assert first + run(sim, saved_at + 45) == whole
    assert not ground.is_new_land
    sim.stop()


def test_a_save_that_was_made_on_other_land_is_noticed(tmp_path, caplog):
    started(save=tmp_path / "hike.db")[0].stop()
    sim, ground = started(sketch(SIZE_M), save=tmp_path / "hike.db")
    sim.stop()
    assert ground.is_new_land
    assert "was made on other land" in caplog.text


def test_land_can_be_a_folder_which_only_a_server_opens(tmp_path):
    game = hiking(tmp_path)
    with pytest.raises(TerrainError, match="holds no baked land"):
        ow.Simulation(game)
    (tmp_path / "blobs").mkdir()
    (tmp_path / "manifest.json").write_bytes(strip().manifest.to_bytes())
    for name in [*strip().manifest.tiles, strip().manifest.roads]:
        (tmp_path / "blobs" / name).write_bytes(strip().blob(name))
    assert Terrain.of(ow.Simulation(game).world).atlas.hash == Atlas.open(tmp_path).hash


@pytest.mark.parametrize(
    ("land", "settings", "cause"),
    [
        (3, {}, "takes an Atlas"),
        (lambda: None, {}, "must give an Atlas"),
        (lambda: sketch(128), {}, r"less than the game's .* give ow.Game size_m=\(128, 128\)"),
        ("cove.toml", {}, r"write Terrain\(baked\('cove.toml'"),
        (strip, {"memory_mb": 0}, "memory_mb"),
    ],
)
def test_wrong_land_or_a_wrong_setting_is_named(land, settings, cause):
    with pytest.raises(ow.DeclarationError, match=cause):
        started(land, **settings)

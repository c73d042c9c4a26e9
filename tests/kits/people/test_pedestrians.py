import numpy as np
import pytest

import overworld as ow
from overworld.kits.people import Pedestrian, Pedestrians, Scenarios
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch

TABLE = """
[districts.market]
per_hectare = 30
hours = { 0 = 0.2, 4 = 0.2, 10 = 1, 16 = 1 }
characters = { timid = 1 }

[elsewhere]
per_hectare = 8

[weather]
rain = 0.1
"""
LAND = sketch(
    (1024, 256),
    districts=["wild", "market", "homes"],
    district=lambda x, y: np.select([x < 384, x < 768], ["market", "homes"], "wild"),
    ground=lambda x, y: np.where(y % 32 < 12, "pavement", "grass"),
    points=[("door", x, y) for x in range(16, 384, 32) for y in range(4, 256, 32)]
    + [("sit", x, 133) for x in range(20, 384, 16)],
)


@pytest.fixture
def town(tmp_path):
    (tmp_path / "streets.toml").write_text(TABLE)

    def make(at=(192, 128), hour=12, save=None, **tunables):
        game = ow.Game("streets", size_m=(1024, 256), view_m=60)
        for kit in (Terrain(LAND), Sky(speed=0, hour=hour), Scenarios()):
            game.use(kit)
        game.use(Pedestrians(tmp_path / "streets.toml"))
        game.on_join(lambda world, session: setattr(session, "viewpoint", at))
        sim = ow.Simulation(game, tunables=tunables, save=save)
        Sky.of(sim.world).set_weather("clear")
        return sim

    return make


def crowd_in(sim, seconds=4):
    sim.join()
    sim.run(seconds)
    return len(sim.world.all(Pedestrian))


def test_the_crowd_follows_the_district_the_hour_and_the_weather(town):
    market = crowd_in(town())
    assert market > 40
    assert crowd_in(town(at=(576, 128))) == pytest.approx(market * 8 / 30, rel=0.4)
    assert crowd_in(town(hour=2)) == pytest.approx(market * 0.2, rel=0.5)
    assert crowd_in(town(at=(920, 128))) == 0
    Sky.of((stormy := town()).world).set_weather("storm")
    assert crowd_in(stormy) < market / 2
    assert 7 <= crowd_in(town(pedestrians=10)) <= 10


def test_the_kit_sets_the_most_that_there_may_be():
    game = ow.Game("street")
    game.use(Pedestrians(pedestrians=5))
    assert ow.Simulation(game).world.tunables.pedestrians == 5
    with pytest.raises(ow.DeclarationError, match="pedestrians is a whole number"):
        Pedestrians(pedestrians=-1)


def test_people_suit_their_district_and_start_on_the_pavement(town):
    sim = town()
    crowd_in(sim, 1.2)
    people = sim.world.all(Pedestrian)
    assert set(people.senses.character) == {"timid"}
    assert np.mean((people.transform.y + 0.5) % 32 < 13) > 0.85


def test_nobody_pops_in_or_out_near_a_walking_player_and_the_crowd_stays_its_size(town):
    sim = town(at=(60, 128))
    ann = sim.join()
    sim.run(6)
    counts, known, births = [], {}, 0
    for step in range(900):
        ann.session.viewpoint = x, y = 60 + step * 0.25, 128
        sim.step()
        people = sim.world.all(Pedestrian)
        far_m = np.hypot(people.transform.x - x, people.transform.y - y)
        now = dict(zip(people.ids.tolist(), far_m, strict=True))
        changed = [(now | known)[key] for key in now.keys() ^ known.keys()] if step else []
        assert min(changed, default=99) > 25
        known, births = now, births + len(changed)
        counts.append((far_m < 60).sum())
    assert births > 100
    assert np.mean(counts) == pytest.approx(30 * np.pi * 0.36, rel=0.35)


def test_the_streets_are_full_when_a_player_first_sees_them_and_nobody_appears_later(town):
    sim = town(at=(480, 128), pedestrian_density=3)
    ann = sim.join()
    for x in (480, 680):  # joining, and then a jump
        ann.session.viewpoint, known = (x, 128), None
        for tick in range(100):
            sim.step()
            people = sim.world.all(Pedestrian)
            far_m = np.hypot(people.transform.x - x, people.transform.y - 128)
            if known is None:
                assert (far_m < 35).sum() >= 4
            else:
                new_m = far_m[~np.isin(people.ids, known)]
                assert new_m.min(initial=99) > (34.9 if tick < 10 else 60)
            known = people.ids


def test_people_go_indoors_at_night_and_none_stay_when_the_player_leaves(town):
    sim = town()
    by_day = crowd_in(sim, 6)
    Sky.of(sim.world).set_time(2)
    sim.run(35)
    assert len(sim.world.all(Pedestrian)) < by_day * 0.6
    sim.world.sessions[0].kick()
    sim.run(12)
    assert len(sim.world.all(Pedestrian)) == 0


def test_pedestrians_walk_on_when_they_are_lent(town):
    sim = town()
    ann = sim.join(takes_authority=True)
    sim.run(5)
    lent = [it for it in sim.world.all(Pedestrian) if it.authority_id == ann.session_id]
    before = np.array([(it.transform.x, it.transform.y) for it in lent])
    sim.run(4)
    moved_m = np.hypot(*(np.array([(it.transform.x, it.transform.y) for it in lent]) - before).T)
    assert len(lent) > 15
    assert np.median(moved_m) > 3
    assert sim.counters.get("writes_refused", 0) == 0


def test_the_same_seed_gives_the_same_crowd_and_a_save_keeps_it(town, tmp_path):
    first, second = town(), town(save=tmp_path / "streets.db")
    assert crowd_in(first) == crowd_in(second)
    second.stop()
    second = town(save=tmp_path / "streets.db")
    here, there = (sim.world.all(Pedestrian).transform.x.tolist() for sim in (first, second))
    assert sorted(here) == pytest.approx(sorted(there), abs=0.2)
    second.stop()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n[districts.markit]\nper_hectare = 1", "Did you mean 'market'"),
        ("[elsewhere]\ncharacters.timmid = 1\nper_hectare = 1", "Did you mean 'timid'"),
        ("[elsewhere]\nper_hectare = -1", "0"),
        ("[elsewhere]\nhours = { 25 = 1 }\nper_hectare = 1", "24"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(town, tmp_path, text, cause):
    (tmp_path / "streets.toml").write_text(text)
    with pytest.raises(ow.DataError, match=rf"streets.toml\D*2\b.*{cause}"):
        town()

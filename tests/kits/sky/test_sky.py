import math

import numpy as np
import pytest

import overworld as ow
from overworld.kits.sky import Sky

READINGS = ("time_s", "season", "weather", "intensity", "cloud", "rain", "snow", "temperature_c")


def game_with(tick_hz=4, **settings):
    game = ow.Game("moor", tick_hz=tick_hz)
    game.use(Sky(**settings))
    return game


def read(sky):
    return tuple(getattr(sky, name) for name in READINGS)


def history(sim, steps):
    return [sim.step() or read(Sky.of(sim.world)) for _ in range(steps)]


def test_without_the_kit_it_is_a_clear_summer_noon():
    sky = Sky.of(ow.Simulation(ow.Game("bare")).world)
    assert (sky.hour, sky.season, sky.weather, sky.level, sky.rain) == (
        12,
        "summer",
        "clear",
        15,
        0,
    )
    with pytest.raises(ow.DeclarationError, match=r"game.use\(Sky\(\)\)"):
        sky.set_time(3)


@pytest.mark.parametrize("tick_hz", [5, 20])
def test_the_calendar_follows_its_tunable_and_not_the_tick(tick_hz):
    sim = ow.Simulation(game_with(tick_hz, speed=360, hour=6))
    sky = Sky.of(sim.world)
    sim.run(seconds=10)
    assert sky.hour == pytest.approx(7)
    sim.tune({"sky_speed": 3600})
    sim.run(seconds=2)
    assert sky.hour == pytest.approx(9, abs=0.2)
    sim.world.stage, before = ow.Stage.PAUSED, sky.time_s
    sim.run(seconds=2)
    assert sky.time_s == before


def test_winter_nights_are_longer_and_colder():
    sky = Sky.of(ow.Simulation(game_with()).world)
    dark_hours, coldest_c = {}, {}
    for season in ("summer", "autumn", "winter"):
        sky.set_time(0, season=season)
        day = [sky.set_time(n / 4) or (sky.intensity, sky.temperature_c) for n in range(96)]
        dark_hours[season] = sum(intensity < 0.1 for intensity, _ in day) / 4
        coldest_c[season] = min(celsius for _, celsius in day)
        assert sky.season == season
        assert sky.lux < 1
    assert 6 < dark_hours["summer"] < dark_hours["autumn"] - 2 < dark_hours["winter"] - 4 < 12
    assert coldest_c["winter"] < 0 < coldest_c["summer"]


def test_weather_changes_gradually_by_seed_and_season():
    game = game_with(speed=2400, season_days=2)  # ten minutes a step
    year = history(ow.Simulation(game, seed=1), 8 * 144)
    _, seasons, weathers, _, *air, _ = zip(*year, strict=True)
    assert np.abs(np.diff(air)).max() == pytest.approx(10 / 40)
    seen = set(zip(weathers, seasons, strict=True))
    assert {season for name, season in seen if name in ("snow", "blizzard")} == {"winter"}
    assert ("rain", "winter") not in seen
    assert len(set(weathers)) >= 6
    assert history(ow.Simulation(game, seed=1), 200) == year[:200]
    assert history(ow.Simulation(game, seed=2), 200) != year[:200]


def test_an_ordered_weather_stays_out_of_season_for_as_long_as_asked():
    sim = ow.Simulation(game_with(speed=14_400))
    Sky.of(sim.world).set_weather("blizzard", hours=math.inf)
    assert {row[2] for row in history(sim, 30)} == {"blizzard"}
    Sky.of(sim.world).set_weather("snow", hours=2.5)
    assert [row[2] == "snow" for row in history(sim, 3)] == [True, True, False]


def test_a_save_goes_on_with_the_same_weather(tmp_path):
    game = game_with(speed=7200)
    whole = history(ow.Simulation(game, seed=3), 120)
    sim = ow.Simulation(game, seed=3, save=tmp_path / "moor.db")
    first = history(sim, 50)
    sim.stop()
    sim = ow.Simulation(game, save=tmp_path / "moor.db")
    assert first + history(sim, 70) == whole
    sim.stop()


def test_clients_read_it_for_under_a_byte_a_tick():
    def bytes_in_10_s(speed):
        sim = ow.Simulation(game_with(20, speed=speed, weather="storm"))
        ann = sim.join(schema_only=True)
        before = ann.bytes_received
        sim.run(seconds=10)
        mine, servers = Sky.of(ann.world), Sky.of(sim.world)
        assert (mine.weather, mine.rain, mine.level) == ("storm", 1, servers.level)
        assert 0 <= servers.time_s - mine.time_s <= 61
        with pytest.raises(ow.NotAuthority):
            mine.set_weather("clear")
        return ann.bytes_received - before

    assert 0 < bytes_in_10_s(60) - bytes_in_10_s(0) < 200


@pytest.mark.parametrize(
    "settings",
    [{"speed": -1}, {"hour": 25}, {"season": "monsoon"}, {"weather": "hail"}, {"latitude": 45}],
)
def test_a_wrong_setting_is_named(settings):
    with pytest.raises(ow.DeclarationError, match=next(iter(settings))):
        Sky(**settings)


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("blizzard = 1.5", "blizard = 1.5", "blizard"),
        ("rain = 0.65", "rain = 65", "rain"),
        ("hours = [4, 14]", "hours = [14, 4]", "least"),
    ],
)
def test_a_wrong_rule_is_refused_with_its_line(tmp_path, right, wrong, cause):
    text = Sky.RULES.read_text()
    (tmp_path / "mine.toml").write_text(text.replace(right, wrong))
    line = text[: text.index(right)].count("\n") + 1
    with pytest.raises(ow.DeclarationError, match=rf"mine.toml\D+{line}\b.*{cause}"):
        Sky(rules=tmp_path / "mine.toml")

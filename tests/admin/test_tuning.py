import logging

import pytest
from operating import operated, until
from runners import runner_game
from smallgames import hero_game

import overworld as ow

SECRET = "open-sesame-42"


class Knobs(ow.Tunables, server_only=["key"]):
    dogs = ow.Int(0, 9, default=3)
    pace = ow.Float(0, 5, default=1)
    key = ow.Text(20)


def tuned_game():
    game, heard = hero_game(tunables=Knobs), []
    game.on_tune(lambda world, old: heard.append((world.name, old)))
    return game, heard


def test_the_hook_hears_only_what_changed_and_a_bad_change_is_refused_whole():
    game, heard = tuned_game()
    sim = ow.Simulation(game)
    sim.tune({"DOGS": "5", "pace": 1})
    sim.tune({"dogs": 5})
    for bad in ({"pace": 6}, {"cats": 1}, {"pace": None}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            sim.tune({"dogs": 1, **bad})
    assert (sim.world.tunables.dogs, heard) == (5, [("default", {"dogs": 3})])


def test_a_predicting_client_follows_a_change_and_keeps_its_generator():
    sim = ow.Simulation(runner_game())
    ann = sim.join("ann", predict=True)
    ann.set_input(x=1)
    sim.run(1)
    world = ann._replica._worlds[-1]
    generator = world.rng
    sim.tune({"top_m_s": 2.5})
    sim.run(0.5)
    corrections = ann.corrections
    sim.run(1)
    assert (world.tunables.top_m_s, ann.corrections) == (2.5, corrections)
    assert world.rng is generator


def test_a_holder_gets_a_change_but_no_secret_and_a_mere_watcher_gets_nothing():
    sim = ow.Simulation(tuned_game()[0], tunables={"key": SECRET})
    ann, bob = sim.join("ann", takes_authority=True), sim.join("bob")
    sim.tune({"dogs": 7, "key": SECRET[::-1]})
    sim.run(0.2)
    assert (ann._replica.terms.tunables.dogs, ann._replica.terms.tunables.key) == (7, "")
    assert bob._replica.terms.tunables.dogs == 3
    assert sim.world.tunables.key == SECRET[::-1]


def test_server_only_must_name_a_tunable():
    with pytest.raises(ow.DeclarationError, match="Did you mean 'key'"):
        type("Bad", (ow.Tunables,), {"key": ow.Text()}, server_only="kye")


async def test_the_api_tunes_one_world_or_all_and_never_shows_a_secret(caplog):
    caplog.set_level(logging.INFO)
    async with operated(tuned_game()[0], worlds=["north", "south"]) as admin:
        answers = [
            await admin.post("/api/tunables", values={"dogs": 4, "key": SECRET}),
            await admin.post("/api/tunables", values={"dogs": 8}, world="south"),
            await admin.post("/api/tunables", 400, values={"dogs": 1, "key": [SECRET]}),
            await admin.get("/api/tunables", world="north"),
        ]
        admin.server.open_world("later")
        worlds = admin.server.worlds.values()
        assert [(w.tunables.dogs, w.tunables.key) for w in worlds] == [
            (n, SECRET) for n in (4, 8, 4)
        ]
        assert answers[3]["tunables"]["dogs"]["value"] == 4
        assert SECRET not in f"{answers} {caplog.text} {admin.server.world.tunables}"
        assert "dogs=8" in caplog.text


async def test_a_change_wakes_a_sleeping_world():
    game = hero_game(tunables=Knobs)
    game.on_tune(lambda world, old: setattr(world.all("Hero")[0].health, "points", 1))
    async with ow.serve(game, port=0) as server, ow.connect(server.url) as ann:
        await until(lambda: server._host.sleeping)
        server.tune({"dogs": 1})
        assert not server._host.sleeping
        await until(lambda: ann.me.health.points == 1)


async def test_a_watched_file_applies_good_edits_and_logs_bad_ones(tmp_path, caplog):
    (file := tmp_path / "live.toml").write_text("dogs = 1\npace = 2\n")
    async with ow.serve(
        tuned_game()[0], port=0, tunables={"dogs": 6}, tunables_file=file
    ) as server:

        def values():
            return server.world.tunables.dogs, server.world.tunables.pace

        assert values() == (6, 2)
        file.write_text("dogs = 2\npace = 99\n")
        await until(lambda: "live.toml, line 2" in caplog.text)
        file.write_text("")
        await until(lambda: "is empty" in caplog.text)
        assert values() == (6, 2)
        file.write_bytes("[Tunables]\r\nDogs = 2\r\n".encode("utf-8-sig"))
        await until(lambda: values() == (2, 1))


async def test_a_bad_file_stops_the_server_from_starting(tmp_path):
    (file := tmp_path / "live.toml").write_text("\ndog = 1\n")
    with pytest.raises(ValueError, match=r"line 2.*Did you mean 'dogs'"):
        await ow.serve(tuned_game()[0], port=0, tunables_file=file).__aenter__()

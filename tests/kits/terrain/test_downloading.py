import asyncio

import pytest
from gatehouse import certify
from hiking import Goat, height_at, hiking, spoiled, strip

import overworld as ow
from overworld.kits.terrain import Terrain
from overworld.trials.trial import Trial


def no_land():
    raise AssertionError("a client must not need the bake")


def watched(game):
    """The ground of the game's last client to be updated."""
    grounds = []
    game.on_client_update(
        lambda world, avatar: grounds.__setitem__(slice(0, 1), [Terrain.of(world)])
    )
    return grounds


def test_a_predicting_client_fetches_the_land_ahead_and_keeps_within_its_cap():
    grounds = watched(game := hiking(client_memory_mb=1))
    sim = ow.Simulation(game)
    ann = sim.join(predict=True, link=ow.Link(latency_ms=60))
    sim.run(seconds=2)
    assert grounds[0].place("inn") == (50, 60)
    assert len(grounds[0].atlas.roads.route((20, 300), (180, 300)))
    corrections = ann.corrections
    ann.set_input(x=1)
    sim.run(seconds=15)
    at = ann.me.transform
    assert at.x > ann.session.avatar.transform.x > 900
    assert at.z == pytest.approx(height_at(at.x, at.y), abs=0.02)
    assert ann.corrections == corrections
    assert len(grounds[0].things) == 7


def test_a_holder_fetches_the_land_under_what_it_holds_across_a_lost_link():
    sim = ow.Simulation(hiking())
    ann = sim.join(takes_authority=True, link=ow.Link(latency_ms=100, jitter_ms=40))
    sim.run(seconds=0.6)
    ann.link.cut()
    sim.run(seconds=7)
    ann.link.restore()
    ann.session.view_m = 2000
    goat = sim.world.spawn(Goat, at=(1500, 200))
    sim.run(seconds=8)
    assert (ann.resumes, goat.is_authority) == (1, False)
    before = goat.transform.x
    sim.run(seconds=2)
    assert goat.transform.x == pytest.approx(before + 2, abs=0.3)
    assert goat.transform.z == pytest.approx(height_at(goat.transform.x, 200), abs=0.05)


@pytest.mark.parametrize(("land", "predict"), [(strip, False), (strip(), True)])
def test_a_client_fetches_nothing_if_it_only_watches_or_has_the_same_atlas(land, predict):
    grounds = watched(game := hiking(land))
    sim = ow.Simulation(game)
    sim.join(predict=predict)
    sim.run(seconds=1)
    assert [ground.is_ready(64, 64) for ground in grounds] == [True] * predict
    assert "asset_bytes" not in sim.counters


def test_a_client_goes_on_without_a_tile_that_the_server_cannot_send(caplog):
    grounds = watched(game := hiking(lambda: spoiled(1)))
    sim = ow.Simulation(game)
    sim.join(predict=True)
    sim.run(seconds=2)
    assert grounds[0].is_ready([64, 200], 64).tolist() == [True, False]
    assert caplog.text.count("the tile (1, 0) is damaged: the server has no asset") == 1


@pytest.mark.parametrize("is_sync", [False, True])
async def test_a_real_client_with_a_token_and_no_bake_gets_ground_over_tls(tmp_path, is_sync):
    def play_sync():
        with ow.connect_sync(server.url, **options) as ann:
            while not (grounds and grounds[0].is_ready(64, 64)):
                ann.poll(1)

    grounds = watched(theirs := hiking(no_land))
    access = ow.Access(key="0123456789abcdef" * 4, **certify(tmp_path))
    options = {"game": theirs, "predict": True, "ca_file": tmp_path / "ca.pem"}
    options["token"] = access.mint_token("ann")
    async with ow.serve(hiking(), port=0, access=access) as server, asyncio.timeout(30):
        if is_sync:
            await asyncio.to_thread(play_sync)
        else:
            async with ow.connect(server.url, **options) as ann:
                async for _ in ann.ticks():
                    if grounds and grounds[0].is_ready(64, 64):
                        break
    assert grounds[0].height(64, 64) == pytest.approx(height_at(64, 64))


def test_no_system_runs_on_a_client_before_it_knows_the_land():
    game, seen = hiking(), []

    def look(world, dt_s):
        if not world.is_server:
            seen.append((type(world), list(Terrain.of(world).manifest.places)))

    game.system(ow.Phase.LATE, predicted=True)(look)
    game.system(ow.Phase.INPUT, portable=True)(lambda world, dt_s: look(world, dt_s))
    sim = ow.Simulation(game, limits=ow.Limits(asset_bytes_per_s=4000, burst_s=1))
    goat = sim.world.spawn(Goat, at=(70, 64))
    sim.join(predict=True, takes_authority=True)
    sim.run(seconds=1)
    assert (seen, goat.is_authority) == ([], True)
    sim.run(seconds=8)
    assert len({kind for kind, _ in seen}) == 2
    assert all(places == ["inn"] for _, places in seen)


def test_holders_get_their_land_under_chaos_and_the_run_repeats():
    def run():
        game, errors_m = hiking(), []
        game.on_start(lambda world: world.spawn_many(Goat, 5, at=(60, 70)))

        @game.system(ow.Phase.LATE, portable=True)
        def check(world, dt_s):
            ground, at = Terrain.of(world), world.owned(Goat).transform
            if not world.is_server and len(at.x) and ground.is_ready(at.x, at.y).all():
                errors_m.append(abs(ground.height(at.x, at.y) - height_at(at.x, at.y)).max())

        outcome = Trial(game, seed=2, faults="chaos", behaviours=[None] * 3, tunables={}).run(8)
        assert outcome.violations == []
        assert len(errors_m) > 10
        assert max(errors_m) < 0.02
        return outcome.state_hash

    assert run() == run()

import json

import pytest
import rawclient as raw
from gatehouse import forwarded, refusal_of, until
from smallgames import Ask, hero_game

import overworld as ow
from overworld.games import herd
from overworld.trials.hashing import state_hash
from overworld.trials.trial import Trial


def guarded(game=None, seed=0, **rules):
    access = ow.Access(cheat_guard=ow.CheatGuard(**{"delay_s": 4} | rules))
    return ow.Simulation(game or hero_game(), seed=seed, access=access)


def events(sim):
    return [(entry["event"], entry["name"]) for entry in sim.cheat_log]


def play(sim, client, seconds, clock_rate):
    """The client ignores the server's hint that it is ahead."""
    owed = 0
    for _ in range(seconds * 20):
        owed += clock_rate - 1
        while owed >= 1:
            owed -= 1
            client._uplink._send_input(sim.world.time_s)
        client._uplink._is_ahead = False
        sim.step()


def test_a_client_that_sends_inputs_too_fast_is_flagged_and_its_neighbour_is_not():
    sim = guarded(action="kick")
    eve, ann = sim.join("eve"), sim.join("ann")
    play(sim, eve, 40, clock_rate=2)
    assert events(sim) == [("flagged", "eve"), ("kicked", "eve")]
    assert list(sim.cheat_log[0]["points"]) == ["input_rate"]
    assert (eve.close_reason, ann.connected) == ("suspected of cheating", True)


def test_a_drifting_clock_and_long_stalls_earn_not_one_point():
    sim = guarded(threshold=1e-9)
    ann = sim.join("ann", link=ow.Link(stalls_per_s=0.5, stall_ms=500))
    for _ in range(8):
        play(sim, ann, 20, clock_rate=1.08)
        ann.link.cut()
        play(sim, ann, 4, clock_rate=1.08)
        ann.link.restore()
    assert sim.counters["inputs_dropped"] > 100
    assert (ann.connected, events(sim)) == (True, [])


@pytest.mark.parametrize(
    ("game", "tunables", "seconds", "stress"),
    [(hero_game(), {}, 90, "inputs_dropped"), (herd.game, {"entities": 8}, 20, "migrations")],
)
def test_honest_players_under_chaos_earn_not_one_point(game, tunables, seconds, stress):
    trial = Trial(game, seed=1, faults="chaos", behaviours=[None] * 3, tunables=tunables)
    assert trial.run(seconds).violations == []
    assert trial._simulation.counters[stress]
    assert not trial._simulation._host.gate.cheats._cases


def test_a_simulated_run_fails_if_a_bot_is_flagged():
    game = hero_game()
    game.on_join(lambda world, session: session.suspect("hasty", 100))
    trial = Trial(game, seed=0, faults="none", behaviours=[None], tunables={})
    assert "flagged bot-1" in trial.run(1).violations[0]


async def test_a_fast_agent_in_lockstep_earns_not_one_point():
    access = ow.Access(cheat_guard=ow.CheatGuard(threshold=1e-9))
    async with (
        ow.serve(hero_game(), port=0, pace="lockstep", access=access) as server,
        ow.connect(server.url, stepping=True) as agent,
    ):
        for _ in range(600):
            await agent.step()
        assert server.cheat_log == []


class Cart(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform(max_speed_m_s=1)


def test_a_holder_whose_writes_keep_being_refused_is_flagged():
    game = hero_game()
    game.declare(entities=[Cart])
    sim = guarded(game)
    cart, eve = sim.world.spawn(Cart, at=(500, 500)), sim.join("eve", takes_authority=True)
    for _ in range(80):
        sim.run(seconds=1)
        if (held := eve.world.get(cart.id)).is_authority:
            held.transform.x += 50
    assert events(sim)[0] == ("flagged", "eve")
    assert list(sim.cheat_log[0]["points"]) == ["refused_write"]


def test_commands_that_the_game_refuses_are_no_evidence():
    game = hero_game()

    @game.on_command(Ask)
    def refuse(world, session, command):
        raise ow.CommandError("not your turn")

    sim = guarded(game, threshold=1e-9)
    ann = sim.join()
    far = sim.world.spawn("Rock", at=(990, 990))
    ann.command(Ask(about=far))
    sim.run(seconds=1)
    assert (sim.counters["commands_refused"], events(sim)) == (1, [])


async def test_impossible_commands_get_a_guests_address_banned_and_go_in_the_file(tmp_path):
    game = hero_game()
    game.on_command(Ask)(lambda world, session, command: None)
    guard = ow.CheatGuard(action="ban", delay_s=0.1, log_file=tmp_path / "cheats.jsonl")
    access = ow.Access(allow_guests=True, trusted_proxies=["127.0.0.1"], cheat_guard=guard)
    async with ow.serve(game, port=0, access=access) as server:
        for address, code in ("192.0.2.7", 4021), (None, 4009):
            async with forwarded(server.url, address) as eve:
                await eve.send(raw.hello())
                await eve.recv()
                for number in range(1, 13):
                    await eve.send(raw.command(number, ["Ask", "Win\n"][number % 2], {"n": 5000}))
                assert (await raw.farewell(eve))[0] == code
        await until(lambda: len(server.cheat_log) == 4)
        assert [ban.address for ban in server.bans] == ["192.0.2.7/32"]
    written = [json.loads(line) for line in guard.log_file.read_text().splitlines()]
    assert written == server.cheat_log
    assert [entry["event"] for entry in written] == ["flagged", "banned", "flagged", "kicked"]


@pytest.mark.parametrize(("wait_s", "is_flagged"), [(0.5, True), (2, False)])
def test_evidence_adds_up_over_checks_and_logins_and_fades(wait_s, is_flagged):
    sim = guarded(half_life_s=2)
    sim.join(account="eve").session.suspect("aim", 60)
    sim.run(seconds=wait_s)
    sim.join(account="eve").session.suspect("speed", 60)
    assert bool(sim.cheat_log) == is_flagged


def test_leaving_does_not_escape_a_ban_and_by_default_nobody_is_put_out():
    for rules, bans in ({"action": "ban"}, 1), ({}, 0):
        sim = guarded(**rules)
        eve = sim.join(account="eve")
        eve.session.suspect("aim", 100)
        eve.close()
        sim.run(seconds=5)
        assert (len(sim.cheat_log), len(sim.bans)) == (2, bans)
        if bans:
            assert refusal_of(sim.join, account="eve").code == 4021


def test_the_delay_varies_with_the_seed_alone_and_leaves_the_world_as_it_was():
    def run(seed, points):
        sim = guarded(seed=seed)
        sim.join().session.suspect("aim", points)
        sim.run(seconds=5)
        times = [entry["time"] for entry in sim.cheat_log]
        return times, state_hash(sim.world), sim.world.rng.random()

    delays_s = [run(seed, 100)[0][1] for seed in range(6)]
    assert len(set(delays_s)) > 2
    assert all(2 <= delay_s <= 4.3 for delay_s in delays_s)
    assert run(1, 100) == run(1, 100)
    assert run(1, 100)[1:] == run(1, 1)[1:]

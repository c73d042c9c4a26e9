import shlex

import pytest
from commandline import EXAMPLES, figures_of, overworld

from gameplay.engine.dispatch import Dispatch
from gameplay.engine.lending import ledger
from gameplay.engine.lending.uploads import Uploads
from overworld.games import herd
from overworld.trials.trial import Trial

SLEEPER = """
import asyncio

async def bot(client):
    for round in range(100):
        await asyncio.sleep(1)
        await client.command("Count")
"""

COUNTING = """
import overworld as ow

class Total(ow.Node):
    count = ow.Int(0, 1000)

class Tunables(ow.Tunables):
    most = ow.Int(0, 1000, default=1000)

class Count(ow.Command):
    pass

game = ow.Game("counting", state=Total, tunables=Tunables)

@game.on_command(Count)
def count(world, session, command):
    world.state.count += 1

@game.metric
def counted(world):
    return world.state.count

@game.invariant
def stays_low(world):
    return world.state.count <= world.tunables.most
"""


def chaos(seed, seconds=20):
    trial = Trial(herd.game, seed=seed, faults="chaos", behaviours=[None] * 4, tunables={})
    return trial.run(seconds)


def violations_in_a_few_seeds(wanted):
    return any(wanted in found for seed in range(6) for found in chaos(seed).violations)


@pytest.mark.parametrize("first_seed", [0, 4])
def test_herd_survives_chaos(first_seed):
    outcomes = [chaos(seed) for seed in range(first_seed, first_seed + 4)]
    assert [outcome.violations for outcome in outcomes] == [[]] * 4
    assert sum(outcome.migrations for outcome in outcomes) > 200
    assert sum(outcome.resumes for outcome in outcomes) > 0
    assert sum(outcome.metrics["frights"] for outcome in outcomes) > 0
    assert len({outcome.state_hash for outcome in outcomes}) == 4


def test_the_checker_catches_a_broken_epoch_check(monkeypatch):
    def careless(self, borrower, entity_id, epoch):
        return self._ledger.lent.get(entity_id)

    monkeypatch.setattr(Uploads, "find_current", careless)
    assert violations_in_a_few_seeds("which is not current")


def test_the_checker_catches_an_epoch_that_does_not_rise(monkeypatch):
    monkeypatch.setattr(ledger, "EPOCH_LANE", ledger.EPOCH_LANE + 1)
    assert violations_in_a_few_seeds("changed hands or went back")


def test_the_checker_catches_messages_lost_in_a_migration(monkeypatch):
    monkeypatch.setattr(Dispatch, "put_back", lambda *arguments: None)
    assert violations_in_a_few_seeds("each_startle_counts_once")


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (
            lambda table: table.cells[table.layout.roots["papers"].lanes["tag"].index].fill(7),
            "private",
        ),
        (lambda table: table.ids.fill(10**9), "never allowed to see"),
        (lambda table: setattr(table, "owned", table.count), "which is not its"),
    ],
)
def test_the_checker_catches_a_mirror_with_what_it_should_not_have(spoil, expected):
    trial = Trial(
        herd.game, seed=1, faults="none", behaviours=[None] * 4, tunables={"entities": 200}
    )
    for _ in range(20):
        trial._step()
    watcher = trial._clients()[3]
    assert trial.checker.violations == []
    spoil(watcher.world._store.table_of("Animal"))
    trial.checker.after_step([watcher])
    assert expected in trial.checker.violations[0]


def test_a_seed_gives_the_same_hash_in_any_process():
    arguments = ("simulate", "herd", "--faults", "chaos", "--seed", 3, "--seconds", 10)
    hashes = {figures_of(*arguments, PYTHONHASHSEED=salt)[0]["state_hash"] for salt in "12"}
    assert hashes == {chaos(3, seconds=10).state_hash}


def test_a_users_bot_plays_a_game_with_no_migration_on_a_mobile_link():
    arguments = (EXAMPLES / "coins.py", "--bot", EXAMPLES / "coin_hunter.py", "--faults", "mobile")
    found, done = figures_of("simulate", *arguments, "--seconds", 5)
    assert (found["violations"], found["migrations"], done.returncode) == ([], 0, 0)


def test_a_failure_prints_the_command_that_repeats_it(tmp_path):
    (tmp_path / "counting.py").write_text(COUNTING)
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    arguments = ("counting.py", "--bot", "sleeper.py", "--players", 2, "--seconds", 10)
    found, done = figures_of("simulate", *arguments, "--seeds", 9, "--set", "most=5", cwd=tmp_path)
    assert (done.returncode, found["seeds"]) == (1, 1)
    assert found["metrics"] == {"counted": 18}  # each sleeps a virtual second, then awaits a reply
    assert "stays_low" in found["violations"][0]

    repeat = done.stderr.partition("Repeat it with: overworld ")[2]
    again = overworld(*shlex.split(repeat), cwd=tmp_path)
    assert again.returncode == 1
    assert found["state_hash"] in again.stdout


def test_the_fixture_fails_a_test_and_says_how_to_repeat_it(pytester):
    pytester.makepyfile(
        counting=COUNTING,
        sleeper=SLEEPER,
        test_counting="""
            from counting import game
            from sleeper import bot

            def test_fine(ow_simulate):
                assert ow_simulate(game, bots=[bot], faults="chaos").metrics["counted"] > 0

            def test_broken(ow_simulate):
                ow_simulate(game, seed=7, bots=[bot], tunables={"most": 1})
        """,
    )
    result = pytester.runpytest_subprocess("-p", "overworld.pytest_plugin")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*pytest test_counting.py::test_broken --ow-seed 7*"])


def test_a_bot_that_steps_is_woken_once_its_input_has_been_applied(ow_simulate):
    from coins import game

    walked = []

    async def bot(client):
        for _ in range(4):
            await client.step(x=1)
            walked.append(client.me.transform.x)

    ow_simulate(game, bots=[bot], players=1, seconds=2, faults="none")
    assert walked == pytest.approx([250.25, 250.5, 250.75, 251], abs=0.011)

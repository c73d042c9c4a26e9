import gc
import sys
import tracemalloc

import numpy as np
import pytest

import overworld as ow


class Purse(ow.Node):
    gold = ow.Int(0, 1000)


class Miner(ow.Entity):
    transform = ow.Transform()
    purse = Purse()


class Ghost(ow.Entity):
    transform = ow.Transform()


class Dig(ow.Input):
    effort = ow.Int(0, 9)


class Clang(ow.Event):
    pass


class Terms(ow.Tunables):
    start = ow.Int(0, 99, default=5)


@pytest.fixture
def game():
    game = ow.Game("mine", entities=[Miner, Ghost], events=[Clang], input=Dig, tunables=Terms)

    @game.on_join
    def enter(world, session):
        purse = {"gold": world.tunables.start}
        world.spawn(Miner, at=(10 * session.id, 10), controller=session, purse=purse)

    @game.system(ow.Phase.PHYSICS)
    def dig(world, dt_s):
        miners = world.owned(Miner)
        miners.purse.gold += miners.input.effort

    return game


def started(game, **options):
    env = ow.parallel_env(game, agents=2, **options)
    env.reset(seed=0)
    return env


EACH = {
    "reward": lambda world, session: -0.5,
    "score": lambda world, session: session.avatar and session.avatar.purse.gold,
    "terminated": lambda world, session: not session.avatar or session.avatar.purse.gold > 20,
    "info": lambda world, session: {"id": session.id, "tick": world.tick},
}
VECTORISED = {
    "vectorised": True,
    "reward": lambda world, agents: -0.5,
    "score": lambda world, agents: agents.column("purse.gold"),
    "terminated": lambda world, agents: ~agents.has_avatar | (agents.column("purse.gold") > 20),
    "info": lambda world, agents: {"id": [s.id for s in agents.sessions], "tick": world.tick},
}


@pytest.mark.parametrize("hooks", [EACH, VECTORISED], ids=["each", "vectorised"])
def test_hooks_reward_and_end_each_agent_in_its_own_time(game, hooks):
    env = started(game, frame_skip=2, **hooks)
    actions = {"agent_0": {"effort": 9}, "agent_1": {"effort": 1}}
    seen, rewards, terminated, truncated, infos = env.step(actions)
    assert rewards == {"agent_0": 17.5, "agent_1": 1.5}
    assert terminated == {"agent_0": True, "agent_1": False}
    assert not any(truncated.values())
    assert infos["agent_1"] == {"id": 2, "tick": 3}
    assert (env.agents, seen["agent_1"]["Miner_mask"].sum()) == (["agent_1"], 1)

    seen, rewards, *_ = env.step(actions)
    assert (rewards, seen["agent_1"]["Miner_mask"].sum()) == ({"agent_1": 1.5}, 0)
    env.world.despawn(env.session("agent_1").avatar)
    seen, rewards, terminated, *_ = env.step(actions)
    assert (rewards, terminated) == ({"agent_1": -0.5}, {"agent_1": True})
    assert not seen["agent_1"]["me"].any()
    assert env.step({}) == ({}, {}, {}, {}, {})


def test_an_episode_is_truncated_and_its_world_can_still_be_read(game):
    env = started(game, max_steps=2, tunables={"start": 40})
    assert not any(env.step({})[3].values())
    assert env.step({})[2:4] == ({"agent_0": False, "agent_1": False}, {"agent_0": 1, "agent_1": 1})
    assert (env.agents, env.world.all(Miner).purse.gold.tolist()) == ([], [40, 40])


def test_a_kick_ends_one_agent_and_a_stopping_world_ends_all(game):
    env = started(game, frame_skip=5)
    env.session("agent_1").kick("too slow")
    *_, terminated, _, infos = env.step({})
    assert (terminated["agent_1"], infos["agent_1"]) == (True, {"kicked": "too slow"})
    assert env.step({})[2] == {"agent_0": False}
    env.world.stage = ow.Stage.STOPPING
    assert env.step({})[2] == {"agent_0": True}


def test_the_games_hooks_run_as_on_a_server(game):
    calls = []
    game.on_leave(lambda world, session: calls.append(session.name))
    game.on_stop(lambda world: calls.append("stop"))
    env = started(game, avatar=Miner)
    env.reset()
    env.close()
    env.close()
    assert calls == ["agent_0", "agent_1", "stop"] * 2


def test_agents_join_once_the_world_has_loaded(game):
    @game.on_start
    def load(world):
        world.stage = ow.Stage.LOADING
        world.submit(
            lambda: None, then=lambda world, job: setattr(world, "stage", ow.Stage.RUNNING)
        )

    game.on_join(lambda world, session: session.data.update(stage=world.stage))
    assert started(game).session("agent_0").data["stage"] is ow.Stage.RUNNING


def test_the_games_error_is_raised_and_a_reset_starts_afresh(game):
    game.system(ow.Phase.LATE)(lambda world, dt_s: 1 / (world.tick - 3))
    env = started(game, avatar=Miner)
    env.step({})
    with pytest.raises(ZeroDivisionError):
        env.step({})
    with pytest.raises(RuntimeError, match="call reset"):
        env.step({})
    env.reset()
    assert len(env.step({})[0]) == 2


def test_a_refused_agent_is_an_error_with_the_games_reason(game):
    game.on_join(lambda world, session: session.id == 2 and session.kick("one at a time"))
    with pytest.raises(RuntimeError, match="refused agent_1: one at a time"):
        started(game)


def test_avatars_of_several_types_each_have_their_columns(game):
    @game.on_join
    def haunt(world, session):
        if session.id == 2:
            session.avatar = world.spawn(Ghost, at=(7, 7))

    env = ow.parallel_env(game, agents=2)
    seen = env.reset()[0]
    miner, ghost = (dict(zip(env.columns["me"], seen[a]["me"], strict=True)) for a in env.agents)
    assert (miner["Miner:present"], miner["Ghost:present"], miner["Miner.purse.gold"]) == (1, 0, 5)
    assert (ghost["Miner:present"], ghost["Ghost.transform.x"], ghost["Ghost:mine"]) == (0, 7, 0)


@pytest.mark.parametrize("events", [False, True])
def test_events_and_despawns_do_not_pile_up(game, events):
    @game.system(ow.Phase.LATE)
    def churn(world, dt_s):
        world.despawn(world.all(Ghost))
        for ghost in world.spawn_many(Ghost, 5, at=(10, 10)):
            world.emit(Clang(), near=ghost)

    env = started(game, events=events, limits=ow.Limits(events_per_tick=5, outbox_bytes=200))
    sizes = []
    tracemalloc.start()
    for _ in range(2):
        for _ in range(150):
            assert len(env.step({})[4]["agent_0"].get("events", [])) == 5 * events
        gc.collect()
        sys._clear_type_cache()  # which holds on to thousands of attribute names
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 5_000


def test_a_picture_follows_the_world(game):
    env = started(game, render_mode="rgb_array")
    before = env.render()
    assert (before.shape, before.dtype) == ((512, 512, 3), np.uint8)
    env.world.spawn(Ghost, at=(60, 100))
    env.step({})
    rows, columns = np.nonzero((env.render() != before).any(axis=2))
    assert rows.max() < 128
    assert 240 < columns.mean() < 272
    assert started(game).render() is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": 0}, "agents must be 1 or more"),
        ({"agents": 5000}, "the limit `players`"),
        ({"frame_skip": 1.5}, "frame_skip takes a whole number"),
        ({"nearest": {"Minor": 2}}, "Did you mean 'Miner'"),
        ({"nearest": 10**6}, "at most 4,096"),
        ({"nearest": 0, "avatar": []}, "would observe nothing"),
        ({"actions": "flat"}, "actions is one of"),
        ({"observations": "flat"}, "'dict' or 'box'"),
        ({"actions": "discrete", "levels": {"efort": 2}}, "Did you mean 'effort'"),
        ({"commands": ["Jump"]}, "no command 'Jump'"),
        ({"tunables": {"stat": 1}}, "Did you mean 'start'"),
        ({"reward": lambda world: 0}, r"function of \(world, session\)"),
        ({"reward": lambda world, session: None}, "reward of agent_0 is None"),
        ({"reward": lambda world, agents: [1, 2], "vectorised": True}, "for each of 1 agents"),
        ({"score": lambda w, agents: agents.column("gold"), "vectorised": True}, "purse.gold"),
        ({"info": lambda world, session: 3}, "info must give a dict"),
        ({"render_mode": "human"}, "'rgb_array' or None"),
    ],
)
def test_a_mistake_is_named(game, options, message):
    def play():
        env = ow.parallel_env(game, **options)
        env.reset()
        env.step({})

    with pytest.raises((TypeError, ValueError, LookupError), match=message):
        play()


def test_a_rooms_options_seats_door_and_closing_apply():
    class Stakes(ow.Options):
        ante = ow.Int(1, 9)

    game = ow.Game("table", state=Purse, rooms=ow.Rooms(options=Stakes, seats=2))

    @game.on_admit
    def door(world, request):
        if world.options.ante == 9:
            raise ow.JoinRefused("too rich for you")

    env = started(game, options={"ante": 4})
    assert env.world.options.ante == 4
    env.world.close()
    assert env.step({})[2] == {"agent_0": True, "agent_1": True}
    with pytest.raises(RuntimeError, match=r"refused agent_0: .*too rich"):
        started(game, options={"ante": 9})
    with pytest.raises(RuntimeError, match=r"refused agent_2: .*2 seats"):
        ow.parallel_env(game, agents=3)


def test_what_the_stopping_systems_give_is_rewarded():
    class Pot(ow.Node):
        chips = ow.Int(0, 999)

    game = ow.Game("prize", state=Pot)
    game.system(ow.Phase.LATE)(lambda world, dt_s: world.tick == 2 and world.close())

    @game.system(ow.Phase.LATE, stages=ow.Stage.STOPPING)
    def pay(world, dt_s):
        world.state.chips += 100

    env = ow.parallel_env(game, score=lambda world, session: world.state.chips)
    env.reset()
    assert env.step({})[1] == {"agent_0": 100}

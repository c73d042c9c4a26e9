"""An agent observes what a real client's mirror holds, given the same seed and actions.

`expected` is also the slow twin of the kernel that makes observations.
"""

import functools
import math

import numpy as np
import pytest
from twins import zoo
from twins.chaos import Chaos

import overworld as ow

ENUMS = {"stats.mood": list(zoo.Mood), "stats.gait": ["idle", "walk", "run"]}
NEAREST = {"Animal": 3, "Bird": 5, "Board": 2, "Rock": 200}


class Weather(ow.Node):
    wind = ow.Float(-9, 9, step=0.5)
    leader = ow.Ref()
    secret = zoo.Pouch(audience=ow.Audience.SERVER)


def stormy_zoo():
    game = zoo.make_game(state=Weather, budget_bytes_per_s=1e9)
    storms = {}

    @game.on_start
    def start(world):
        storms[world] = Chaos(world, world.seed)
        world.spawn_many(zoo.Bird, at=world.rng.uniform(0, zoo.SIZE_M, (30, 2)))

    @game.on_join
    def enter(world, session):
        world.spawn(zoo.Animal, at=world.rng.uniform(30, 70, 2), controller=session)

    @game.system(ow.Phase.PRE_PHYSICS, predicted=True)
    def steer(world, dt_s):
        animals = world.owned(zoo.Animal)
        animals.transform.x += animals.input.x * animals.input.gear
        animals.stats.aim = animals.input.aim
        animals.stats.armed = animals.input.fire ^ (animals.input.stance == "crouch")

    @game.system(ow.Phase.LATE)
    def storm(world, dt_s):
        storms[world].stir()
        for _ in range(3):
            if world.sessions and (holder := storms[world].pick(zoo.Animal, zoo.Rock)):
                pouch, session = holder.gear.pouch, storms[world].random.choice(world.sessions)
                (pouch.show_to if world.rng.random() < 0.5 else pouch.hide_from)(session)
        world.state.wind = world.rng.uniform(-9, 9)
        world.state.leader = storms[world].pick()
        for session in world.sessions:  # so that there is mostly an avatar to see from
            if session.avatar is None and world.rng.random() < 0.2:
                session.avatar = world.spawn(zoo.Animal, at=(50, 50), controller=session)

    return game


def follow(holder, path):
    return functools.reduce(
        lambda node, name: node and getattr(node, name), path.split("."), holder
    )


def describe(client, holder, columns, ids, origin):
    numbers = []
    for column in columns:
        path, _, trait = column.partition(":")
        if trait:
            is_mine = trait == "mine" and holder.controller_id == client.session_id
            value = is_mine or trait == "present" or (trait == "shown" and follow(holder, path))
            numbers.append(bool(value))
        elif isinstance(value := follow(holder, path), ow.Entity):
            numbers.append(ids.index(value.id) if value.id in ids else -1)
        elif value is not None and path in ENUMS:
            numbers.append(ENUMS[path].index(value))
        else:
            numbers.append((value or 0) - origin.get(path, 0))
    return numbers


def expected(client, columns, is_relative):
    me, viewpoint = client.me, client.session.viewpoint or (0, 0)
    origin = dict(zip(("transform.x", "transform.y"), viewpoint, strict=True))
    if me is not None and me.type_name != "Board":
        origin = {f"transform.{axis}": getattr(me.transform, axis) for axis in "xyz"}
    if me is not None and me.type_name != "Animal":
        me = None

    def rank(entity):
        if entity.type_name == "Board":
            return entity.controller_id != client.session_id, entity.id
        dx, dy = (follow(entity, axis) - origin[axis] for axis in ("transform.x", "transform.y"))
        return dx * dx + dy * dy, entity.id

    ids, listed = [0, me.id if me else 0], {}
    for name, rows in NEAREST.items():
        listed[name] = sorted((e for e in client.world.all(name) if e != me), key=rank)[:rows]
        ids += [entity.id for entity in listed[name]] + [0] * (rows - len(listed[name]))
    parts = {
        "me": describe(client, me, columns["me"], ids, {}) if me else [0] * len(columns["me"]),
        "state": describe(client, client.world.state, columns["state"], ids, {}),
    }
    for name, rows in NEAREST.items():
        parts[name] = np.zeros((rows, len(columns[name])))
        parts[f"{name}_mask"] = np.arange(rows) < len(listed[name])
        for row, entity in enumerate(listed[name]):
            offset = origin if is_relative else {}
            parts[name][row] = describe(client, entity, columns[name], ids, offset)
    return parts, ids


def wild_input(rng):
    return {
        "x": rng.uniform(-1.5, 1.5),
        "aim": rng.uniform(-3 * math.pi, 3 * math.pi),
        "fire": bool(rng.integers(2)),
        "gear": int(rng.integers(-3, 8)),
        "stance": ["stand", "crouch"][rng.integers(2)],
    }


@pytest.mark.parametrize(("seed", "frame_skip"), [(1, 1), (2, 1), (3, 3), (4, 2)])
def test_agents_and_clients_are_told_the_same_through_every_kind_of_change(seed, frame_skip):
    game, rng, is_relative = stormy_zoo(), np.random.default_rng(seed), seed % 2 == 1
    options = {"frame_skip": frame_skip, "relative": is_relative, "events": seed != 2}
    env = ow.parallel_env(game, agents=3, nearest=NEAREST, **options)
    observations, infos = env.reset(seed=seed)
    sim = ow.Simulation(game, seed=seed)
    clients = {name: sim.join(name) for name in env.agents}
    heard = {name: [] for name in clients}
    for name, client in clients.items():
        client.on_event(zoo.Seen)(heard[name].append)
    sim.step()
    unseen = 0
    for _ in range(100):
        for name, client in clients.items():
            parts, ids = expected(client, env.columns, is_relative)
            assert env.ids(name).tolist() == ids
            assert observations[name].keys() == parts.keys()
            for key, part in parts.items():
                assert observations[name][key].tolist() == np.float32(part).tolist(), key
            assert env.observation_space(name).contains(observations[name])
            events = [{"event": "Seen", "fields": event._to_plain()} for event in heard[name]]
            assert infos[name].get("events", []) == (events if options["events"] else [])
            heard[name].clear()
            unseen += sim.world.entity_count - client.world.entity_count
        actions = {name: wild_input(rng) for name in clients}
        observations, *_, infos = env.step(actions)
        for name, client in clients.items():
            client.set_input(**actions[name])
        for _ in range(frame_skip):
            sim.step()
        for path in ("transform.x", "stats.aim", "stats.armed"):
            ours, theirs = (follow_column(world, path) for world in (env.world, sim.world))
            assert ours == theirs
    assert unseen > 1000


def follow_column(world, path):
    return functools.reduce(getattr, path.split("."), world.all(zoo.Animal)).tolist()


def test_nodes_that_no_client_is_sent_have_no_columns():
    columns = ow.parallel_env(stormy_zoo()).flat_columns
    assert "me.gear.pouch.coins" in columns
    assert [c for c in columns if any(word in c for word in ("brain", "plans", "secret"))] == []

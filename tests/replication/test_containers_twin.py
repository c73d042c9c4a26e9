"""List and Map against plain Python ones: on the server, on clones, and as clients report them."""

import collections
import copy
import math
import random

import pytest
from twins import depot
from twins.depot import CONTAINERS, Chest, shelves

import overworld as ow
from overworld.trials.checker import Checker

TICKS = 150


def comparable(item, ids):
    """An item as plain data, with an entity as its id if that is one of `ids`."""
    if isinstance(item, ow.Item):
        mood = getattr(item.mood, "name", item.mood)
        fields = item.count, repr(item.extra), item.is_new, item.label, mood, item.weight
        return *fields, comparable(item.maker, ids)
    if isinstance(item, ow.Entity):
        return item.id if item.id in ids else None
    return item


def plain(container, ids):
    if isinstance(container, collections.abc.Mapping):
        return {key: comparable(item, ids) for key, item in container.items()}
    return [comparable(item, ids) for item in container]


def containers_in(world):
    return {
        (chest.id, f"{path}.{name}"): getattr(shelf, name)
        for chest in world.all("Chest")
        for path, shelf in shelves(chest).items()
        for name in (CONTAINERS if shelf else ())
    }


class Follower:
    """A client, and the containers that its reports add up to."""

    def __init__(self, sim, rng):
        self.client = sim.join(schema_only=rng.random() < 0.5)
        self.client.session.viewpoint = 50, 50
        self.client.session.budget_bytes_per_s = rng.choice([400, 2000, math.inf])
        self.told = {}
        self.kinds = set()
        self.client.on_item(self.apply)

    def apply(self, change):
        is_map = "by_" in change.path
        held = self.told.setdefault((change.entity.id, change.path), {} if is_map else [])
        self.kinds.add(change.kind)
        if change.kind == "add":
            assert change.old is None
            assert change.key not in held if is_map else change.key <= len(held)
            (held.__setitem__ if is_map else held.insert)(change.key, change.item)
            return
        assert "friends" in change.path or held[change.key] == change.old
        if change.kind == "change":
            held[change.key] = change.item
        else:
            del held[change.key]

    def check_reports(self):
        mirrored = {at: held for at, held in containers_in(self.client.world).items() if held}
        assert {at: held for at, held in self.told.items() if held} == mirrored


class Trial:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        limits = ow.Limits(unacked_bytes=500, silence_s=0.5, keepalive_s=0.2)
        self.sim = ow.Simulation(depot.make_game(), seed=seed, limits=limits)
        self.world = self.sim.world
        self.checker = Checker(self.world._engine, limits)
        self.followers = [Follower(self.sim, self.rng)]
        self.chests = [self.world.spawn(Chest, at=(50, 50)) for _ in range(4)]
        self.model = {at: copy.copy(held) for at, held in containers_in(self.world).items()}
        self.shown = set()  # (chest's id, node, session's id)
        self.refusals = 0

    def edit(self, chest):
        rng = self.rng
        (path, shelf), name = rng.choice(list(shelves(chest).items())), rng.choice(CONTAINERS)
        at, edit = (chest.id, f"{path}.{name}"), depot.random_edit(rng, name, self.pick())
        model = self.model[at].copy()
        try:
            result = edit(model)
            if len(model) > (4 if "by_" in name else 12):
                raise ValueError("too many")
        except (LookupError, ValueError) as error:
            with pytest.raises(type(error)):
                edit(getattr(shelf, name))
            self.refusals += 1
        else:
            if rng.random() < 0.1:
                setattr(shelf, name, model)
            else:
                assert edit(getattr(shelf, name)) == result
            self.model[at] = model
        assert getattr(shelf, name) == self.model[at]

    def pick(self):
        return self.rng.choice(self.chests)

    def meddle(self, chest):
        rng, follower = self.rng, self.rng.choice(self.followers)
        session, node = follower.client.session, rng.choice(["drawer", "pocket"])
        match rng.choice(["show"] * 4 + ["hide", "move", "move", "control", "store", "come"]):
            case "show":
                getattr(chest, node).show_to(session)
                self.shown.add((chest.id, node, session.id))
            case "hide":
                getattr(chest, node).hide_from(session)
                self.shown.discard((chest.id, node, session.id))
            case "move":
                chest.transform.x = rng.choice([50, 60, 99])
            case "control":
                session.avatar = None
                chest.controller = rng.choice([None, session])
            case "store":
                self.world.restore(self.world.store(chest))
                self.shown = {each for each in self.shown if each[0] != chest.id}
            case "come":
                if len(self.followers) == 3 and not follower.client.link.is_cut:
                    self.followers.remove(follower)
                    follower.client.close()
                    self.sim.step()
                if len(self.followers) < 3:
                    self.followers.append(Follower(self.sim, rng))

    def tick(self):
        for _ in range(self.rng.choice([0, 3, 12])):
            self.edit(self.pick())
        if self.rng.random() < 0.6:
            self.meddle(self.pick())
        if self.world.tick % 10 == 0 and self.rng.random() < 0.6:
            self.rng.choice(self.followers).client.link.cut()
        self.sim.step()
        self.checker.after_step([follower.client for follower in self.followers])
        self.rng.choice(self.followers).check_reports()

    def check_clones(self):
        for follower in self.followers:
            follower.client.link.restore()
        self.sim.assert_converged()
        for follower in self.followers:
            follower.check_reports()
            client, expected = follower.client, {}
            ids = set(client.world.all("Chest").ids.tolist())
            for (chest_id, path), model in self.model.items():
                node = path.partition(".")[0]
                is_own = self.world.get(chest_id).controller is client.session and node == "pocket"
                is_shown = node == "lid" or (chest_id, node, client.session_id) in self.shown
                if chest_id in ids and (is_own or is_shown):
                    expected[chest_id, path] = plain(model, ids)
            held = containers_in(client.world)
            assert {at: plain(container, ids) for at, container in held.items()} == expected


@pytest.mark.parametrize("seed", range(4))
def test_containers_match_plain_ones_through_edits_joins_resumes_and_showing(seed):
    trial = Trial(seed)
    kinds, resumes = set(), 0
    for tick in range(1, TICKS + 1):
        trial.tick()
        kinds.update(*(follower.kinds for follower in trial.followers))
        resumes += sum(follower.client.resumes for follower in trial.followers)
        if tick % 30 == 0:
            trial.check_clones()
    assert kinds == {"add", "change", "remove"}
    assert resumes
    assert trial.refusals
    assert trial.checker.violations == []

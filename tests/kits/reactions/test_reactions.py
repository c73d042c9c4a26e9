import math
from collections import Counter

import numpy as np
import pytest

import overworld as ow
from overworld.kits.damage import Damage, Health, hurt
from overworld.kits.population import Presence
from overworld.kits.reactions import LookAt, Noticeable, Percept, Reactions, Senses
from overworld.kits.senses import Disturbance, disturb
from overworld.kits.sky import Sky
from overworld.kits.terrain import Terrain, sketch

TABLE = """
[events]
wave = { priority = 10 }
bang = { priority = 50 }
murmur = { priority = 5, expires_s = 1 }
gossip = { priority = 5, expires_s = 30 }
player = { priority = 1, again_s = 20 }
attacked = { priority = 90 }

[characters.citizen]
wave = { look = 1 }
bang = { cower = 1 }
murmur = { flee = 1 }
gossip = { flee = 1 }
player = { look = 1 }
attacked = { flee = 1 }
"""


class Bystander(ow.Entity, migration=ow.Migration.NEAREST):
    transform = ow.Transform()
    senses = Senses()
    health = Health()
    tasks = ow.Tasks()


class Extra(Bystander):
    presence = Presence()


class Star(ow.Entity):
    transform = ow.Transform()
    noticeable = Noticeable()


@pytest.fixture
def street(tmp_path):
    (tmp_path / "table.toml").write_text(TABLE)

    def make(*kits, table=tmp_path / "table.toml", save=None, **stages):
        game = ow.Game("street", entities=[Bystander, Extra, Star], size_m=256)
        for kit in (*kits, Reactions(table, **stages) if table else Reactions()):
            game.use(kit)
        return ow.Simulation(game, save=save)

    return make


def doing(entity):
    task = entity.tasks.current("movement")
    return task and task.type_name


def test_a_shout_makes_some_flee_some_look_and_some_carry_on_by_their_weights(street):
    sim = street(table=None)
    crowd = sim.world.spawn_many(Bystander, at=sim.world.rng.uniform(118, 138, (400, 2)))
    far = sim.world.spawn(Bystander, at=(128, 160))
    disturb(sim.world, "shout", (128, 128), heard_m=30)
    sim.run(1)
    counts = Counter(map(doing, crowd))
    assert counts == pytest.approx({"Flee": 80, "LookAt": 200, None: 120}, abs=30)
    assert doing(far) is None


def test_sight_needs_range_the_field_of_view_and_a_clear_line(street):
    sim = street(Terrain(sketch(256, walls=[(90, 104, 110, 105)])))
    places = [(80, 100), (80, 100), (50, 100), (100, 115), (100, 85)]
    headings = [0, math.pi, 0, -math.pi / 2, math.pi / 2]
    people = sim.world.spawn_many(Bystander, at=places, transform={"heading": headings})
    disturb(sim.world, "wave", (100, 100), seen_m=100)
    sim.run(0.2)
    assert list(map(doing, people)) == ["LookAt", None, None, None, "LookAt"]
    seen = Disturbance(kind="wave", x=100, y=100, seen_m=100, heard_m=16)
    assert Reactions.witnesses(sim.world, seen) == [people[0], people[3], people[4]]


def test_at_night_only_what_a_lamp_lights_is_seen_from_afar(street):
    lit = sketch(256, light=lambda x, y: np.where(y > 150, 15, 0))
    sim = street(Terrain(lit), Sky(speed=0, hour=0))
    people = sim.world.spawn_many(Bystander, at=[(75, 100), (75, 200)])
    for y in (100, 200):
        disturb(sim.world, "wave", (100, y), seen_m=30)
    sim.run(0.2)
    assert list(map(doing, people)) == [None, "LookAt"]


def test_the_urgent_comes_first_and_the_rest_wait_or_expire(street):
    sim = street()
    patient, hasty = sim.world.spawn_many(Bystander, at=[(50, 50), (200, 200)])
    stroll = patient.tasks.start(ow.Wander())
    for person, lesser in ((patient, "gossip"), (hasty, "murmur")):
        disturb(sim.world, lesser, person, heard_m=5)
        disturb(sim.world, "bang", person, heard_m=5)
    histories = {patient: [], hasty: []}
    for _ in range(500):
        sim.step()
        for person, history in histories.items():
            history += [doing(person)] if history[-1:] != [doing(person)] else []
    assert [it for it in histories[patient] if it != "Wander"] == ["Cower", "Flee"]
    assert histories[hasty] == ["Cower", None]
    assert stroll.status == "running"


def test_a_noticeable_entity_is_watched_once_and_then_left_alone(street):
    sim = street()
    person = sim.world.spawn(Bystander, at=(100, 100))
    star = sim.world.spawn(Star, at=(105, 100))
    sim.run(0.2)
    star.transform.x, star.transform.y = 103, 103
    sim.run(0.5)
    assert person.transform.heading == pytest.approx(math.pi / 4)
    sim.run(6)
    assert doing(person) is None


def test_a_victim_flees_and_the_dead_do_not(street):
    sim = street(Damage())
    thug, victim, corpse = sim.world.spawn_many(Bystander, at=[(50, 50), (51, 50), (49, 50)])
    hurt(sim.world, victim, 5, by=thug)
    hurt(sim.world, corpse, 500, by=thug)
    sim.run(0.3)
    assert list(map(doing, (thug, victim, corpse))) == [None, "Flee", "Dead"]


def test_the_far_respond_on_their_turn_and_the_unseen_not_at_all(street):
    sim = street()
    sim.join().session.viewpoint = (10, 10)
    near, far, unseen = (
        sim.world.spawn_many(Extra, 20, at=(x, 10), presence={"origin": "script"})
        for x in (12, 80, 250)
    )
    sim.run(0.5)
    disturb(sim.world, "bang", (10, 10), heard_m=500)
    sim.run(0.15)
    assert set(map(doing, near)) == {"Cower"}
    assert list(map(doing, far)).count("Cower") < 8
    sim.run(2.5)
    assert (set(map(doing, far)), set(map(doing, unseen))) == ({"Cower"}, {None})


def test_each_stage_can_be_replaced(street):
    def smell(world, scan):
        if world.tick == 1:
            yield scan.among.ids, Percept("murmur", 1, 2, sense="smell")
            yield scan.among.ids, Percept("bang", 3, 4, sense="smell")

    sim = street(
        scanners={"smell": smell, "hearing": None},
        arbitrate=lambda world, entity, waiting, current: None if current else waiting[0],
        decide=lambda world, entity, percept: f"sniff at {percept.kind}",
        responses={"sniff at murmur": lambda world, entity, it: LookAt(x=it.x, y=it.y)},
    )
    person = sim.world.spawn(Bystander, at=(50, 50))
    disturb(sim.world, "wave", person, heard_m=9)
    sim.run(0.3)
    assert person.tasks.find(LookAt).y == 2


def test_a_lent_entity_responds_and_is_lent_again(street):
    sim = street()
    ann = sim.join(takes_authority=True)
    ann.session.viewpoint = (50, 50)
    person = sim.world.spawn(Bystander, at=(52, 50))
    sim.run(1)
    assert person.authority_id == ann.session_id
    disturb(sim.world, "gossip", (50, 50), heard_m=9)
    sim.run(4)
    assert (person.authority_id, doing(person)) == (ann.session_id, "Flee")
    assert person.transform.x > 60


def test_what_waits_outlives_a_save(street, tmp_path):
    sim = street(save=tmp_path / "street.db")
    person = sim.world.spawn(Bystander, at=(50, 50))
    disturb(sim.world, "bang", (49, 50), heard_m=5)
    disturb(sim.world, "gossip", (49, 50), heard_m=5, by=sim.world.spawn(Star))
    sim.run(1)
    sim.stop()
    sim = street(save=tmp_path / "street.db")
    sim.run(1)
    assert doing(sim.world.get(person.id)) == "Cower"
    sim.run(8.5)
    assert doing(sim.world.get(person.id)) == "Flee"
    sim.stop()


def test_the_inspector_has_each_stage(street):
    sim = street()
    person = sim.world.spawn(Bystander, at=(50, 50))
    disturb(sim.world, "bang", (49, 50), heard_m=5)
    disturb(sim.world, "gossip", (48, 50), heard_m=5)
    sim.run(0.2)
    gossip = "gossip by hearing at (48, 50), priority 5"
    assert dict(sim._game._panels)["Reactions"](sim.world, person) == {
        "1 scanners": {"last noticed": gossip},
        "2 arbitration": {
            "last picked": "bang by hearing at (49, 50), priority 50",
            "waiting": [gossip],
        },
        "3 decision": {"weights": {"cower": 1}, "response": "cower"},
        "4 task": "Cower",
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wav = { look = 1 }", "Did you mean 'wave'"),
        ("wave = { lok = 1 }", "Did you mean 'look'"),
        ("wave = { look = 0 }", "takes weights"),
        ("wave = { look = -1 }", "0"),
        ('like = "nobody"', "earlier character"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(tmp_path, line, cause):
    (tmp_path / "bad.toml").write_text(f"[events]\nwave.priority = 1\n[characters.ann]\n{line}\n")
    with pytest.raises(ow.DataError, match=rf"bad.toml\D*4\b.*{cause}"):
        Reactions(tmp_path / "bad.toml")

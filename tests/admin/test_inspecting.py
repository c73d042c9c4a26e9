from collections import Counter

import numpy as np
import pytest
from operating import operated, until
from smallgames import Dog, Hero, Rule, hero_game

import overworld as ow
from overworld.games import herd
from overworld.inspector.charting import IN_SCOPE, MAX_POINTS, POINT, chart
from overworld.inspector.entities import describe_entity
from overworld.inspector.traffic import count_frame
from overworld.inspector.watch import Watch
from overworld.server.onlooker import Onlooker


def described(sim, entity, client=None):
    return describe_entity(sim.world._engine, entity, client and client.session)


class Accountant(Onlooker):
    def __init__(self, sim):
        self.parts, self.total = Counter(), 0
        sim._host.onlookers.append(self)

    def note_frames(self, world, frames):
        for seat, frame in frames.items():
            count_frame(world.engine, seat, frame, self.parts)
            self.total += len(frame)


@pytest.mark.parametrize(
    ("at", "rule", "sees", "why"),
    [
        ((530, 540), {}, True, "50.0 m away, within the view of 100 m"),
        ((605, 500), {}, False, "105.0 m away, beyond the view of 100 m"),
        ((900, 900), {"always": True}, True, "always"),
        ((500, 500), {"hidden": True}, False, "hidden"),
        ((500, 500), {"team": "red"}, False, "only to team 'red', and the session is on no team"),
    ],
)
def test_the_reason_for_sight_agrees_with_the_clients_mirror(at, rule, sees, why):
    sim = ow.Simulation(hero_game())
    ann, dog = sim.join("ann"), sim.world.spawn(Dog, at=at, visibility=ow.Visibility(**rule))
    sim.run(0.2)
    sight = described(sim, dog, ann)["sight"]
    assert sight["sees"] == sees == (ann.world.get(dog.id) is not None)
    assert why in sight["why"]
    assert "just changed" not in sight["why"]


def test_sight_is_explained_for_the_own_the_unplaced_the_lingering_and_those_over_budget():
    sim = ow.Simulation(hero_game())
    ann, dog, rule = sim.join("ann"), sim.world.spawn(Dog, at=(590, 500)), sim.world.spawn(Rule)
    sim.step()
    dog.transform.x, ann.session.budget_bytes_per_s = 605, 1000
    last = sim.world.spawn_many(Dog, at=np.linspace((501, 500), (599, 500), 500))[-1]
    sim.step()
    for entity, sees, why in [
        (ann.session.avatar, True, "avatar"),
        (rule, True, "no Transform"),
        (dog, True, "stays until 110 m"),
        (last, False, "waiting, for room in a budget of 1,000 bytes"),
    ]:
        sight = described(sim, entity, ann)["sight"]
        assert (sight["sees"], why in sight["why"]) == (sees, True), sight


def test_each_move_of_authority_is_explained():
    sim = ow.Simulation(herd.game, tunables={"entities": 0})
    ann = sim.join("ann", takes_authority=True)
    ann.session.avatar.transform.x = ann.session.avatar.transform.y = 20
    animal = sim.world.spawn(herd.Animal, at=(40, 20))

    def why():
        return described(sim, animal)["authority"]["why"]

    def why_it_moves():
        epoch = animal.epoch
        for _ in range(400):
            sim.step()
            if animal.epoch != epoch:
                return why()
        raise AssertionError("it did not move")

    assert "never moved" in why()
    assert (
        "from the server to ann (session 1), because that client was the nearest" in why_it_moves()
    )
    sim.world.hand_over(animal, None)
    assert "to the server, because the game took it back" in why_it_moves()


def test_a_long_run_leaves_a_reason_for_every_move_and_every_byte_is_accounted_for():
    sim = ow.Simulation(herd.game, seed=3)
    accountant, reasons = Accountant(sim), set()
    clients = [sim.join(f"p{n}", takes_authority=True, predict=n == 0) for n in range(3)]
    for step in range(160):
        clients[0].set_input(x=1 if step < 80 else -1)
        if step == 100:
            clients[1].link.cut()
            clients[2].close()
        sim.step()
        reasons |= {move.why for move in sim.world._engine.lender.ledger.last_moves.values()}
    assert {"its holder left", "the server started a task on it"} < reasons
    assert all(reasons)
    assert accountant.parts.total() == accountant.total
    assert {("Animal", "tasks"), ("Animal", "transform"), ("Player", "transform")} < set(
        accountant.parts
    )
    assert ("Animal", "papers") not in accountant.parts


def test_bytes_are_put_down_to_the_node_that_changed():
    sim = ow.Simulation(hero_game())
    sim.join("ann")
    dog = sim.world.spawn(Dog, at=(500, 500))
    sim.run(0.5)
    accountant = Accountant(sim)
    dog.collar.name = "Rex"
    sim.step()
    # A mask of fields, a size, and the text as msgpack
    assert accountant.parts["Dog", "collar"] == 1 + 1 + 4
    assert {kind for kind, _ in accountant.parts} == {"", "Dog"}


def test_a_kits_panel_is_shown_and_its_faults_stay_in_the_panel():
    class Pack(ow.Node, audience=ow.Audience.SERVER):
        bones = ow.List(ow.Int(0, 9), max_items=4, default=[4, 2])

    class Wolf(ow.Entity):
        pack = Pack()

    game = hero_game()
    game.declare(entities=[Wolf])
    game.inspector_panel("Needs")(lambda world, entity: {"food": 0.25, "friends": [entity]})
    game.inspector_panel("Endless")(lambda world, entity: list(range(10_000)))
    game.inspector_panel("Broken")(lambda world, entity: 1 / 0)
    game.inspector_panel("Not for this")(lambda world, entity: None)
    sim = ow.Simulation(game)
    wolf, ann = sim.world.spawn(Wolf), sim.join("ann")
    panels = {p["title"]: p["rows"] for p in described(sim, wolf, ann)["panels"]}
    assert list(panels) == ["Needs", "Endless", "Broken", "Sync tree"]
    assert [row["value"] for row in panels["Needs"]] == ["0.25", "", f"Wolf {wolf.id}"]
    assert (len(panels["Endless"]), panels["Needs"][2]["entity"]) == (401, wolf.id)
    assert "ZeroDivisionError" in panels["Broken"][0]["value"]
    assert [row["value"] for row in panels["Sync tree"]] == [
        "never leaves the server",
        "",
        "4",
        "2",
    ]


def test_a_crowded_map_is_a_sample_with_every_player_and_a_close_view_is_whole():
    sim = ow.Simulation(hero_game())
    dogs = sim.world.spawn_many(Dog, at=sim.world.rng.uniform(0, 1000, (25_000, 2)))
    ann, engine = sim.join("ann"), sim.world._engine
    sim.step()
    packed, total = chart(engine, (0, 0, 1000, 1000), None)
    ids = np.frombuffer(packed, POINT)["id"]
    assert (total, len(ids) <= MAX_POINTS, sim.world.all(Hero)[0].id in ids) == (25_001, True, True)
    near = np.frombuffer(chart(engine, (400, 400, 600, 600), ann.session)[0], POINT)
    assert (
        len(near)
        == 1 + (np.maximum(abs(dogs.transform.x - 500), abs(dogs.transform.y - 500)) <= 100).sum()
    )
    assert (near["flags"] & IN_SCOPE > 0).sum() == 1 + len(
        sim.world.within(Dog, of=(500, 500), radius_m=100)
    )


async def test_a_world_is_measured_only_while_the_inspector_asks(monkeypatch):
    async with operated(herd.game) as admin, ow.connect(admin.server.url):

        def watches():
            return [each for each in admin.server._host.onlookers if isinstance(each, Watch)]

        async def measured():
            overview = await admin.get("/inspect/overview")
            return overview["traffic"] and overview

        assert watches() == []
        overview = await until(measured)
        assert sum(part["bytes_per_s"] for part in overview["traffic"]) == pytest.approx(
            overview["bytes_per_s"]
        )
        assert overview["sessions"][0]["bytes_per_s"] == pytest.approx(overview["bytes_per_s"])
        assert ("SENSE", "startle") in {(part["phase"], part["name"]) for part in overview["parts"]}
        monkeypatch.setattr("overworld.inspector.watch.LINGER_S", 0.05)
        await until(lambda: not watches())

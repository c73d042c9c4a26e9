import functools

import numpy as np
import pytest

import overworld as ow
from gameplay.props.entities import Fixture
from overworld.kits.damage import hurt
from overworld.kits.props import Prop, Props
from overworld.kits.terrain import Terrain, sketch

YARD = (("crate", 20, 20, 1), ("hydrant", 24, 20), ("tree", 22, 22), ("bush", 23, 23))
NEAR, FAR = (15, 20), (240, 240)


class Player(ow.Entity):
    transform = ow.Transform()


class Loot(ow.Node):
    coins = ow.Int(0, 100)
    notes = ow.List(ow.Text(), max_items=4)
    wobble = ow.Float(0, 1)


class Chest(Prop, migration=ow.Migration.PINNED):
    loot = Loot()
    tasks = ow.Tasks()


@functools.cache
def land(props):
    return sketch(256, height=3, props=props)


def start(props=YARD, save=None, takes_authority=False, view_m=40, migration=None, **settings):
    game = ow.Game("yard", entities=[Player], size_m=256, view_m=view_m)
    game.use(Terrain(land(props)))
    game.use(Props(**{"entity": Chest} | settings))
    if migration:
        game.save_migration("the only one")(migration)
    game.on_join(lambda world, session: world.spawn(Player, at=NEAR, controller=session))
    sim = ow.Simulation(game, save=save)
    sim.ann = sim.join("ann", takes_authority=takes_authority)
    return sim


def go(sim, place):
    transform = sim.ann.session.avatar.transform
    transform.x, transform.y = place
    sim.run(seconds=2 if place == FAR else 0.5)
    return {
        prop.fixture.kind: prop
        for props in sim.world.having(Fixture, clones=True)
        for prop in props
    }


def solids(world, key=(0, 0)):
    return Props.of(world).solids(key)[:, :2].tolist()


def test_a_dummy_is_an_entity_while_a_player_is_near_and_leaves_nothing_behind():
    sim = start(fill=lambda kind: {"loot": {"coins": int(kind.mass_kg)}}, forget=["loot.wobble"])
    props = go(sim, NEAR)
    crate = props["crate"]
    assert props.keys() == {"crate", "hydrant"}
    assert (crate.transform.z, crate.transform.heading) == (3, 1)
    assert (crate.health.points, crate.loot.coins, props["hydrant"].loot.coins) == (50, 30, 90)
    crate.loot.wobble = 1
    assert go(sim, FAR) == {}
    assert len(sim.world.all("PropPatch")) == 0
    again = go(sim, NEAR)["crate"]
    assert (again.loot.wobble, again.id == crate.id) == (0, False)


@pytest.mark.parametrize("between", ["nothing", "a save", "a save while promoted", "streaming"])
def test_changes_are_kept(between, tmp_path):
    path = tmp_path / "yard.db" if "save" in between else None
    sim = start(save=path)
    props = go(sim, NEAR)
    crate, crate_id = props["crate"], props["crate"].id
    crate.transform.x, crate.transform.y, crate.loot.coins = 130, 30, 7  # into another tile
    crate.loot.notes.append("mine")
    hurt(sim.world, crate, 20)
    hurt(sim.world, props["hydrant"], 1000)
    sim.step()
    if between != "a save while promoted":
        assert go(sim, FAR) == {}
    if path:
        sim.stop()
        sim = start(save=path)
    if between == "streaming":
        ground = Terrain.of(sim.world)
        for key in [(0, 0), (1, 0)]:
            ground._drop(key)
            assert solids(sim.world, key) == []
            ground._put(key, ground.atlas.tile(key))
    for _ in range(2):
        go(sim, FAR)
        assert (solids(sim.world), solids(sim.world, (1, 0))) == ([[22, 22]], [[130, 30]])
        assert go(sim, NEAR) == {}
        crate = go(sim, (125, 30))["crate"]
        assert (crate.id, crate.transform.x, crate.health.points) == (crate_id, 130, 30)
        assert (crate.loot.coins, list(crate.loot.notes)) == (7, ["mine"])
    sim.stop()


def test_a_migration_reaches_the_fields_of_a_dummy(tmp_path):
    class Purse(ow.Node):
        pence = ow.Int(0, 10_000)
        notes = ow.List(ow.Text(), max_items=4)
        label = ow.Text()

    class Trunk(Prop):
        purse = Purse()

    def migration(old):
        old.rename("Chest", "Trunk")
        old.rename("Trunk.loot.coins", "Trunk.purse.pence")
        old.rename("Trunk.loot.notes", "Trunk.purse.notes")
        old.convert("Trunk.purse.pence", lambda coins: 100 * coins)
        old.derive("Trunk.purse.label", lambda it: f"{it['fixture.kind']} {it['health.full']:.0f}")

    sim = start(save=tmp_path / "yard.db")
    loot = go(sim, NEAR)["crate"].loot
    loot.coins, loot.notes = 7, ["mine"]
    assert go(sim, FAR) == {}
    sim.stop()
    for _ in range(2):  # it is done once
        sim = start(save=tmp_path / "yard.db", entity=Trunk, migration=migration)
        go(sim, NEAR)
        (purse,) = [it.purse for it in sim.world.all(Trunk) if it.fixture.kind == "crate"]
        assert (purse.pence, list(purse.notes), purse.label) == (700, ["mine"], "crate 50")
        go(sim, FAR)
        sim.stop()


def test_a_prop_that_is_moved_twice_is_in_one_place():
    sim = start()
    go(sim, NEAR)["crate"].transform.x = 40
    go(sim, FAR)
    go(sim, (35, 20))["crate"].transform.x = 70
    go(sim, FAR)
    assert solids(sim.world) == [[22, 22], [24, 20], [70, 20]]
    assert len(sim.world.all("PropPatch")) == 2


def test_a_prop_that_the_game_stores_and_restores_is_gone_and_then_back():
    sim = start()
    record = sim.world.store(go(sim, NEAR)["crate"])
    go(sim, FAR)
    assert "crate" not in go(sim, NEAR)
    sim.world.restore(record)
    assert go(sim, FAR) == {}
    assert "crate" in go(sim, NEAR)


HOLDS = {
    "lent": lambda sim, prop: sim.world.hand_over(prop, sim.ann.session),
    "controlled": lambda sim, prop: setattr(prop, "controller", sim.ann.session),
    "attached": lambda sim, prop: sim.world.attach(prop, sim.ann.session.avatar),
    "scripted": lambda sim, prop: setattr(prop.presence, "origin", "script"),
    "busy": lambda sim, prop: prop.tasks.start(ow.Wait(100)),
}


@pytest.mark.parametrize("how", HOLDS)
def test_what_is_held_or_scripted_is_not_demoted(how):
    sim = start(takes_authority=True)
    HOLDS[how](sim, go(sim, NEAR)["crate"])
    assert go(sim, FAR).keys() == {"crate"}


def test_what_is_watched_from_afar_is_not_demoted():
    sim = start(view_m=400)
    go(sim, NEAR)
    assert len(go(sim, FAR)) == 2


def test_conversions_are_capped_and_the_nearest_go_first():
    sim = start(
        tuple(("bin", 16 + n / 10, 20) for n in reversed(range(100))), conversions_per_tick=8
    )
    counts = [0]
    for tick in range(100):
        if tick == 30:
            sim.ann.session.avatar.transform.x = 240
        sim.step()
        counts.append(len(bins := sim.world.all(Chest)))
        if tick < 30 and len(bins):
            assert bins.transform.x.max() < 16 + len(bins) / 10
    assert (max(counts), counts[-1], abs(np.diff(counts)).max()) == (100, 0, 8)


def test_a_viewer_is_told_what_is_promoted_moved_and_gone():
    sim = start()
    props = go(sim, NEAR)
    props["crate"].transform.y = 28
    sim.world.despawn(props["hydrant"])
    go(sim, FAR)
    viewer = sim.join("viewer", schema_only=True)
    viewer.session.avatar.transform.x = 55  # in sight of them, and too far to promote
    sim.run(seconds=0.5)
    (square,) = viewer.world.all("PropPatch")
    assert sorted(square.patch.gone) == [0, 1]
    assert [(it.number, it.kind, it.y) for it in square.patch.moved] == [(0, "crate", 28)]
    assert viewer.world.all("PropKinds")[0].catalogue.kinds["tree"].height_m == 9
    go(sim, NEAR)
    assert viewer.world.all("Chest").fixture.number.tolist() == [0]


def test_a_movable_prop_leaves_the_solids_while_it_is_an_entity():
    sim = start()
    go(sim, FAR)
    versions = dict(Props.of(sim.world).versions)
    assert solids(sim.world) == [[20, 20], [22, 22], [24, 20]]
    go(sim, NEAR)
    assert solids(sim.world) == [[22, 22], [24, 20]]
    now = Props.of(sim.world).versions
    assert [key for key in versions if versions[key] != now[key]] == [(0, 0)]


def test_the_kernels_index_has_the_solids_of_each_tile():
    rng = np.random.default_rng(1)
    kinds = rng.choice(["tree", "rock", "crate", "bush"], 1500).tolist()
    sim = start(tuple(zip(kinds, *rng.uniform(0, 256, (2, 1500)).tolist(), strict=True)))
    for place in [NEAR, (128, 128), FAR]:
        go(sim, place)
        scenery = Props.of(sim.world)
        rows, spans, _ = scenery._index
        assert len(scenery.versions) == 4
        for column, row in scenery.versions:
            assert (
                rows[slice(*spans[row, column])].tolist() == scenery.solids((column, row)).tolist()
            )


def test_a_game_promotes_props_that_no_player_is_near():
    sim = start()
    assert not go(sim, FAR)
    Props.of(sim.world).promote(20, 20, 1)
    sim.run(seconds=0.25)
    assert [chest.fixture.kind for chest in sim.world.all(Chest)] == ["crate"]
    with pytest.raises(ValueError, match="within_m"):
        Props.of(sim.world).promote(20, 20, 1000)


def test_a_tile_that_was_baked_anew_starts_afresh(tmp_path):
    sim = start(save=tmp_path / "yard.db")
    sim.world.despawn(go(sim, NEAR)["crate"])
    sim.step()
    sim.stop()
    sim = start((("barrel", 19, 20), *YARD), save=tmp_path / "yard.db")
    assert go(sim, NEAR).keys() == {"barrel", "crate", "hydrant"}
    assert len(sim.world.all(Chest)) == 3
    sim.stop()


def test_kinds_come_from_a_file_and_one_with_no_health_cannot_be_broken(tmp_path):
    (path := tmp_path / "kinds.csv").write_text("Kind;Radius_m;Shape\r\nidol;1,5;Star\r\n")
    sim = start((("idol", 20, 20),), kinds=path)
    idol = go(sim, NEAR)["idol"]
    hurt(sim.world, idol, 1e9)
    sim.step()
    assert (idol.alive, idol.fixture.radius_m) == (True, 1.5)
    with pytest.raises(ow.DeclarationError, match=r"kinds\.csv.*crate"):
        start(kinds=path)
    path.write_text("kind,shape\nidol,star\nurn,blob\n")
    with pytest.raises(ow.DeclarationError, match=r"kinds\.csv.*3.*blob"):
        Props(path)


@pytest.mark.parametrize(
    "wrong",
    [{"entity": Player}, {"conversions_per_tick": 0}, {"within_m": -1}, {"forget": ["forgetful"]}],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(ow.DeclarationError, match=next(iter(wrong))):
        Props(**wrong)

import json

import pytest
from smallgames import CENTRE, FAR, Dog, Hero, empty_world, hero_game, small_game, steps

import overworld as ow


def test_a_stored_entity_comes_back_through_json_with_its_id_and_fields():
    sim = ow.Simulation(small_game())
    hero, rule = sim.world.spawn(Hero), ow.Visibility(team="red")
    collar = {"name": "Rex", "owner": hero, "mood": "cross", "tricks": {"sit": [1, 2]}}
    dog = sim.world.spawn(Dog, at=(1 / 3, 2), collar=collar, visibility=rule)
    text = json.dumps(sim.world.store(dog))
    sim.step()
    assert not dog.alive

    assert sim.world.restore(json.loads(text)) == dog
    assert {name: getattr(dog.collar, name) for name in collar} == collar
    assert (dog.transform.x, dog.visibility) == (1 / 3, rule)


@pytest.mark.parametrize("ticks_away", [0, 1, 5])
def test_refs_find_a_restored_entity_on_the_server_and_on_a_client(ticks_away):
    sim = ow.Simulation(hero_game())
    ann = sim.join()
    owner = sim.world.spawn(Hero, at=CENTRE, health={"points": 7})
    dog = sim.world.spawn(Dog, at=CENTRE, collar={"owner": owner})
    sim.step()
    record = sim.world.store(owner)
    assert dog.collar.owner is None
    steps(sim, ticks_away)
    sim.world.restore(record)
    sim.step()

    assert dog.collar.owner == owner
    assert ann.world.get(dog.id).collar.owner.health.points == 7
    sim.assert_converged()


@pytest.mark.parametrize("ticks_away", [0, 2])
def test_a_session_sees_from_its_avatar_again_once_that_is_restored(ticks_away):
    sim = ow.Simulation(hero_game())
    ann = sim.join()
    dog = sim.world.spawn(Dog, at=FAR)
    record = sim.world.store(ann.session.avatar)
    steps(sim, ticks_away)
    hero = sim.world.restore(record)
    hero.controller = ann.session
    hero.transform.x, hero.transform.y = FAR
    sim.step()

    assert ann.me.id == hero.id
    assert ann.world.get(dog.id) is not None


def test_a_leave_hook_can_keep_an_avatar_for_the_next_visit():
    game, kept = small_game(), {}

    @game.on_join
    def enter(world, session):
        hero = world.restore(kept[session.name]) if session.name in kept else world.spawn(Hero)
        hero.controller = session

    game.on_leave(lambda world, session: kept.update({session.name: world.store(session.avatar)}))
    sim = ow.Simulation(game)
    ann = sim.join("ann")
    hero = ann.session.avatar
    hero.health.points = 42
    ann.close()
    sim.step()
    again = sim.join("ann")
    sim.step()
    assert (again.me.id, again.me.health.points) == (hero.id, 42)


def test_a_value_that_a_column_put_out_of_range_is_stored_clamped():
    world = empty_world()
    dog = world.spawn(Dog)
    world.owned(Dog).vigour.points -= 500
    assert world.restore(world.store(dog)).vigour.points == 0


def test_an_entity_cannot_be_stored_twice_or_restored_twice():
    world = empty_world()
    dog = world.spawn(Dog)
    record = world.store(dog)
    with pytest.raises(ow.EntityGone):
        world.store(dog)
    world.restore(record)
    with pytest.raises(ValueError, match="already"):
        world.restore(record)


def test_another_world_never_hands_out_a_restored_id():
    home, away = empty_world(), empty_world()
    restored = away.restore(home.store(home.spawn_many(Dog, 5)[-1]))
    assert restored.id not in away.spawn_many(Dog, 10).ids


def test_a_field_that_a_record_lacks_gets_its_default():
    world = empty_world()
    record = world.store(world.spawn(Dog, vigour={"points": 1}))
    del record["fields"]["vigour.points"]
    assert world.restore(record).vigour.points == 100


@pytest.mark.parametrize(
    ("damage", "text"),
    [
        ({"version": 2}, "version"),
        ({"id": 2**53}, "id"),
        ({"fields": {"vigour.pints": 1}}, "vigour.points"),
        ({"fields": {"vigour.points": -1}}, "Dog.vigour.points"),
    ],
)
def test_a_bad_record_restores_nothing(damage, text):
    world = empty_world()
    record = world.store(world.spawn(Dog))
    with pytest.raises(ValueError, match=text):
        world.restore(record | damage)
    assert world.entity_count == 0

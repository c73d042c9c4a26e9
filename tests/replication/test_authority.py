"""Roles, read-only clones, and handles that know when their entity is gone."""

import numpy as np
import pytest
from twins import zoo
from twins.zoo import Animal, Rock

import overworld as ow


@pytest.fixture
def sim():
    return ow.Simulation(zoo.make_game())


def test_every_entity_carries_its_roles(sim):
    ann, animal = zoo.join(sim, schema_only=True)
    sim.step()
    assert (animal.is_authority, ann.me.is_authority) == (True, False)
    for entity in (animal, ann.me):
        assert (entity.authority_id, entity.epoch, entity.controller_id) == (
            None,
            0,
            ann.session_id,
        )


@pytest.mark.parametrize("schema_only", [False, True])
@pytest.mark.parametrize(
    "write",
    [
        lambda clones: setattr(clones[0].stats, "health", 1),
        lambda clones: setattr(clones[0].notes, "title", "mine"),
        lambda clones: setattr(clones[0], "controller", None),
        lambda clones: setattr(clones[0], "visibility", ow.Visibility()),
        lambda clones: setattr(clones.stats, "health", 1),
        lambda clones: clones.stats.health.__setitem__(0, 1),
        lambda clones: clones.stats.health.__isub__(1),
        lambda clones: clones.notes.title.__setitem__(np.array([True]), "mine"),
        lambda clones: np.add.at(clones.stats.health, [0], -1),
    ],
)
def test_a_write_to_a_clone_names_the_entity_and_its_authority(sim, schema_only, write):
    ann, animal = zoo.join(sim, schema_only=schema_only)
    sim.step()
    with pytest.raises(ow.NotAuthority, match=f"Animal {animal.id} is a clone here.*the server"):
        write(ann.world.all("Animal"))
    sim.assert_converged()


def test_a_despawned_entity_is_readable_until_the_tick_ends(sim):
    animal = sim.world.spawn(Animal)
    stats = animal.stats
    sim.world.despawn(animal)
    assert (animal.alive, stats.health, sim.world.get(animal.id)) == (False, 100, None)
    sim.step()
    sim.world.spawn(Animal)
    with pytest.raises(ow.EntityGone, match=f"Animal {animal.id} is despawned"):
        stats.health  # noqa: B018
    with pytest.raises(ow.EntityGone):
        animal.stats.health = 1


def test_a_clones_handle_is_gone_out_of_scope_and_good_again_on_its_return(sim):
    ann, _ = zoo.join(sim)
    rock = sim.world.spawn(Rock, at=(50, 50))
    sim.step()
    clone = ann.world.get(rock.id)
    rock.transform.x = 0
    sim.step()
    with pytest.raises(ow.EntityGone, match="out of scope"):
        clone.transform.x  # noqa: B018
    rock.transform.x = 60
    sim.step()
    assert clone.transform.x == 60


def test_handles_and_selections_follow_their_entities_as_rows_move(sim):
    animals = sim.world.spawn_many(Animal, 40, stats={"score": np.arange(40)})
    handles = list(animals)
    sim.world.despawn(animals[::3])
    sim.step()
    sim.world.spawn_many(Animal, 100)
    kept = [n for n in range(40) if n % 3]
    assert [handle.stats.score for handle in handles if handle.alive] == kept
    assert animals.stats.score.tolist() == kept

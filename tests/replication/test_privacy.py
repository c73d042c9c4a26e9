"""A client learns nothing of what it may not see: its bytes are the same whatever the secrets."""

import random

import pytest
from twins import zoo
from twins.raw_client import RawClient, play

import overworld as ow

# Ways to be out of the watcher's sight: the rule, and the range of x
UNSEEN = {
    "hidden": (ow.Visibility(hidden=True), (40, 60)),
    "hidden and always": (ow.Visibility(hidden=True, always=True), (40, 60)),
    "another team": (ow.Visibility(team="blue"), (40, 60)),
    "far away": (ow.Visibility(), (85, 100)),
}


def overheard(meddle, seed, budget_bytes_per_s):
    """All that a watcher is sent, while a crowd moves in public and `meddle` works in secret."""
    sim = ow.Simulation(zoo.make_game(rate_tiers={10: 5}), seed=1)
    world, secret = sim.world, random.Random(seed)
    watcher, other = RawClient(sim, audit=True), RawClient(sim, "bob")
    watcher.session.team, other.session.team = "red", "blue"
    watcher.session.budget_bytes_per_s = budget_bytes_per_s
    mine = world.spawn(zoo.Animal, at=(40, 50), controller=watcher.session)
    theirs = world.spawn(zoo.Animal, at=(45, 50), controller=other.session)
    crowd = world.spawn_many(zoo.Rock, at=world.rng.uniform(30, 60, (30, 2)))
    for _ in range(45):
        crowd.transform.y += world.rng.uniform(-1, 1, len(crowd))
        meddle(world, secret, mine, theirs)
        play(sim, [watcher, other], 1)
    assert watcher.audits
    return watcher.messages[1:]  # less the welcome, whose secret is random


def private_nodes(world, secret, mine, theirs):
    for node in (theirs.gear.pouch, theirs.brain, theirs.plans, mine.brain, mine.plans):
        if secret.random() < 0.5:
            node.coins, node.diary = secret.randrange(1000), str(secret.random())
            node.target = secret.choice([None, mine, theirs])


def unseen_entities(visibility, xs):
    def meddle(world, secret, mine, theirs):
        for _ in range(secret.randrange(3)):
            world.spawn(zoo.Bird, at=(secret.uniform(*xs), 50), visibility=visibility)
        birds = list(world.all(zoo.Bird))
        bird = secret.choice([None, *birds])
        mine.notes.friend = mine.gear.pouch.target = theirs.notes.friend = bird
        world.emit(zoo.Seen(who=bird))
        if bird is not None:
            bird.transform.x = secret.uniform(*xs)
            world.emit(zoo.Seen(who=theirs), near=bird)
            if secret.random() < 0.4:
                world.despawn(bird)

    return meddle


@pytest.mark.parametrize("budget_bytes_per_s", [1000, 24_000])
@pytest.mark.parametrize("secrets", ["private nodes", *UNSEEN])
def test_the_bytes_sent_do_not_depend_on_secrets(secrets, budget_bytes_per_s):
    meddle = unseen_entities(*UNSEEN[secrets]) if secrets in UNSEEN else private_nodes
    nothing = overheard(meddle, 1, budget_bytes_per_s)
    assert overheard(meddle, 2, budget_bytes_per_s) == nothing


def test_the_bytes_sent_do_depend_on_what_is_in_sight():
    meddle = unseen_entities(ow.Visibility(team="red"), (40, 60))
    assert overheard(meddle, 1, 24_000) != overheard(meddle, 2, 24_000)


def test_hiding_an_entity_looks_the_same_as_despawning_it():
    def hide(world, secret, mine, theirs):
        if world.tick == 20:
            theirs.visibility = ow.Visibility(hidden=True)

    def despawn(world, secret, mine, theirs):
        if world.tick == 20:
            world.despawn(theirs)

    assert overheard(hide, 1, 24_000) == overheard(despawn, 1, 24_000)


def test_the_schema_withholds_the_fields_of_a_server_node():
    animal = RawClient(ow.Simulation(zoo.make_game())).welcome["schema"]["types"][0]
    assert [node["fields"] for node in animal["nodes"] if node["path"] == "brain"] == [[]]

"""Leaving, returning, expiry and saves: the properties 1, 4 and 5 of spawning."""

import pytest
from wilds import arrive, coast, live, put, ranger, wild_game, wilds

import overworld as ow
from overworld.kits.damage import hurt
from overworld.kits.wildlife import Animal, FadingAnimal, Wildlife

HOME, AWAY = (40, 40), (140, 40)


class Collar(ow.Node):
    names = ow.Data()


class Pet(Animal):
    collar = Collar()


def resting(sim, species="horse", at=(60, 40), **options):
    animal = Wildlife.of(sim.world).spawn(species, at, **options)
    animal.presence.active = False
    return animal


@pytest.mark.parametrize("away_s", [2.25, 6])
def test_coming_back_restores_the_same_animal_once_even_in_mid_fade(away_s):
    sim = wilds(HOME, environment="static", entity=Pet)
    horse, fauna = resting(sim, coat="bay", population="night"), Wildlife.of(sim.world)
    horse.health.points, horse.collar.names = 31, {"first": "Bess"}
    put(ranger(sim), AWAY)
    sim.run(seconds=away_s)
    assert (horse.alive, fauna.stored_ids()) == (False, [horse.id])
    assert len(sim.world.all(FadingAnimal)) == (away_s < 4)
    put(ranger(sim), HOME)
    for _ in range(16):
        sim.step()
        assert len(sim.world.all(Pet)) + len(sim.world.all(FadingAnimal)) <= 1
    assert (sim.world.all(Pet).ids.tolist(), fauna.stored_ids()) == ([horse.id], [])
    assert (horse.health.points, horse.collar.names) == (31, {"first": "Bess"})
    assert (horse.appearance.coat, horse.creature.population) == ("bay", "night")
    assert (horse.transform.x, horse.appearance.color) == (60, "#7a4322")


def test_an_abandoned_animal_fades_for_two_seconds_and_is_gone_within_four_and_a_tick():
    sim = wilds(environment="static", tick_hz=10)
    client = arrive(sim, HOME)
    kept = [resting(sim, at=(100, 40)), resting(sim, at=(200, 200), auto_despawn=False)]
    left = [resting(sim, at=(100.1, 40)) for _ in range(20)]  # one for each turn
    for _ in range(300):  # however many there are
        resting(sim, at=(250, 250))
    shown = {animal.id: [] for animal in left}
    for _ in range(41):
        sim.step()
        for ghost in client.world.all(FadingAnimal):
            shown[ghost.fade.animal_id].append(ghost.fade.opacity)
    assert (set(sim.world.all(Animal)), len(sim.world.all(FadingAnimal))) == (set(kept), 0)
    for opacities in shown.values():
        assert opacities == pytest.approx([1 - n / 20 for n in range(20)], abs=0.02)


def test_the_dead_are_not_stored():
    sim = wilds(HOME, environment="static")
    hurt(sim.world, resting(sim), 1000)
    sim.step()
    put(ranger(sim), (250, 250))
    sim.run(seconds=3)
    assert (len(sim.world.all(Animal)), Wildlife.of(sim.world).stored_ids()) == (0, [])


def test_caps_never_block_a_restore():
    sim = wilds(share=1, births_per_tick=1)
    ids = {resting(sim, at=(10 + 2 * n, 10 + 7 * (n % 8))).id for n in range(30)}
    sim.run(seconds=4)
    arrive(sim, HOME)
    sim.run(seconds=4)
    assert ids <= set(live(sim).ids.tolist())


def test_an_inactive_record_lasts_its_time_after_the_last_visit_and_then_counts_as_new():
    sim = wilds(HOME, tick_hz=1, kept_s=30, expiry_s=10, share=0)
    fauna, horse = Wildlife.of(sim.world), resting(sim, at=(41, 41))
    sim.run(seconds=45)
    assert fauna.is_populated(72, 40)  # never visited, but active
    first_passes = fauna.counts["chunks populated"]
    put(ranger(sim), (200, 200))
    sim.run(seconds=25)  # the last visit was up to 5 s before leaving
    assert (fauna.is_populated(*HOME), fauna.is_populated(72, 40)) == (True, False)
    assert fauna.stored_ids() == [horse.id]
    sim.run(seconds=15)
    assert (fauna.is_populated(*HOME), fauna.stored_ids()) == (False, [])
    before = fauna.counts["chunks populated"]
    put(ranger(sim), HOME)
    sim.run(seconds=4)
    assert (fauna.counts["chunks populated"] - before, horse.alive) == (first_passes, False)


def walk(sim, start_x):
    client = arrive(sim, (start_x, 128))
    for step in range(24):
        put(ranger(sim), (start_x + 4 * step * (1 if start_x < 128 else -1), 128))
        sim.step()
    client.close()
    sim.run(seconds=0.5)
    assert not sim.world.sessions


def census(sim):
    fauna, animals = Wildlife.of(sim.world), sim.world.all(Animal)
    rows = [(it.id, it.appearance.species, it.transform.x, it.transform.z) for it in animals]
    return rows, fauna.stored_ids(), fauna.counts


def test_a_seed_and_a_path_give_the_same_animals_also_across_a_save(tmp_path):
    def run(seed, save=None):
        game = wild_game(coast(), hour=0, periodic_s=2)
        sim = ow.Simulation(game, seed=seed, save=save)
        walk(sim, 80)
        if save:
            assert len(sim.world.all(FadingAnimal))
            before = census(sim)
            sim.stop()
            sim = ow.Simulation(game, save=save)
            assert (census(sim), len(sim.world.all(FadingAnimal))) == (before, 0)
        walk(sim, 180)
        after = census(sim)
        sim.stop()
        return after

    first = run(1)
    assert first[2]["restored"]
    assert first == run(1, tmp_path / "wilds.db") != run(2)


def test_stored_animals_outlast_a_change_of_mods_and_of_their_type(tmp_path, caplog):
    (tmp_path / "mod.csv").write_text("species\nyeti\nrabbit\n")
    options = {"environment": "static", "animals": tmp_path / "mod.csv"}
    sim = ow.Simulation(wild_game(entity=Pet, **options), save=tmp_path / "wilds.db")
    rabbit, _ = resting(sim, "rabbit"), resting(sim, "yeti")
    sim.run(seconds=4)
    sim.stop()

    (tmp_path / "mod.csv").write_text("species\nrabbit\n")
    plain_pet = type("Pet", (Animal,), {})
    sim = ow.Simulation(wild_game(entity=plain_pet, **options), save=tmp_path / "wilds.db")
    arrive(sim, HOME)
    sim.run(seconds=4)
    assert [(it.id, it.appearance.species) for it in sim.world.all(plain_pet)] == [
        (rabbit.id, "rabbit")
    ]
    assert "The stored yeti" in caplog.text
    sim.stop()


@pytest.mark.parametrize("change", ["nothing", "a new task", "a migration"])
def test_a_stored_animal_goes_on_with_its_tasks_while_they_fit_the_game(tmp_path, change):
    sim = ow.Simulation(wild_game(environment="static"), save=tmp_path / "wilds.db")
    horse = Wildlife.of(sim.world).spawn("horse", (60, 40))
    horse.tasks.start(ow.GoTo((60, 90), speed_m_s=0.1))
    horse.health.points = 12
    sim.run(seconds=4)
    assert not horse.alive
    sim.stop()

    game = wild_game(environment="static")
    if change == "a new task":
        game.declare(tasks=[type("Amble", (ow.Task,), {})])
    if change == "a migration":
        game.save_migration("tougher")(
            lambda old: old.convert("Animal.health.points", (2.0).__mul__)
        )
    sim = ow.Simulation(game, save=tmp_path / "wilds.db")
    arrive(sim, HOME)
    sim.run(seconds=4)
    horse = sim.world.get(horse.id)
    names = [task.type_name for task in horse.tasks]
    assert names == (["GoTo", "Roam"] if change == "nothing" else ["Roam"])
    assert horse.health.points == (24 if change == "a migration" else 12)
    if change == "nothing":
        y = horse.transform.y
        sim.run(seconds=2)
        assert horse.transform.y == pytest.approx(y + 0.2, abs=0.03)
    sim.stop()

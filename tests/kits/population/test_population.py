import numpy as np
import pytest

import overworld as ow
from overworld.kits.population import Population, Presence


class Player(ow.Entity):
    transform = ow.Transform()


class Mind(ow.Node):
    thoughts = ow.Int(0, 10**6)
    heard = ow.Int(0, 100)


class Crow(ow.Entity):
    transform = ow.Transform()
    tasks = ow.Tasks()
    presence = Presence()
    mind = Mind()


class Pet(Crow, migration=ow.Migration.PINNED):
    pass


class Caw(ow.Event):
    pass


class Think(ow.Task, portable=True):
    def update_authority(self, crow, world):
        crow.mind.thoughts += 1
        crow.mind.heard += isinstance(self.woken_by, Caw)
        return ow.Sleep(0, event=Caw)


def make_game(**settings):
    game = ow.Game("crows", entities=[Player, Crow, Pet], tasks=[Think], events=[Caw])
    game.use(Population(**settings))
    game.on_join(lambda world, session: world.spawn(Player, at=(100, 100), controller=session))
    return game


def watched(tunables=None, **settings):
    sim = ow.Simulation(make_game(**settings), tunables=tunables or {})
    sim.join("ann")
    return sim


def thinkers(sim, *distances_m, kind=Crow):
    crows = sim.world.spawn_many(kind, at=[(100 + far_m, 100) for far_m in distances_m])
    for crow in crows:
        crow.tasks.start(Think())
    sim.run(seconds=6 / 20)
    return crows


def thoughts_in(sim, crows, ticks):
    before = np.array(crows.mind.thoughts)
    sim.run(seconds=ticks / 20)
    return (crows.mind.thoughts - before).tolist()


def test_timers_wake_less_often_the_further_an_entity_is():
    sim = watched()
    assert thoughts_in(sim, thinkers(sim, 9, 29, 90, 500), 120) == [120, 24, 4, 3]


def test_the_bands_are_settings():
    sim = watched(bands={50: 2}, far_ticks=10, unseen_ticks=20)
    assert thoughts_in(sim, thinkers(sim, 9, 49, 90, 500), 40) == [20, 20, 4, 2]


def test_the_tunable_turns_detail_off():
    sim = watched({"behaviour_detail": False})
    assert thoughts_in(sim, thinkers(sim, 9, 29, 90, 500), 20) == [20] * 4


def test_a_world_with_no_players_runs_at_the_band_that_it_chose():
    sim = ow.Simulation(make_game(farthest_band=1, linger_s=None))
    assert thoughts_in(sim, thinkers(sim, 500), 300) == [60]


def test_a_holder_treats_what_it_holds_as_nearest():
    sim = ow.Simulation(make_game())
    sim.join("ann", takes_authority=True)
    pets = thinkers(sim, 90, kind=Pet)
    sim.world.hand_over(pets[0], sim.world.sessions[0])
    sim.run(seconds=10 / 20)
    assert not pets[0].is_authority
    assert thoughts_in(sim, pets, 30) == [30]
    assert Population.of(sim.world).bands(pets).tolist() == [0]


@pytest.mark.parametrize("spacing", [1, 5, 30])
def test_turns_are_spread_over_the_ticks_however_the_ids_are_spaced(spacing):
    sim = watched()
    crows = sim.world.spawn_many(Crow, 300 * spacing, at=(190, 100))[::spacing]
    sim.run(seconds=6 / 20)
    masks = []
    for _ in range(30):
        sim.step()
        masks.append(Population.of(sim.world).is_due(crows))
    assert (np.sum(masks, 0) == 1).all()
    assert np.sum(masks, 1).max() <= 14


def test_an_entity_on_an_edge_does_not_flap():
    sim = watched()
    crows, seen = thinkers(sim, 9), []
    for far_m in (11, 9.5, 11.9, 12.5, 11, 10.1, 9.9):
        crows[0].transform.x = 100 + far_m
        sim.run(seconds=5 / 20)
        seen += Population.of(sim.world).bands(crows).tolist()
    assert seen == [0, 0, 0, 1, 1, 1, 0]


def test_motion_is_smooth_where_it_is_seen_and_coarse_at_the_same_speed_elsewhere():
    sim = watched()
    crows = sim.world.spawn_many(Crow, at=[(105, 100), (120, 100), (160, 100), (600, 100)])
    for crow in crows:
        legs = [ow.GoTo((crow.transform.x, y), speed_m_s=2) for y in (101, 102, 500)]
        crow.tasks.start(ow.Sequence(*legs))
    track = []
    for _ in range(170):
        sim.step()
        track.append(np.array(crows.transform.y))
    steps = np.diff(track, axis=0)
    assert np.allclose(steps[:, :3], 0.1)
    assert sorted(steps[-80:, 3].round(6))[-3:] == [0, 4, 4]


def test_an_unseen_entity_does_not_leap_before_a_player_who_has_just_come():
    sim = watched()
    crows = sim.world.spawn_many(Crow, 40, at=(600, 100))
    for crow in crows:
        crow.tasks.start(ow.GoTo((600, 900), speed_m_s=2))
    sim.run(seconds=60 / 20)
    sim.world.sessions[0].avatar.transform.x = 600
    for _ in range(8):
        before = np.array(crows.transform.y)
        sim.step()
        assert (crows.transform.y - before).max() < 0.11


def test_a_far_entity_answers_an_event_at_once_and_an_inactive_one_does_nothing():
    sim = watched()
    far, idle = crows = thinkers(sim, 90, 5)
    idle.tasks.start(ow.GoTo((200, 100)))
    idle.presence.active = False
    thoughts = idle.mind.thoughts
    sim.world.emit(Caw())
    sim.run(seconds=2 / 20)
    assert (far.mind.heard, idle.mind.thoughts, idle.transform.x) == (1, thoughts, 105)
    assert not Population.of(sim.world).is_due(crows)[1]
    idle.presence.active = True
    sim.step()
    assert idle.mind.thoughts > thoughts
    assert idle.transform.x > 105


def test_only_what_is_ambient_and_unseen_is_cleaned_up():
    sim = watched(linger_s=2)
    world = sim.world

    def far(**options):
        return world.spawn(Crow, at=(900, 900), **options)

    kept = [far(presence={"origin": origin}) for origin in ("script", "player")]
    kept += [far(presence={"clean_up": False}), far(controller=world.sessions[0]), far()]
    world.attach(kept[-1], kept[0])
    kept += [far(visibility=ow.Visibility(always=True)), world.spawn(Crow, at=(209, 100))]
    ambient = far()
    sim.run(seconds=1.9)
    assert ambient.alive
    sim.run(seconds=0.7)
    assert not ambient.alive
    assert all(crow.alive for crow in kept)


def test_being_seen_starts_the_wait_again():
    sim = watched(linger_s=2)
    crow = sim.world.spawn(Crow, at=(900, 100))
    for x in (900, 150, 900):
        crow.transform.x = x
        sim.run(seconds=1.5)
    assert crow.alive


def test_a_lent_entity_is_cleaned_up_too():
    sim = ow.Simulation(make_game(linger_s=2))
    sim.join("ann", takes_authority=True)
    far, near = sim.world.spawn_many(Pet, at=[(900, 900), (110, 100)])
    for pet in (far, near):
        sim.world.hand_over(pet, sim.world.sessions[0])
    sim.run(seconds=1)
    assert not far.is_authority
    assert not near.is_authority
    sim.run(seconds=2)
    assert not far.alive
    assert near.alive


def test_clean_up_is_capped_in_each_tick():
    sim = watched(linger_s=0)
    crows, counts = sim.world.spawn_many(Crow, 500, at=(900, 900)), [500]
    while len(crows) and len(counts) < 40:
        sim.step()
        counts.append(len(crows))
    assert counts[-1] == 0
    assert -np.diff(counts).min() == 32


def test_the_wait_goes_on_over_a_save(tmp_path):
    sim = ow.Simulation(make_game(linger_s=2), save=tmp_path / "crows.db")
    sim.world.spawn(Crow, at=(900, 900))
    sim.run(seconds=1.5)
    sim.stop()
    sim = ow.Simulation(make_game(linger_s=2), save=tmp_path / "crows.db")
    assert 1.2 < Population.of(sim.world).unseen_s(sim.world.all(Crow))[0] < 1.7
    sim.run(seconds=1)
    assert not len(sim.world.all(Crow))
    sim.stop()


def test_the_inspector_has_a_panel():
    sim = watched()
    crow = thinkers(sim, 20, 500)[0]
    panel = dict(sim.world._game._panels)["Population"]
    assert panel(sim.world, crow)["ticks between turns"] == 5
    assert panel(sim.world, crow)["its type, by band"] == [0, 1, 0, 1]
    assert panel(sim.world, sim.world.sessions[0].avatar) is None


@pytest.mark.parametrize(
    "wrong",
    [
        {"bands": [10]},
        {"bands": {10: 0}},
        {"far_ticks": 1.5},
        {"farthest_band": 4},
        {"linger_s": -1},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(ow.DeclarationError, match=next(iter(wrong))[:4]):
        Population(**wrong)

import math

import pytest
from runners import SPEED_M_S, Blimp, Runner, Target, circling, runner_game

import overworld as ow

RADIUS_M = 0.3


def range_game(entity_type=Target, *, rewinds=True, **options):
    game, shots = circling(runner_game(**options), entity_type), []

    @game.system(ow.Phase.POST_PHYSICS, predicted=True)
    def shoot(world, dt_s):
        for runner in world.owned(Runner) if world.is_server else ():
            if runner.input.fire:
                aim = runner.input.aim_x, runner.input.aim_y
                if rewinds:
                    with world.rewind(runner.controller):
                        shots.append(len(world.within(entity_type, of=aim, radius_m=RADIUS_M)))
                else:
                    shots.append(len(world.within(entity_type, of=aim, radius_m=RADIUS_M)))

    return game, shots


def share_hit(game, shots, link, entity_type=Target, count=300):
    sim = ow.Simulation(game, seed=3)
    ann = sim.join("ann", predict=True, link=link)
    sim.run(seconds=2)
    target = ann.world.all(entity_type)[0]
    for tick in range(-60, 3 * count):
        x, y, *_ = ann.drawn(target)
        ann.set_input(aim_x=x, aim_y=y, fire=tick >= 0 and tick % 3 == 0, y=tick // 20 % 2 * 2 - 1)
        sim.step()
    sim.run(seconds=2)
    assert len(shots) == count
    return sum(shots) / count


def test_shots_at_a_target_as_it_is_drawn_hit_with_rewind_and_miss_without():
    assert share_hit(*range_game(), ow.Link(latency_ms=100, jitter_ms=30)) >= 0.99
    assert share_hit(*range_game(rewinds=False), ow.Link(latency_ms=100, jitter_ms=30)) < 0.1


@pytest.mark.parametrize(
    ("entity_type", "options"), [(Blimp, {}), (Target, {"rate_tiers": {5: 5}})], ids=str
)
def test_what_is_drawn_further_back_is_rewound_further(entity_type, options):
    game, shots = range_game(entity_type, **options)
    assert share_hit(game, shots, ow.Link(latency_ms=50), entity_type, count=50) == 1


def test_a_link_slower_than_the_limit_needs_a_longer_one():
    slow = {"link": ow.Link(latency_ms=400), "count": 20}
    assert share_hit(*range_game(), **slow) == 0
    assert share_hit(*range_game(rewind_s=1.5), **slow) == 1


def watched(**options):
    sim = ow.Simulation(circling(runner_game(**options)))
    ann = sim.join("ann", link=ow.Link(latency_ms=100))
    sim.run(seconds=3)
    return sim, ann, sim.world.all(Target)[0]


def position(entity):
    return entity.transform.x, entity.transform.y


@pytest.mark.parametrize(("claimed_s", "given_s"), [(0.3, 0.3), (3, 0.5), (-5, 0)])
def test_a_client_cannot_claim_more_than_the_limit_or_the_future(claimed_s, given_s):
    sim, ann, target = watched()
    ann.link.latency_ms = 0
    for _ in range(40):
        ann._uplink.controls.note_frame(sim.world.tick + 1 - claimed_s * 20, sim.world.time_s)
        sim.step()
    now = position(target)
    with sim.world.rewind(ann.session):
        assert math.dist(now, position(target)) == pytest.approx(given_s * SPEED_M_S, abs=0.02)
    assert position(target) == now
    assert ("rewinds_cut_short" in sim.counters) == (claimed_s > 0.5)


def test_a_client_that_draws_nothing_is_rewound_to_its_mirror():
    sim, ann, target = watched()
    seen = []
    for _ in range(6):
        sim.step()
        seen.append(position(ann.world.get(target.id)))
    with sim.world.rewind(ann.session):
        assert position(target) == pytest.approx(seen[-3], abs=0.02)


def test_a_shot_keeps_the_aim_of_the_frame_in_which_it_was_fired():
    sim, ann, _ = watched()
    ann.link.latency_ms = 0
    sim.run(seconds=3)
    controls = ann._uplink.controls
    controls.note_frame(10, sim.world.time_s)
    ann.set_input(fire=True)
    ann.set_input(aim_x=1)
    controls.note_frame(10.3, sim.world.time_s + 0.016)
    ann.set_input(aim_x=2)
    sim.step()
    assert (ann.session.input.fire, ann.session.input.aim_x) == (True, 1)
    sim.step()
    assert ann.session.input.aim_x == 2


def test_queries_leave_out_what_the_player_could_not_see():
    sim, ann, target = watched()
    world = sim.world
    world.spawn(Target, at=(101, 100), visibility=ow.Visibility(hidden=True))
    world.spawn(Blimp, at=(390, 390))
    sim.run(seconds=1)
    world.spawn(Target, at=(100, 100))
    sim.step()
    everything = world.all(Target)
    with world.rewind(ann.session):
        assert [*world.all(Target), *world.all(Blimp)] == [target]
        assert world.nearest(everything, to=ann.session.avatar) == target
        assert list(world.pairs(Runner, Target, within_m=999)) == [(ann.session.avatar, target)]
    assert len(world.all(Target)) == 3


def test_entities_are_found_in_the_past_after_their_rows_have_moved():
    sim, ann, _ = watched()
    blimps = list(sim.world.spawn_many(Blimp, at=[(100 + n, 90) for n in range(20)]))
    sim.run(seconds=1)
    for blimp in blimps[:10]:
        sim.world.despawn(blimp)
    sim.world.owned(Blimp).transform.y += 3
    sim.step()
    with sim.world.rewind(ann.session):
        sim.world.spawn_many(Blimp, 100)
        assert [position(b) for b in blimps[10:]] == [(100 + n, 90) for n in range(10, 20)]
    assert {blimp.transform.y for blimp in blimps[10:]} == {93}


def test_other_nodes_can_be_written_in_a_rewind_and_a_transform_cannot():
    sim, ann, target = watched()
    now = position(target)

    def knock_back():
        with sim.world.rewind(ann.session):
            target.vitals.health -= 10
            target.transform.x += 1

    with pytest.raises(RuntimeError, match="move them after"):
        knock_back()
    assert (target.vitals.health, position(target)) == (90, now)


def test_mistakes_with_rewind_are_named():
    sim, ann, _ = watched()
    with sim.world.rewind(ann.session), pytest.raises(RuntimeError, match="already"):
        sim.world.rewind(ann.session).__enter__()
    with sim.world.rewind(ann.session), pytest.raises(RuntimeError, match="past pose"):
        sim.world.store(ann.session.avatar)
    with pytest.raises(TypeError, match="takes a Session"):
        sim.world.rewind(None).__enter__()
    sim, ann, _ = watched(rewind_s=0)
    with pytest.raises(RuntimeError, match="rewind_s=0"):
        sim.world.rewind(ann.session).__enter__()
    with pytest.raises(ow.DeclarationError, match="at most 2"):
        runner_game(rewind_s=500)

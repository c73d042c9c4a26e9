import math

import numpy as np
import pytest
from runners import SPEED_M_S, Blimp, Target, circling, frames, runner_game, speeds

import overworld as ow


def watching(game, entity_type=Target, **link):
    sim = ow.Simulation(game)
    if not len(sim.world.all(entity_type)):
        sim.world.spawn(entity_type, at=(110, 100))
    ann = sim.join("ann", schema_only=True, link=ow.Link(**link))
    sim.run(seconds=2)
    clone = ann.world.all(entity_type.__name__)[0]
    frames(sim, ann, clone, 3)
    return sim, ann, clone


def behind_s(sim, client, clone):
    sim.step()
    real, drawn = sim.world.get(clone.id).transform, client.drawn(clone)
    return math.dist((real.x, real.y), drawn[:2]) / SPEED_M_S


def test_motion_is_even_through_jitter_and_the_delay_follows_it():
    sim, ann, target = watching(circling(runner_game()), latency_ms=50)
    clean_s = behind_s(sim, ann, target)
    assert clean_s == pytest.approx(0.05 + 1.25 / 20, abs=0.01)
    ann.link.jitter_ms = 120
    frames(sim, ann, target, 3)
    assert speeds(frames(sim, ann, target, 5)) == pytest.approx(SPEED_M_S, rel=0.3)
    assert behind_s(sim, ann, target) > clean_s + 0.08
    ann.link.jitter_ms = 0
    frames(sim, ann, target, 4)
    assert behind_s(sim, ann, target) == pytest.approx(clean_s, abs=0.01)


@pytest.mark.parametrize(
    ("entity_type", "options"), [(Blimp, {}), (Target, {"rate_tiers": {5: 4}})], ids=str
)
def test_what_is_sent_seldom_is_drawn_further_back_and_as_evenly(entity_type, options):
    sim, ann, clone = watching(circling(runner_game(**options), entity_type), entity_type)
    assert speeds(frames(sim, ann, clone, 3)) == pytest.approx(SPEED_M_S, rel=0.05)
    assert behind_s(sim, ann, clone) == pytest.approx(5.25 / 20, abs=0.01)


def test_what_moves_now_and_then_is_not_taken_for_what_is_sent_seldom():
    sim, ann, clone = watching(runner_game())
    for step in range(1, 6):
        sim.world.get(clone.id).transform.x += 1
        xs = frames(sim, ann, clone, 0.5)[:, 0]
        assert (xs[0], xs[4], xs.max()) == (109 + step, 110 + step, 110 + step)


def test_extrapolation_is_bounded_and_a_stall_leaves_no_delay():
    sim, ann, target = watching(circling(runner_game()))
    clean_s = behind_s(sim, ann, target)
    ann.link.cut()
    x, y, *_ = frames(sim, ann, target, 1)[-1]
    overshoot_m = math.dist((x, y), (target.transform.x, target.transform.y))
    assert overshoot_m == pytest.approx(0.1 * SPEED_M_S, abs=0.05)
    ann.link.restore()
    frames(sim, ann, target, 4)
    assert behind_s(sim, ann, target) == pytest.approx(clean_s, abs=0.01)


def test_a_heading_turns_the_shortest_way():
    sim, ann, clone = watching(runner_game())
    real = sim.world.get(clone.id)
    real.transform.heading = 3.0
    frames(sim, ann, clone, 1)
    real.transform.heading = -3.0
    cosines = np.cos(frames(sim, ann, clone, 1)[:, 3])
    assert cosines.max() < -0.98
    assert cosines.min() < -0.995


def test_a_teleport_snaps():
    sim, ann, clone = watching(runner_game())
    sim.world.get(clone.id).transform.x = 130
    assert set(frames(sim, ann, clone, 1)[:, 0]) == {110, 130}


def test_a_newcomer_does_not_slide_in_from_where_another_was():
    sim, ann, clone = watching(runner_game())
    sim.world.despawn(sim.world.get(clone.id))
    sim.step()
    newcomer = sim.world.spawn(Target, at=(112, 100))
    sim.step()
    assert ann.drawn(ann.world.get(newcomer.id))[:2] == (112, 100)


def test_a_selection_is_drawn_as_columns():
    sim, ann, _ = watching(circling(runner_game()))
    sim.world.spawn_many(Target, 40, at=(90, 90))
    sim.run(seconds=1)
    targets = ann.world.all("Target")
    assert ann.drawn("Target").x.tolist() == [ann.drawn(target).x for target in targets]
    assert ann.drawn(targets[:0]).heading.shape == (0,)
    with pytest.raises(ValueError, match="another world"):
        ann.drawn(sim.world.all(Target)[0])

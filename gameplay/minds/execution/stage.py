"""The stage that acts."""

import math
from typing import TYPE_CHECKING, TypeAlias

from gameplay.engine import api as ow
from gameplay.minds.decision.routes import is_hazardous, route
from gameplay.minds.decision.stage import BLOCKED_S
from gameplay.minds.execution.errand import Errand, Progress
from gameplay.minds.execution.scene import Scene
from gameplay.minds.messages import Plan
from gameplay.minds.state.columns import NOTHING, NOWHERE
from gameplay.terrain.kit import Terrain
from gameplay.terrain.layers import BLOCKED
from replication.naming import unknown

if TYPE_CHECKING:
    from gameplay.minds.society import Society

_BESIDE_M, _IN_EARSHOT_M = 1.5, 6
_MOST_APPROACHES = 3
_NO_WAY_S = 6 * BLOCKED_S
_IDLE_S = 300

Next: TypeAlias = ow.Sleep | ow.Task | None


class Execution:
    """The last stage. It starts an `Errand` for each plan, and sees it through."""

    def carry_out(self, society: "Society", plans: list[Plan]) -> None:
        """Replace what these minds were doing. A plan with no steps is a short wait."""
        columns = society._columns
        for plan in plans:
            mind, own = plan.mind, society._cast.repertoires[columns.character[plan.mind]]
            for name in (step.action for step in plan.steps if step.action not in own):
                raise ValueError(unknown(society._names[mind], "action", name, own))
            society._entities[mind].tasks.start(Errand())
            society._progress[mind] = Progress(plan.steps)
            columns.is_busy[mind], columns.must_replan[mind] = True, False
            columns.resolve[mind], columns.thought_s[mind] = plan.score, society.now_s
            society._counters["plans"] += 1

    def _advance(self, society: "Society", mind: int, errand: Errand) -> Next:
        progress = society._progress[mind]
        if not progress.steps:
            if progress.began_s is not None:
                return None
            progress.began_s, society._columns.pursuit[mind] = society.now_s, NOTHING
            society[mind]._show("waiting")
            return ow.Sleep(_IDLE_S / society._speed)
        scene = Scene(society, mind, progress.steps[0])
        if isinstance(errand.woken_by, ow.Task) and errand.woken_by.status != "done":
            _give_up(scene, _NO_WAY_S)
        elif progress.began_s is None:
            return self._approach(scene, progress, errand)
        elif self._finish(scene, progress) and len(progress.steps) > 1:
            progress = society._progress[mind] = Progress(progress.steps[1:])
            return self._approach(Scene(society, mind, progress.steps[0]), progress, errand)
        return None

    def _stop(self, society: "Society", mind: int) -> None:
        """Its errand has ended. An action that only eases needs has done a part of that."""
        progress = society._progress.pop(mind, None)
        if progress is not None and progress.steps and progress.began_s is not None:
            scene = Scene(society, mind, progress.steps[0])
            if scene.action.is_gradual:
                scene.apply(min((society.now_s - progress.began_s) / scene.action.rule.duration, 1))
            society._counters["interruptions"] += 1
        society._columns.is_busy[mind] = society._columns.is_asleep[mind] = False

    def _review(self, society: "Society") -> None:
        """Have those plan again whose goal no longer needs its earlier steps, or whose errand was
        replaced before it began, which runs no hook.
        """
        for mind, progress in list(society._progress.items()):
            if not progress.set_out_s and not progress.began_s:
                if society._entities[mind].tasks.find(Errand) is None:
                    self._stop(society, mind)
            elif len(progress.steps) > 1 and Scene(society, mind, progress.steps[-1]).can_begin():
                society._columns.must_replan[mind] = True

    def _approach(self, scene: Scene, progress: Progress, errand: Errand) -> Next:
        society, mind, step = scene.society, scene.mind, scene.step
        columns, transform = society._columns, society._entities[mind].transform
        here = transform.x, transform.y
        if not progress.approaches:
            errand.action, progress.set_out_s = step.action, society.now_s
            if (pursuit := society._cast.pursuits.index(step.action)) != columns.pursuit[mind]:
                columns.pursuit[mind], columns.pursued_since_s[mind] = pursuit, society.now_s
        if not progress.legs:
            if (goal := _destination(scene, progress, here)) is None:
                _give_up(scene, BLOCKED_S)
                return None
            if goal == here:
                return self._begin(scene, progress, here)
            progress.approaches += 1
            legs = route(here, goal, society._places.hazards)
            if legs is None or progress.approaches > _MOST_APPROACHES:
                _give_up(scene, BLOCKED_S)
                return None
            progress.legs, columns.at[mind] = legs, NOWHERE
            society[mind]._show("walking", _way_to(scene))
        leg, speed_m_s = progress.legs.pop(0), society._kit._pace_m_s(society)
        within_m = _BESIDE_M if step.person and not progress.legs else 0
        return ow.GoTo(leg, speed_m_s=speed_m_s, within_m=within_m)

    def _begin(self, scene: Scene, progress: Progress, here: tuple[float, float]) -> Next:
        society, mind, columns = scene.society, scene.mind, scene.society._columns
        if scene.step.place != NOWHERE:
            columns.at[mind] = scene.step.place
        elif scene.other is not None:
            columns.at[mind] = columns.at[scene.other]
        if not scene.can_begin() or is_hazardous(here, society._places.hazards):
            _give_up(scene, BLOCKED_S)
            return None
        progress.began_s, columns.is_asleep[mind] = society.now_s, scene.action.rule.asleep
        society[mind]._show(scene.action.label)
        return ow.Sleep(scene.action.rule.duration / society._speed)

    def _finish(self, scene: Scene, progress: Progress) -> bool:
        society = scene.society
        progress.began_s, society._columns.is_asleep[scene.mind] = None, False
        if not scene.apply():
            return False
        scene.conclude(progress.set_out_s)
        for hook in society._kit._action_hooks:
            hook(society.world, society[scene.mind], scene.step)
        return True


def _destination(
    scene: Scene, progress: Progress, here: tuple[float, float]
) -> tuple[float, float] | None:
    """`here` if it has arrived, and None if there is nowhere to go."""
    society, step = scene.society, scene.step
    if step.person:
        there = scene.person_at()
        return here if there is not None and math.dist(here, there) <= _IN_EARSHOT_M else there
    if step.place == NOWHERE or progress.approaches:
        return here
    place = society._places.all[step.place]
    is_inside = math.dist(here, place.at) <= place.radius_m + _BESIDE_M
    if is_inside and society._columns.at[scene.mind] == step.place and not scene.action.rule.spot:
        return here
    spot = scene.spot()
    if (
        society.world.kit(Terrain) is None
        or Terrain.of(society.world).read("walk", *spot) != BLOCKED
    ):
        return spot
    return place.at


def _give_up(scene: Scene, for_s: float) -> None:
    """It will not try this action there again for a while."""
    society, options = scene.society, scene.action.options
    blocked_s = society._columns.blocked_until_s[options, scene.mind]
    which = scene.slot - society._cast.options[options.start].slot
    blocked_s[which if 0 <= which < len(blocked_s) else slice(None)] = society.now_s + for_s
    society._counters["steps_given_up"] += 1


def _way_to(scene: Scene) -> str:
    society, step = scene.society, scene.step
    if step.person:
        return f"to {society.name_of(step.person).partition(' ')[0]}"
    is_home = step.place == society._columns.haunts[1, scene.mind]
    return "going home" if is_home else f"to {society._places.name(step.place)}"

"""What animals do: roam with their herd, run away, and hunt."""

import math
from typing import Any

from gameplay.damage.health import Health, hurt
from gameplay.engine import api as ow
from gameplay.sky.kit import Sky
from gameplay.terrain.kit import Terrain
from gameplay.wildlife.setup import setup_of
from gameplay.wildlife.species import Species

_FOUL = 0.5  # of rain or snow, at which animals stay put
_LOOK_AGAIN_S = 0.5
_LUNGE_M = 1.5
_MAUL_WITHIN_M = 5  # past its reach
_PLACE = ow.Float(-1e7, 1e7, step=0.1)


class Startle(ow.Message):
    x = _PLACE
    y = _PLACE


class Provoke(ow.Message):
    target = ow.Ref()


class Quarries(ow.SavedResource):
    """Whom the server has set each animal on. A holder cannot change this, as it can a task."""

    def __init__(self) -> None:
        self.by_hunter: dict[int, tuple[int, float, float]] = {}  # id, until when, next bite
        self.told_s: dict[int, float] = {}  # until when an animal is sent nothing more
        self.noises: list[tuple[float, float, float, float, float]] = []  # as `notice`, and until


def species_of(world: ow.World, animal: Any) -> Species:
    bestiary = setup_of(world)._bestiary
    return bestiary.all[bestiary.kinds[animal.appearance.species]]


def _apart_m(one: Any, other: Any) -> float:
    here, there = one.transform, other.transform
    return math.hypot(here.x - there.x, here.y - there.y)


def body_of(world: ow.World, entity: Any) -> tuple[float, float, float]:
    """A point just above its feet. In a game that leaves z alone, it stands on the land."""
    at = entity.transform
    return at.x, at.y, max(at.z, float(Terrain.of(world).floor(at.x, at.y, at.z + 0.1))) + 0.5


class Roam(ow.Task, portable=True, channel="movement", priority=-10):
    """Strolls near its leader or its home, rests between strolls, and sleeps when its kind does."""

    is_moving = ow.Bool()

    def update_authority(self, animal: Any, world: Any) -> ow.Sleep:
        """Set out, or rest."""
        species, settings, sky = species_of(world, animal), setup_of(world)._settings, Sky.of(world)
        rest_s, leader = settings.rest_s * (0.5 + world.rng.random()), animal.creature.leader
        if leader is not None and leader.health.is_dead:
            leader = None
        if leader is not None and _apart_m(animal, leader) > 2 * settings.herd_m:
            return self._stroll(animal, world, species, leader, hurry=2)
        if species.sleeps == ("night" if sky.intensity < settings.night_below else "day"):
            return self._rest(animal, "asleep", 2 * rest_s)
        if animal.creature.medium != "water":
            is_foul = animal.creature.medium != "cave" and max(sky.rain, sky.snow) > _FOUL
            if self.is_moving or is_foul:
                return self._rest(
                    animal, "roaming" if species.diet == "meat" else "grazing", rest_s
                )
        return self._stroll(animal, world, species, leader, hurry=1)

    def _rest(self, animal: Any, mood: str, seconds: float) -> ow.Sleep:
        animal.habits.mood, self.is_moving = mood, False
        self.move_to(None)
        return ow.Sleep(seconds)

    def _stroll(
        self, animal: Any, world: Any, species: Species, leader: Any, hurry: int
    ) -> ow.Sleep:
        settings, at, urges = setup_of(world)._settings, animal.transform, animal.habits.urges
        if leader is not None:
            x, y, radius_m = leader.transform.x, leader.transform.y, settings.herd_m
        else:
            x, y, radius_m = urges.home_x, urges.home_y, settings.roam_m
        angle, far, dive = world.rng.random(3).tolist()
        radius_m *= math.sqrt(far)
        x, y = x + radius_m * math.cos(angle * math.tau), y + radius_m * math.sin(angle * math.tau)
        if species.moves == "swim":
            urges.swim_z = (leader.transform.z if leader is not None else at.z) + 3 * (dive - 0.5)
        speed_m_s = min(species.walk_m_s * hurry, species.run_m_s)
        animal.habits.mood, self.is_moving = "roaming", True
        self.move_to((x, y), speed_m_s=speed_m_s, within_m=0.3)
        # The time runs out if a shore or a cave's wall is in the way.
        return ow.Sleep(1 + 1.3 * math.hypot(x - at.x, y - at.y) / speed_m_s, arrival=True)

    def on_end(self, animal: Any, world: Any) -> None:
        """It starts again, unless the animal is dead."""
        animal.habits.mood = "new"


class _Urgent(ow.Task, portable=True, channel="movement", resumes=False):
    _mood = ""

    def on_start(self, animal: Any, world: Any) -> None:
        if animal.habits.mood != "new":
            animal.habits.mood = self._mood

    def on_end(self, animal: Any, world: Any) -> None:
        if animal.habits.mood == self._mood:
            animal.habits.mood = "roaming"


class Bolt(_Urgent, priority=19):
    """Runs from a point, and makes its home where it stops."""

    _mood = "fleeing"
    x = _PLACE
    y = _PLACE
    has_begun = ow.Bool()

    def update_authority(self, animal: Any, world: Any) -> ow.Sleep | None:
        """Set out, or settle."""
        species, at, urges = species_of(world, animal), animal.transform, animal.habits.urges
        if self.has_begun:
            urges.home_x, urges.home_y = at.x, at.y
            return None
        self.has_begun, run_m = True, 10 + species.shy_m
        beyond_m = math.hypot(at.x - self.x, at.y - self.y) + run_m
        self.move_from((self.x, self.y), speed_m_s=species.run_m_s, beyond_m=beyond_m)
        return ow.Sleep(1 + run_m / species.run_m_s, arrival=True)


class Hunt(_Urgent, priority=15):
    """Chases its target until that is dead or gone, or has not been bitten for a while."""

    _mood = "hunting"
    target = ow.Ref()
    until_s = ow.Float(0, 1e10, step=0.05)

    def update_authority(self, animal: Any, world: Any) -> ow.Sleep | ow.Task | None:
        """Close in, fall on it, or give up."""
        settings, target, urges = setup_of(world)._settings, self.target, animal.habits.urges
        if isinstance(self.woken_by, Maul):
            self.until_s = self.woken_by.result or 0
        if target is not None and target.node(Health).is_dead:
            urges.hungry_s = world.time_s + settings.fed_s
        elif target is not None and world.time_s < self.until_s and self.woken_by != "lost":
            species = species_of(world, animal)
            if _apart_m(animal, target) <= _reach_m(self, species):
                self.move_to(None)
                return Maul()
            return _close_in(self, animal, target, species, until_arrival=True)
        urges.bold_s = world.time_s + settings.chase_s
        return None


class Maul(ow.Task):
    """The fight at close quarters, which the server runs. Its result is when the hunt ends."""

    def update_authority(self, animal: Any, world: Any) -> ow.Sleep | None:
        """Bite if it can, and keep close."""
        quarries, now_s = world.resource(Quarries).by_hunter, world.time_s
        target_id, until_s, bite_s = quarries.get(animal.id, (0, 0.0, 0.0))
        target, species = world.get(target_id) if target_id else None, species_of(world, animal)
        if target is None or target.node(Health).is_dead or now_s >= until_s:
            return None
        if (apart_m := _apart_m(animal, target)) > species.reach_m + _MAUL_WITHIN_M:
            self.finish(until_s)
            return None
        if apart_m <= _reach_m(self, species) and now_s >= bite_s:
            mouth, body = body_of(world, animal), body_of(world, target)
            is_level = abs(mouth[2] - body[2]) <= species.reach_m
            if is_level and Terrain.of(world).ray(mouth, body) == 1:
                settings = setup_of(world)._settings
                hurt(world, target, species.bite, by=animal, cause="bite")
                quarries[animal.id] = target_id, now_s + settings.chase_s, now_s + settings.bite_s
        return _close_in(self, animal, target, species, until_arrival=apart_m > species.reach_m)


def _reach_m(task: ow.Task, species: Species) -> float:
    """What it has just caught up with may have taken another step since."""
    return species.reach_m + (_LUNGE_M if task.woken_by == "arrival" else 0)


def _close_in(
    task: ow.Task, animal: Any, target: Any, species: Species, *, until_arrival: bool
) -> ow.Sleep:
    if species.moves == "swim":
        animal.habits.urges.swim_z = target.transform.z
    task.move_to(target, speed_m_s=species.run_m_s, within_m=0.6 * species.reach_m)
    return ow.Sleep(_LOOK_AGAIN_S, arrival=until_arrival)


def take_fright(world: ow.World, animal: Any, message: Startle) -> None:
    if not animal.health.is_dead:
        animal.tasks.start(Bolt(x=message.x, y=message.y))


def give_chase(world: ow.World, animal: Any, message: Provoke) -> None:
    if message.target is not None and not animal.health.is_dead:
        until_s = world.time_s + setup_of(world)._settings.chase_s
        animal.tasks.start(Hunt(target=message.target, until_s=until_s))

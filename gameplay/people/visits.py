"""Using a scenario point, and who holds which."""

from typing import Any

from gameplay.engine import api as ow
from gameplay.terrain.points import Point

MAX_DOING_CHARS = 32
_ARRIVES_IN_TICKS = 2  # a task that is started on a lent entity waits for it to come home


class Visitor(ow.Node):
    """Lets an entity be sent to scenario points. `doing` is what it does at one, or ""."""

    doing = ow.Text(max_chars=MAX_DOING_CHARS)


class UseScenario(ow.Task, portable=True, channel="movement", priority=8, resumes=False):
    """Goes to a point, and stays there `doing` something until the game time `until_s`."""

    ticket = ow.Int(0, 2**50)
    doing = ow.Text(max_chars=MAX_DOING_CHARS)
    x = ow.Float(-1e7, 1e7)
    y = ow.Float(-1e7, 1e7)
    heading = ow.Angle()
    until_s = ow.Float(0, 1e10)
    has_arrived = ow.Bool()

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """Set out, settle in, or leave."""
        left_s = self.until_s - world.time_s
        if self.woken_by == "lost":
            self.fail()
        if self.has_arrived or self.woken_by == "lost" or left_s < 1 / world.tick_hz:
            return None
        if self.woken_by != "arrival":
            self.move_to((self.x, self.y), within_m=0.3)
            return ow.Sleep(left_s, arrival=True)
        self.has_arrived = True
        entity.transform.heading = self.heading
        entity.node(Visitor).doing = self.doing
        return ow.Sleep(left_s)

    def on_end(self, entity: Any, world: Any) -> None:
        """Stop doing it."""
        entity.node(Visitor).doing = ""


class Reservations(ow.SavedResource):
    """A reservation counts only while its holder has the task with its ticket. Nothing has to free
    one, so none is left behind by a death, a despawn or a holder that vanishes.
    """

    def __init__(self) -> None:
        self.by_key: dict[tuple[int, int, int], tuple[int, int, int]] = {}  # id, ticket and tick
        self.tickets = 0

    def holder(self, world: ow.World, key: tuple[int, int, int]) -> Any:
        if key not in self.by_key:
            return None
        entity_id, ticket, tick = self.by_key[key]
        if (entity := world.get(entity_id)) is not None:
            task = entity.node(ow.Tasks).find(UseScenario)
            is_on_its_way = not entity.is_authority and world.tick - tick < _ARRIVES_IN_TICKS
            if is_on_its_way or (task is not None and task.ticket == ticket):
                return entity
        del self.by_key[key]
        return None

    def give(
        self, world: ow.World, entity: ow.Entity, point: Point, doing: str, until_s: float
    ) -> None:
        self.tickets += 1
        self.by_key[point.key] = entity.id, self.tickets, world.tick
        x, y, heading = point.x, point.y, point.heading
        task = UseScenario(
            ticket=self.tickets, doing=doing, x=x, y=y, heading=heading, until_s=until_s
        )
        entity.node(ow.Tasks).start(task)

    def tidy(self, world: ow.World) -> None:
        """Look at the oldest, and put it last if it still counts."""
        if self.by_key and self.holder(world, key := next(iter(self.by_key))) is not None:
            self.by_key[key] = self.by_key.pop(key)

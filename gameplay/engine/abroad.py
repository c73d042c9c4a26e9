"""What a world that is split over shards asks of the others."""

from gameplay.engine.stages import Stage
from gameplay.engine.tasks.task import Task
from replication.netobjects.entity import Entity
from replication.synctree.records import Record


class Abroad:
    """This one serves a world that is whole, where no entity is in `store.foreign`."""

    @property
    def is_lead(self) -> bool:
        return True

    def check_stage(self, stage: Stage) -> None:
        """Raise unless the game may set this stage here."""

    def send(self, entity: Entity, message: Record) -> None:
        raise NotImplementedError

    def start_task(self, entity: Entity, task: Task, channel: str, priority: int) -> None:
        raise NotImplementedError

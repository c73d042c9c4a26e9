"""The order of a tick, and the life of a world."""

import enum


class Phase(enum.IntEnum):
    """The parts of a tick, in the order that their systems run."""

    INPUT = 1
    SENSE = 2
    DECIDE = 3
    PRE_PHYSICS = 4
    PHYSICS = 5
    POST_PHYSICS = 6
    LATE = 7


class Stage(enum.Enum):
    """What a world is doing. Each system names the stages that it runs in."""

    LOADING = "loading"
    RUNNING = "running"
    PAUSED = "paused"
    STOPPING = "stopping"


NEXT_STAGES = {
    Stage.LOADING: {Stage.RUNNING, Stage.PAUSED, Stage.STOPPING},
    Stage.RUNNING: {Stage.LOADING, Stage.PAUSED, Stage.STOPPING},
    Stage.PAUSED: {Stage.LOADING, Stage.RUNNING, Stage.STOPPING},
    Stage.STOPPING: set(),
}

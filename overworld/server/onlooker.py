"""What measures a server's ticks. It only looks, so it cannot change what a world does."""

from typing import TYPE_CHECKING

from replication.netobjects.frames import Frames

if TYPE_CHECKING:
    from overworld.server.hosted_world import HostedWorld


class Onlooker:
    def before_run(self, world: "HostedWorld") -> None:
        """A world is about to do what is due."""

    def note_frames(self, world: "HostedWorld", frames: Frames) -> None:
        """These snapshots, by seat, have just been sent."""

    def after_run(self, world: "HostedWorld", steps: int, seconds: float) -> None:
        """It ran this many steps, which may be none."""

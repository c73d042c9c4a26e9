"""What passes between a player and the kit."""

from typing import Any

from gameplay.engine import api as ow

MAX_SAID_CHARS, MAX_LINE_CHARS, MAX_SUGGESTION_CHARS = 200, 600, 80


class TalkTo(ow.Command):
    """Begin a conversation with `resident`, or with none the nearest. The reply is its name."""

    resident = ow.Ref()


class TalkSay(ow.Command):
    """Say `text` in the conversation. One `TalkLine` answers it."""

    text = ow.Text(max_chars=MAX_SAID_CHARS)


class TalkLeave(ow.Command):
    """End the conversation, if there is one."""


class TalkReach(ow.Command):
    """Ask how near, in metres, a player must stand to begin a conversation."""


class TalkLine(ow.Event):
    """The `text` that a `resident` said, its `name`, and a list of `suggestions` for an answer."""

    resident = ow.Ref()
    name = ow.Text(max_chars=64)
    text = ow.Text(max_chars=MAX_LINE_CHARS)
    suggestions = ow.Data(max_bytes=2048)


class TalkEnded(ow.Event):
    """The conversation with `resident` is over, for this `reason`."""

    resident = ow.Ref()
    reason = ow.Enum("left", "farewell", "too_far", "idle", "tired", "frightened", "called_away")


class Converse(ow.Task, priority=1, resumes=False):
    """Holds a resident still while it talks. Whatever displaces it ends the conversation."""

    def update_authority(self, entity: Any, world: Any) -> ow.Sleep | None:
        """End if the conversation has, as after a load."""
        from gameplay.talk.conversations import Conversations  # which starts this task

        return ow.Sleep(2) if entity.id in world.resource(Conversations).by_resident else None

"""New files that the commands make: none replaces another, and none is left half written."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path

from gameplay.engine.errors import ReplayError
from overworld.replays.cursor import Cursor
from overworld.replays.destination import create
from overworld.replays.pictures import Marker
from overworld.replays.reel import Batch, Reel
from overworld.replays.replay import Replay
from overworld.replays.tape import Tape


@contextlib.contextmanager
def new_file(path: Path, source: Replay) -> Iterator[io.FileIO]:
    try:
        file = create(path, source._archive.header)
    except FileExistsError:
        raise ReplayError(f"{path} exists already. Remove it, or choose another name.") from None
    except OSError as error:
        raise ReplayError(f"cannot write {path}: {error.strerror}") from None
    try:
        with file:
            yield file
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def cut(replay: Replay, path: Path, first: int, last: int) -> None:
    """Write some of a recording's ticks, under their own numbers, as a whole recording."""
    archive = replay._archive
    cursor, markers = Cursor(archive), archive.markers(first, last)[::-1]

    def add(tick: int) -> None:
        due: list[Marker] = []
        while markers and markers[-1].tick <= tick:
            due.append(markers.pop())
        events = [event[1:] for event in cursor.events_at(tick)]
        reel.add(tick, cursor.picture, events, due)

    def write(batch: Batch) -> None:
        tape.write(batch)

    with new_file(path, replay) as file:
        tape, reel = Tape(file, archive.header), Reel(archive.header.schema, write)
        cursor.seek(added := first)
        add(first)
        for added in cursor.advance(last):
            if cursor.is_at_key:  # everything in it looks new, so it may as well stay a keyframe
                reel.flush()
                reel.wants_keyframe = True
            add(added)
        if added < last:
            add(last)
        reel.flush()
        tape.close([])

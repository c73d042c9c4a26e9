"""Which worlds a save holds: those that run, and those that wait there for their next player."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from gameplay.engine.engine import Engine
from gameplay.engine.errors import JoinRefused, SaveError
from gameplay.engine.saving.capturing import capture
from gameplay.engine.saving.checking import check_world
from gameplay.engine.saving.document import decode
from gameplay.engine.saving.encoding import encode
from gameplay.engine.saving.restoring import restore
from gameplay.engine.saving.scratch import Scratch
from gameplay.engine.saving.shapes import reading
from gameplay.engine.stages import Stage
from netcore.closing import CloseCode
from overworld.saving.archive import Archive
from overworld.saving.loading import refusal
from overworld.saving.moment import Moment, Source
from overworld.saving.writing import Writer
from overworld.server.hosted_world import HostedWorld
from overworld.server.stored import Stored

if TYPE_CHECKING:
    from overworld.server.host import Host


class Shelf(Stored):
    def __init__(
        self,
        host: "Host",
        archive: Archive,
        writer: Writer,
        save_soon: Callable[[], None],
    ) -> None:
        self._host = host
        self._archive = archive
        self._writer = writer
        self._save_soon = save_soon
        self._about = {  # by name, for every world that a save will hold
            name: {key: world[key] for key in ("code", "is_room", "tunables")}
            for name, world in writer.latest.worlds.items()
        }
        for name in self._about:
            with self._refusing(name), reading("its name"):
                host.directory.check_free(name)
        self._names = {about["code"]: name for name, about in self._about.items()}
        self._ended = {  # by the game, so that no join reopens them
            name for name, world in writer.latest.worlds.items() if world.get("is_ended")
        }
        self._unclaimed: set[str] = set()
        self._has_loaded = False
        self._closed: dict[str, Source] = {}  # those that stopped since the last save

    def reopen_all(self, named: list[str]) -> None:
        """Open those that were running when the save was made."""
        for name, world in self._writer.latest.worlds.items():
            if world["is_open"] and name not in self._host.worlds:
                self._host.opening.open_world(name, {}, {})
        self._unclaimed.difference_update(named)
        self._has_loaded = True

    def claim(self, name: str, tunables: Mapping[str, object]) -> bool:
        if name not in self._unclaimed:
            return False
        engine, tunables = self._host.worlds[name].engine, {**self.tunables_of(name), **tunables}
        engine.world.tunables = self._host.opening.tunables_with(tunables)
        self._note_running(engine, tunables, is_room=self._about[name]["is_room"])
        self._unclaimed.remove(name)
        return True

    def code_of(self, name: str) -> str | None:
        return self._about[name]["code"] if name in self._about else None

    def tunables_of(self, name: str) -> dict[str, object]:
        still_good = {}
        for key, value in self._about[name]["tunables"].items() if name in self._about else ():
            with contextlib.suppress(ValueError):
                self._host.opening.tunables_with({key: value})
                still_good[key] = value
        return still_good

    def name_of(self, code: str) -> str | None:
        return self._names.get(code)

    def reopen(self, name: str | None, address: str | None) -> HostedWorld | None:
        if name not in self._about or name in self._ended:
            return None
        return self._host.opening.open_room(name, {}, "", True, address)

    def check_room(self, name: str | None) -> None:
        most = self._host.limits.saved_worlds
        if self._host.game.rooms.saved and name not in self._about and len(self._about) >= most:
            reason = f"the save holds {most:,} worlds (the limit `saved_worlds`)"
            raise JoinRefused._with(CloseCode.TOO_MANY_ROOMS, reason)

    def start(self, engine: Engine, tunables: Mapping[str, object], *, is_room: bool) -> None:
        name = engine.world.name
        if name in self._about:
            self._restore(engine)
            if not self._has_loaded:
                self._unclaimed.add(name)
            is_room = self._about[name]["is_room"]
        else:
            engine.start()
            if is_room and not engine.game.rooms.saved:
                return
        self._note_running(engine, tunables, is_room=is_room)
        self._names[engine.room.code] = name
        self._ended.discard(name)

    def _note_running(
        self, engine: Engine, tunables: Mapping[str, object], *, is_room: bool
    ) -> None:
        """Only a world's own tunables are kept. The server's are given at each start."""
        plain = engine.world.tunables._to_plain()
        given = {str(key).strip().lower().replace("-", "_") for key in tunables}
        own = {name: value for name, value in plain.items() if name.lower() in given}
        about = {"code": engine.room.code, "is_room": is_room, "tunables": own}
        self._about[engine.world.name] = about

    def _restore(self, engine: Engine) -> None:
        name, cls = engine.world.name, engine.game._profile
        with self._refusing(name):
            if (closed := self._closed.get(name)) is not None and closed.engine is not None:
                chunks = list(encode(capture(closed.engine, Scratch(), has_stopped=True)))
            else:
                digests = self._writer.latest.worlds[name]["chunks"]
                chunks = [self._archive.chunk(digest, f"world {name!r}") for digest in digests]
            with reading("a part of it"):
                check_world(saved := decode(chunks))
                if saved.facts["room"]["code"] != engine.room.code:
                    raise ValueError("its code is not the one that is listed")
        for each in saved.types:
            engine.around.ids.reserve(int(each.own["id"].max(initial=0)))
        # Its players leave as it loads, and what they carry is lost if a profile fails only then.
        for session in saved.facts["sessions"] if cls else ():
            self._host.profiles.of(session["account"], cls)
        with self._refusing(name):
            restore(engine, saved)
        self._host.counters["worlds_loaded"] += 1

    @contextlib.contextmanager
    def _refusing(self, name: str) -> Iterator[None]:
        try:
            yield
        except SaveError as error:
            problem = SaveError(f"in world {name!r}, {error}")
            raise refusal(self._archive, self._writer.latest.number, problem) from error.__cause__

    def note_stopping(self, world: HostedWorld, *, is_ended: bool) -> None:
        engine, name = world.engine, world.engine.world.name
        self._unclaimed.discard(name)
        if (about := self._about.get(name)) is None:
            return
        self._save_soon()
        is_saved = name in self._writer.latest.worlds
        if (is_ended and about["is_room"]) or (_has_not_begun(engine) and not is_saved):
            del self._names[self._about.pop(name)["code"]]
            self._closed[name] = Source(about, None)
            return
        if is_ended:
            self._ended.add(name)
        standing = {"is_open": not (is_ended or world.was_emptied), "is_ended": is_ended}
        self._closed[name] = Source(about | standing, engine)

    def sources(self) -> dict[str, Source]:
        """All that the next save must write, or forget."""
        return self._closed | {
            name: Source(self._about[name] | {"is_open": True}, world.engine, world)
            for name, world in self._host.running().items()
            if name in self._about and not _has_not_begun(world.engine)
        }

    def note_saved(self, moment: Moment) -> None:
        for name in self._closed.keys() & moment.worlds.keys():
            saved = moment.sources[name]
            if saved is self._closed[name] or (saved.world and not saved.world.has_stopped):
                del self._closed[name]


def _has_not_begun(engine: Engine) -> bool:
    """Whatever its `on_start` is still waiting for would be lost, so it starts afresh instead."""
    return engine.last_live_stage is Stage.LOADING and not engine.running_ticks

"""The JSON API. A handler runs on the server's loop, and so always between ticks."""

import asyncio
import itertools
import logging
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated, Any

from aiohttp import web
from pydantic import Field

from gameplay.engine.errors import SaveError
from gameplay.engine.stages import Stage
from gameplay.engine.whereabouts import within
from overworld.admin.asking import (
    Asked,
    InWorld,
    Refusal,
    answer,
    body_of,
    query_of,
    world_of,
    worlds_of,
)
from overworld.admin.describing import describe_session, describe_tunables, describe_world
from overworld.server.hosted_world import HostedWorld

if TYPE_CHECKING:
    from overworld.server.server import Server

log = logging.getLogger("overworld.admin")

MAX_PAGE = 500
MAX_STEPS = 1000
STEP_WITHIN_S = 10.0


class Page(InWorld):
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 100


class Step(InWorld):
    ticks: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 1


class Broadcast(InWorld):
    text: str


class Tune(InWorld):
    values: dict[str, Any]


class Api:
    def __init__(self, server: "Server") -> None:
        self._server, self._host = server, server._host

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/readyz", self._readiness),
            web.get("/api/worlds", self._worlds),
            web.get("/api/sessions", self._sessions),
            web.get("/api/tunables", self._tunables),
            web.post("/api/tunables", self._tune),
            web.post("/api/broadcast", self._broadcast),
            web.post("/api/pause", self._pause),
            web.post("/api/resume", self._resume),
            web.post("/api/step", self._step),
            web.post("/api/save", self._save),
        ]

    async def _readiness(self, _request: web.Request) -> web.Response:
        host, why = self._host, None
        worlds = host.running().values()
        is_open = any(world.attendance.is_open for world in worlds)
        if host.is_draining:
            why = "the server is shutting down"
        elif not is_open and (worlds or not host.game.rooms.clients_create):
            why = "no world has finished loading" if worlds else "every world has stopped"
        status = HTTPStatus.OK if why is None else HTTPStatus.SERVICE_UNAVAILABLE
        return answer({"ready": why is None, "why": why}, status)

    async def _worlds(self, request: web.Request) -> web.Response:
        page = query_of(request, Page)
        worlds = worlds_of(self._host, page.world)
        shown = worlds[page.offset : page.offset + page.limit]
        return answer({"total": len(worlds), "worlds": list(map(describe_world, shown))})

    async def _sessions(self, request: web.Request) -> web.Response:
        page = query_of(request, Page)
        worlds = worlds_of(self._host, page.world)
        pairs = ((world, each) for world in worlds for each in world.engine.roster.by_id.values())
        shown = itertools.islice(pairs, page.offset, page.offset + page.limit)
        total = sum(len(world.engine.roster.by_id) for world in worlds)
        return answer({"total": total, "sessions": [describe_session(*pair) for pair in shown]})

    async def _tunables(self, request: web.Request) -> web.Response:
        return self._tunables_of(query_of(request, InWorld).world)

    def _tunables_of(self, name: str | None) -> web.Response:
        if name is None:
            values = self._host.opening.tunables_with({})
        else:
            values = world_of(self._host, name).engine.world.tunables
        return answer({"tunables": describe_tunables(values)})

    async def _tune(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Tune)
        worlds_of(self._host, asked.world)
        try:
            self._server.tune(asked.values, world=asked.world)
        except ValueError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, f"No tunable was changed: {error}") from None
        return self._tunables_of(asked.world)

    async def _broadcast(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Broadcast)
        worlds_of(self._host, asked.world)
        try:
            told = self._server.broadcast(asked.text, world=asked.world)
        except ValueError as error:
            raise Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None
        log.info("Broadcast to %d sessions: %r", told, asked.text)
        return answer({"sessions": told})

    async def _pause(self, request: web.Request) -> web.Response:
        return self._restage(await body_of(request, InWorld), Stage.RUNNING, Stage.PAUSED)

    async def _resume(self, request: web.Request) -> web.Response:
        return self._restage(await body_of(request, InWorld), Stage.PAUSED, Stage.RUNNING)

    def _restage(self, asked: InWorld, before: Stage, after: Stage) -> web.Response:
        worlds = worlds_of(self._host, asked.world)
        if asked.world is not None:
            _require_stage(worlds[0], before, after)
        _require_lead(*worlds)
        changed = [world.engine for world in worlds if world.engine.stage is before]
        for world in worlds:
            if world.engine.stage in (before, after):  # the second ends a step that is under way
                world.engine.world.stage = after
                world.door.stays_open = after is Stage.PAUSED
        for engine in changed:
            with within(engine):
                log.info("An operator set the world to %s", after.value)
        return answer({"changed": [engine.world.name for engine in changed]})

    async def _step(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Step)
        world = world_of(self._host, asked.world)
        _require_stage(world, Stage.PAUSED)
        _require_lead(world)
        if world.engine.around.is_lockstep and not world.engine.room.players:
            raise Refusal(HTTPStatus.CONFLICT, "a world in lockstep takes no step without a player")
        engine, deadline_s = world.engine, self._host.now_s() + STEP_WITHIN_S
        engine.world.stage = Stage.RUNNING
        engine.pause_at = engine.running_ticks + asked.ticks
        while engine.pause_at and self._host.now_s() < deadline_s:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        if world.has_stopped:
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the world stopped during the step")
        status = HTTPStatus.ACCEPTED if engine.pause_at else HTTPStatus.OK
        return answer(describe_world(world), status)

    async def _save(self, request: web.Request) -> web.Response:
        await body_of(request, Asked)
        worlds_of(self._host, None)
        try:
            return answer({"save": await self._server.save()})
        except SaveError as error:
            has_none = self._host.saver is None
            status = HTTPStatus.CONFLICT if has_none else HTTPStatus.INTERNAL_SERVER_ERROR
            raise Refusal(status, str(error)) from None


def _require_lead(*worlds: HostedWorld) -> None:
    if not all(world.engine.world.is_lead for world in worlds):
        problem = "only the lead shard sets the stage of a world that is split; see /api/cluster"
        raise Refusal(HTTPStatus.CONFLICT, problem)


def _require_stage(world: HostedWorld, *stages: Stage) -> None:
    if (stage := world.engine.stage) not in stages:
        name, wanted = world.engine.world.name, stages[0].value
        raise Refusal(HTTPStatus.CONFLICT, f"the world {name!r} is {stage.value}, not {wanted}")

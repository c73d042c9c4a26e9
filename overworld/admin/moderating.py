"""The API's kicks and bans."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import asdict
from http import HTTPStatus
from typing import TYPE_CHECKING, Annotated

from aiohttp import web
from pydantic import Field

from gameplay.engine.whereabouts import within
from overworld.access.bans import MAX_REASON_CHARS
from overworld.admin.asking import (
    Asked,
    InWorld,
    Refusal,
    answer,
    body_of,
    query_of,
    session_of,
    world_of,
)

if TYPE_CHECKING:
    from overworld.server.server import Server

log = logging.getLogger("overworld.admin")


class Kick(InWorld):
    session: int | None = None
    account: str | None = None
    reason: Annotated[str, Field(max_length=MAX_REASON_CHARS)] = "removed by the operator"


class Subject(Asked):
    account: str | None = None
    address: str | None = None


class Ban(Subject):
    reason: str = ""
    seconds: float | None = None


@contextlib.contextmanager
def _refusing_bad_values() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None


class Moderating:
    def __init__(self, server: "Server") -> None:
        self._server = server

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/kick", self._kick),
            web.post("/api/ban", self._ban),
            web.post("/api/unban", self._unban),
            web.get("/api/bans", self._bans),
        ]

    async def _kick(self, request: web.Request) -> web.Response:
        match asked := await body_of(request, Kick):
            case Kick(session=int(session_id), account=None):
                world = world_of(self._server._host, asked.world)
                session = session_of(world, session_id)
                kicked = self._server.kick(session, asked.reason)
                with within(world.engine, session):
                    log.info("Kicked %r: %r", session.name, asked.reason)
            case Kick(session=None, account=str(account), world=None):
                with _refusing_bad_values():
                    kicked = self._server.kick(account, asked.reason)
                log.info("Kicked the account %r: %r", account, asked.reason)
            case _:
                problem = "a kick takes a session with its world, or else an account"
                raise Refusal(HTTPStatus.BAD_REQUEST, problem)
        return answer({"kicked": kicked})

    async def _ban(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Ban)
        with _refusing_bad_values():
            kicked = self._server.ban(asked.account, asked.address, asked.reason, asked.seconds)
        log.info("Banned: %r", asked.model_dump(exclude_defaults=True))
        return answer({"kicked": kicked})

    async def _unban(self, request: web.Request) -> web.Response:
        asked = await body_of(request, Subject)
        with _refusing_bad_values():
            if not self._server.unban(asked.account, asked.address):
                raise Refusal(HTTPStatus.NOT_FOUND, "there is no ban on exactly that")
        log.info("Lifted a ban: %r", asked.model_dump(exclude_defaults=True))
        return answer({"lifted": True})

    async def _bans(self, request: web.Request) -> web.Response:
        query_of(request, Asked)
        return answer({"bans": list(map(asdict, self._server.bans))})

"""Reading an admin request, and refusing one in words."""

import asyncio
import json
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, TypeVar

import pydantic
from aiohttp import web

from gameplay.engine.session import Session
from overworld.server.host import Host
from overworld.server.hosted_world import HostedWorld
from overworld.server.steering import worlds_named
from replication.naming import unknown

MAX_BODY_BYTES = 262_144
BODY_WITHIN_S = 10.0


class Refusal(Exception):
    def __init__(self, status: int, problem: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(problem)
        self._status, self._headers = status, headers

    def response(self) -> web.Response:
        return answer({"error": str(self)}, self._status, self._headers)


class Asked(pydantic.BaseModel, extra="forbid", allow_inf_nan=False):
    """The keys of a body, or of a query."""


class InWorld(Asked):
    world: str | None = None


A = TypeVar("A", bound=Asked)


def answer(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> web.Response:
    text = f"{json.dumps(value, default=repr)}\n"
    return web.Response(text=text, status=status, headers=headers, content_type="application/json")


def query_of(request: web.Request, shape: type[A]) -> A:
    return _checked(dict(request.query), shape, is_strict=False)


async def body_of(request: web.Request, shape: type[A]) -> A:
    if request.query:  # or a world that was named there would be taken for every world
        raise Refusal(HTTPStatus.BAD_REQUEST, "a POST takes its keys in a JSON body, not a query")
    try:
        async with asyncio.timeout(BODY_WITHIN_S):
            raw = await request.read()
        sent = json.loads((raw.strip() and raw) or b"{}")
    except web.HTTPRequestEntityTooLarge as error:
        raise Refusal(error.status, f"a body is at most {MAX_BODY_BYTES} bytes") from None
    except (TimeoutError, ConnectionError):
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "the body did not arrive in time") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, f"the body is not JSON: {error}") from None
    if not isinstance(sent, dict):
        raise Refusal(HTTPStatus.BAD_REQUEST, "the body must be a JSON object")
    return _checked(sent, shape, is_strict=True)


def _checked(sent: dict[str, Any], shape: type[A], *, is_strict: bool) -> A:
    for key in sent:
        if key not in shape.model_fields:
            problem = unknown("This request", "key", key, shape.model_fields)
            raise Refusal(HTTPStatus.BAD_REQUEST, problem)
    try:
        return shape.model_validate(sent, strict=is_strict)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise Refusal(HTTPStatus.BAD_REQUEST, f"{first['loc'][0]}: {first['msg']}") from None


def worlds_of(host: Host, name: str | None) -> list[HostedWorld]:
    """The world of that name, or else all."""
    if host.is_draining:
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the server is shutting down")
    try:
        return worlds_named(host, name)
    except LookupError as error:
        raise Refusal(HTTPStatus.NOT_FOUND, str(error)) from None


def world_of(host: Host, name: str | None) -> HostedWorld:
    """The name can be left out if there is only one."""
    if len(worlds := worlds_of(host, name)) != 1:
        problem = f"the server has {len(worlds)} worlds, so name one with the key world"
        raise Refusal(HTTPStatus.BAD_REQUEST, problem)
    return worlds[0]


def session_of(world: HostedWorld, session_id: int) -> Session:
    if (session := world.engine.roster.by_id.get(session_id)) is None:
        problem = f"the world {world.engine.world.name!r} has no session {session_id}"
        raise Refusal(HTTPStatus.NOT_FOUND, problem)
    return session

"""The inspector's files, which hold no data, and the routes that its page asks for data."""

import heapq
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, Literal

from aiohttp import web
from pydantic import Field

import client_sdk
from gameplay.engine.session import Session
from overworld.admin.asking import InWorld, Refusal, answer, query_of, session_of, world_of
from overworld.admin.describing import backlog_of, describe_session, describe_world
from overworld.inspector.charting import chart
from overworld.inspector.entities import describe_entity
from overworld.inspector.watch import Watch
from overworld.server.host import Host
from overworld.server.hosted_world import HostedWorld

MAX_WATCHED_WORLDS = 8
LISTED_SESSIONS = 50
_OWN, _VIEWER = Path(__file__).with_name("web"), Path(client_sdk.__file__).parent / "web/viewer"
_FROM_VIEWER = "dom.js", "palette.js", "icon.svg"
_KINDS = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def page_routes() -> list[web.RouteDef]:
    files = {f"/inspector/{path.name}": path for path in _OWN.iterdir() if path.suffix in _KINDS}
    files |= {f"/client_sdk/web/viewer/{name}": _VIEWER / name for name in _FROM_VIEWER}
    files["/"] = files.pop("/inspector/index.html")

    async def send(request: web.Request) -> web.Response:
        path = files[request.path]
        return web.Response(
            body=path.read_bytes(), content_type=_KINDS[path.suffix], charset="utf-8"
        )

    return [web.get(url, send) for url in files]


class Seen(InWorld):
    session: int | None = None


class Overview(Seen):
    order: Literal["id", "round_trip_ms", "backlog_bytes", "bytes_per_s"] = "id"
    name: Annotated[str, Field(max_length=100)] = ""


class Area(Seen):
    left: float = -1e9
    bottom: float = -1e9
    right: float = 1e9
    top: float = 1e9


class Chosen(Seen):
    id: int


class Inspector:
    def __init__(self, host: Host) -> None:
        self._host = host

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/inspect/overview", self._overview),
            web.get("/inspect/map", self._map),
            web.get("/api/entity", self._entity),
            web.get("/api/cluster", self._cluster),
        ]

    def _watch(self, world: HostedWorld) -> Watch:
        host = self._host
        watches = [each for each in host.onlookers if isinstance(each, Watch)]
        watch = next((each for each in watches if each.world is world), None) or Watch(world)
        if watch not in watches:
            if len(watches) >= MAX_WATCHED_WORLDS:
                host.onlookers.remove(min(watches, key=lambda each: each.asked_s))
            host.onlookers.append(watch)
        watch.asked_s = host.now_s()
        return watch

    async def _overview(self, request: web.Request) -> web.Response:
        asked = query_of(request, Overview)
        world = world_of(self._host, asked.world)
        engine, watch, game = world.engine, self._watch(world), self._host.game
        figures, looks = watch.figures(), engine.store.schema.looks
        orders: dict[str, Callable[[Session], float]] = {
            "id": lambda session: -session.id,
            "round_trip_ms": lambda session: session.round_trip_s or 0,
            "backlog_bytes": backlog_of,
            "bytes_per_s": watch.rate_of,
        }

        def described(session: Session) -> dict[str, Any]:
            view = {"viewpoint": session.viewpoint, "view_m": min(session.view_m, 1e9)}
            return describe_session(world, session) | view | {"bytes_per_s": watch.rate_of(session)}

        wanted, chosen = asked.name.casefold(), engine.roster.by_id.get(asked.session or 0)
        found = [each for each in engine.roster.by_id.values() if wanted in each.name.casefold()]
        types = [
            {"name": name, "count": table.count, "color": looks.get(name, {}).get("color")}
            for table in engine.store.tables
            for name in [table.layout.name]
        ]
        unplaced = (table for table in engine.store.tables if not table.layout.is_placed)
        return answer(
            {
                "game": game.name,
                "size_m": game.size_m,
                "budget_ms": 1000 / game.tick_hz,
                "world": describe_world(world),
                "types": types,
                "unplaced": [
                    {"type": table.layout.name, "id": entity_id}
                    for table in unplaced
                    for entity_id in table.ids[: min(table.count, 8)].tolist()
                ],
                "lent": len(engine.lender.ledger.lent),
                "foreign": len(engine.store.foreign),
                "cluster": self._host.survey_cluster(),
                "sessions_found": len(found),
                "sessions": [
                    *map(described, heapq.nlargest(LISTED_SESSIONS, found, orders[asked.order]))
                ],
                "chosen": chosen and described(chosen),
                **figures,
            }
        )

    async def _map(self, request: web.Request) -> web.Response:
        area = query_of(request, Area)
        engine = world_of(self._host, area.world).engine
        box = area.left, area.bottom, area.right, area.top
        points, total = chart(engine, box, engine.roster.by_id.get(area.session or 0))
        return web.Response(body=points, headers={"Entities": str(total)})

    async def _cluster(self, request: web.Request) -> web.Response:
        if (survey := self._host.survey_cluster()) is None:
            raise Refusal(HTTPStatus.NOT_FOUND, "this server is no shard of a cluster")
        return answer(survey)

    async def _entity(self, request: web.Request) -> web.Response:
        asked = query_of(request, Chosen)
        world = world_of(self._host, asked.world)
        session = None if asked.session is None else session_of(world, asked.session)
        if (entity := world.engine.store.get(asked.id)) is None:
            raise Refusal(HTTPStatus.NOT_FOUND, f"this world has no entity {asked.id}")
        return answer(describe_entity(world.engine, entity, session))

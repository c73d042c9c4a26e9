"""What the game's port answers to plain HTTP."""

import json
from http import HTTPStatus
from typing import TYPE_CHECKING

from netcore.server_link import Page

if TYPE_CHECKING:
    from overworld.server.host import Host


class Pages:
    def __init__(self, host: "Host") -> None:
        self._host = host

    def page_for(self, path: str) -> Page:
        host = self._host
        host.counters["http_requests"] += 1
        if path == "/healthz":
            health = {
                "status": "draining" if host.is_draining else "ok",
                "worlds": len(host.running()),
                "players": host.players,
            }
            status = HTTPStatus.SERVICE_UNAVAILABLE if host.is_draining else HTTPStatus.OK
            return Page(status, json.dumps(health) + "\n", "application/json")
        if path == "/":
            text = f"An Overworld server, running {host.game.name}. Join it over WebSocket.\n"
            return Page(HTTPStatus.OK, text)
        return Page(HTTPStatus.NOT_FOUND, "There is no such page.\n")

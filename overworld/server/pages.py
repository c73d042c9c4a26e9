"""What the game's port answers to plain HTTP: its health, the viewer, and the game's own pages."""

import json
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from websockets.http11 import Request

import client_sdk
from gameplay.engine.game import Game
from netcore.plain_http import METHODS, WRONG_METHOD, Page
from overworld.server.folder import NOT_FOUND, Folder
from replication.synctree.fields import DeclarationError

if TYPE_CHECKING:
    from overworld.server.host import Host

_PREFIX = "/overworld"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'"
)


class Pages:
    def __init__(self, host: "Host") -> None:
        self._host = host
        self._ours = Folder(
            Path(client_sdk.__file__).with_name("web"), {"Content-Security-Policy": _POLICY}
        )
        check_pages(host.game)
        self._theirs = None if host.game.web is None else Folder(host.game.web)

    def page_for(self, request: Request) -> Page:
        self._host.counters["http_requests"] += 1
        raw_path, _, query = request.path.partition("?")
        if raw_path == "/healthz":
            return self._health()
        if request.method not in METHODS:
            return WRONG_METHOD
        path, tags = unquote(raw_path), ", ".join(request.headers.get_all("If-None-Match"))
        if not path.startswith("/"):
            return NOT_FOUND
        is_ours = path.startswith(f"{_PREFIX}/")
        folder, inner = (self._ours, path[len(_PREFIX) :]) if is_ours else (self._theirs, path)
        page = NOT_FOUND if folder is None else folder.page(inner, tags)
        if page is not NOT_FOUND:
            return page
        if path == "/" and folder is None:
            return self._ours.page("/viewer/", tags)
        if path == "/favicon.ico":
            return self._ours.page("/viewer/icon.svg", tags)
        if folder is not None and folder.has_index(inner):  # its relative links need the slash
            place = f"{quote(path.rpartition('/')[2])}/" + (query and f"?{quote(query, '=&%+')}")
            return Page(HTTPStatus.TEMPORARY_REDIRECT, headers={"Location": place})
        return NOT_FOUND

    def _health(self) -> Page:
        host = self._host
        health = {
            "status": "draining" if host.is_draining else "ok",
            "worlds": len(host.running()),
            "players": host.players,
        }
        status = HTTPStatus.SERVICE_UNAVAILABLE if host.is_draining else HTTPStatus.OK
        return Page(status, f"{json.dumps(health)}\n".encode(), "application/json")


def check_pages(game: Game) -> None:
    """Raise DeclarationError now for what would otherwise fail when a browser first comes."""
    _ = game._blueprint().schema.looks
    if game.web is not None and not game.web.is_dir():
        hint = ' For one beside the game\'s file, write web=Path(__file__).parent / "web".'
        raise DeclarationError(
            f"{game.name} has web={str(game.web)!r}, but there is no folder {game.web.absolute()}."
            + ("" if game.web.is_absolute() else hint)
        )

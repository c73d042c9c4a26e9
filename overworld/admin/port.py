"""The admin port: HTTP on loopback, where everything but the inspector's files takes the token."""

import hmac
import logging
import re
import socket
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web
from aiohttp.typedefs import Handler

from gameplay.engine.whereabouts import within
from overworld.admin.admin_token import find_token
from overworld.admin.api import Api
from overworld.admin.asking import MAX_BODY_BYTES, Refusal
from overworld.admin.metrics import Metrics
from overworld.admin.moderating import Moderating
from overworld.inspector.routes import Inspector, page_routes
from overworld.server.binding import explaining

if TYPE_CHECKING:
    from overworld.server.server import Server

log = logging.getLogger("overworld.admin")

# aiohttp quotes a malformed request in its log, and that may hold the token.
_SILENT = logging.Logger("overworld.admin.http", logging.CRITICAL + 1)
_LOOPBACK = "127.0.0.1"
# Any port, since a tunnel's may differ
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_CLOSE_S = 1.0
_IDLE_S = 75.0


class AdminPort:
    def __init__(self, server: "Server", port: int, token_path: Path | None) -> None:
        self._host = host = server._host
        self.token, self._token_origin = find_token(token_path)
        inspector = Inspector(host)
        host.onlookers.append(metrics := Metrics(host))
        pages = page_routes()
        self._open_handlers = {page.handler for page in pages}
        self.app = web.Application(middlewares=[self._guard], client_max_size=MAX_BODY_BYTES)
        self.app.add_routes(
            [
                *pages,
                *metrics.routes(),
                *Api(server).routes(),
                *Moderating(server).routes(),
                *inspector.routes(),
            ]
        )
        self._runner = web.AppRunner(
            self.app,
            access_log=None,
            logger=_SILENT,
            shutdown_timeout=_CLOSE_S,
            keepalive_timeout=_IDLE_S,
            auto_decompress=False,
        )
        with explaining(_LOOPBACK, port):
            self._socket = socket.create_server((_LOOPBACK, port))
        self.url = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}"

    async def start(self) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket).start()
        log.info("The admin port is %s/, and its token is in %s", self.url, self._token_origin)

    async def stop(self) -> None:
        if self._runner.server is not None:
            await self._runner.cleanup()
        self._socket.close()

    def _admit(self, request: web.Request) -> None:
        # A page on another site can point its own name at loopback, but cannot change this header.
        if not _LOCAL_HOST.fullmatch(request.headers.get("Host", "")):
            raise Refusal(HTTPStatus.FORBIDDEN, "the Host header must be 127.0.0.1 or localhost")
        if request.match_info.handler in self._open_handlers:
            return
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        is_ours = hmac.compare_digest(given.strip().encode(errors="replace"), self.token.encode())
        if not is_ours or scheme.lower() != "bearer":
            self._host.counters["admin_refusals"] += 1
            problem = "this needs the admin token, as the header Authorization: Bearer TOKEN"
            raise Refusal(HTTPStatus.UNAUTHORIZED, problem, {"WWW-Authenticate": "Bearer"})

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._admit(request)
            with within(None):
                response = await handler(request)
        except Refusal as refusal:
            response = refusal.response()
        except web.HTTPMethodNotAllowed as error:
            allowed = ", ".join(sorted(error.allowed_methods))
            problem = f"this path takes {allowed}"
            response = Refusal(error.status, problem, {"Allow": allowed}).response()
        except web.HTTPNotFound as error:
            response = Refusal(error.status, "there is no such path").response()
        except Exception as error:
            if (more := self._host.throttle.passes(("admin", type(error)))) is not None:
                log.exception("An admin request failed%s", more)
            problem = "the request failed; the server's log says why"
            response = Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, problem).response()
        response.headers.update(_HEADERS)
        return response

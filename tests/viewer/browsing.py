"""Real Chromium on a real server, and a link between them that can be cut."""

import asyncio
import contextlib
import time
from urllib.parse import urlsplit

from playwright.async_api import async_playwright
from web.programs import chromium

import overworld as ow
from benchmarks.viewer import QUIET_FLAGS

PATIENCE_S = 60
DESKTOP = {"viewport": {"width": 800, "height": 560}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
# With no GPU, a page at 60 frames a second takes a core from the server and the other tests.
_FEWER_FRAMES = """{
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (draw) => setTimeout(request, 50, draw);
}"""


@contextlib.asynccontextmanager
async def launched():
    path = chromium()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)
        yield browser
        await browser.close()


class Site:
    """A server, and the pages that are open on it."""

    def __init__(self, browser, server):
        self.server, self.world, self.port = server, server.world, urlsplit(server.url).port
        self.errors, self.pages = [], []
        self._browser = browser

    async def open(self, path="/", *, port=None, device=DESKTOP, status="playing"):
        page = await self._browser.new_page(**device)
        self.pages.append(page)
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        await page.add_init_script(_FEWER_FRAMES)
        await page.goto(f"http://127.0.0.1:{port or self.port}{path}")
        awaited = f".ow-badge[data-status={status}]" if status else ".ow-picker"
        await page.locator(awaited).wait_for()
        if status == "playing":
            await frames(page)
        return page


@contextlib.asynccontextmanager
async def visiting(browser, game, **options):
    """Fails if any page logs an error."""
    async with ow.serve(game, port=0, seed=1, **options) as server:
        site = Site(browser, server)
        try:
            yield site
        finally:
            errors = list(site.errors)
            for page in site.pages:
                await page.close()
        assert errors == []


async def holds(page, expression):
    """Wait for an expression to be true in the page. (Its policy forbids playwright's own wait.)"""
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := await page.evaluate(expression)):
        assert time.monotonic() < deadline_s, f"still false: {expression}"
        await asyncio.sleep(0.02)
    return result


async def frames(page, count=2):
    for _ in range(count):
        await page.evaluate("new Promise(requestAnimationFrame)")


async def place_of(page, entity_id):
    """Where on the screen an entity was drawn in the last frame."""
    sprites = "viewer.scene.batches.flatMap((batch) => batch.sprites)"
    found = f"{sprites}.filter((s) => s.entity.id === {entity_id}).map((s) => [s.x, s.y])[0]"
    return await holds(page, found)


class Proxy:
    """A loopback relay whose connections can be broken, or held up on their way to the server."""

    def __init__(self, to_port):
        self._to_port, self._writers = to_port, []
        self.upstream = asyncio.Event()
        self.upstream.set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        self.upstream.set()

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()

    async def _relay(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._to_port)
        self._writers += [writer, far_writer]
        await asyncio.gather(
            self._pump(reader, far_writer, self.upstream), self._pump(far_reader, writer)
        )

    async def _pump(self, reader, writer, gate=None):
        with contextlib.suppress(ConnectionError), contextlib.closing(writer):
            while data := await reader.read(65536):
                if gate:
                    await gate.wait()
                writer.write(data)

"""The browser's viewer, in headless Chromium."""

import asyncio
import shutil
from dataclasses import dataclass

import overworld as ow
from benchmarks.results import Result
from overworld.games.creatures import Creatures
from overworld.games.crowd import Tunables
from overworld.games.walkers import Move, Walkers

ENTITIES = 2000
TARGET_MS = 8
WINDOW = (1280, 720)
# The shell has no window to build, so it opens a page in a third of the time.
BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

# Reading a pixel back makes the browser rasterise the frame at once, so that it can be timed.
_MEASURE = """async (seconds) => {
  const frame = () => new Promise(requestAnimationFrame);
  while (!globalThis.viewer) await frame(); // the page asks about rooms first
  const { client, meter, scene, surface } = viewer;
  const context = surface.canvas.getContext("2d");
  await client.ready;
  for (let n = 0; n < 30; n++) await frame();
  const before = { decodeMs: client.decodeMs, tick: client.tick, ...meter.totals };
  let [rasterMs, fewest] = [0, Infinity];
  for (const endMs = performance.now() + 1000 * seconds; performance.now() < endMs; ) {
    await frame();
    const startedMs = performance.now();
    context.getImageData(0, 0, 1, 1);
    rasterMs += performance.now() - startedMs;
    fewest = Math.min(fewest, scene.count);
  }
  const frames = meter.totals.frames - before.frames;
  return {
    entities: fewest,
    decode_ms: (client.decodeMs - before.decodeMs) / (client.tick - before.tick),
    draw_ms: (meter.totals.drawMs - before.drawMs) / frames,
    raster_ms: rasterMs / frames,
  };
}"""


@dataclass(frozen=True)
class Frame:
    """The mean cost of a frame in which a snapshot arrives."""

    entities: int  # the fewest that were on the screen
    decode_ms: float
    draw_ms: float
    raster_ms: float


def viewer(seconds: float) -> list[Result]:
    """The viewer's time for a frame with 2,000 entities on the screen."""
    what, target = f"viewer, {ENTITIES:,} entities on the screen", f"under {TARGET_MS} ms"
    found = map(shutil.which, BROWSERS)
    if (browser := next(filter(None, found), None)) is None:
        return [Result(what, "not measured: Chromium is not installed", target, is_met=False)]
    frame = asyncio.run(measure(browser, seconds))
    script_ms = frame.decode_ms + frame.draw_ms
    return [
        Result(
            what,
            f"decode {frame.decode_ms:.1f} + draw {frame.draw_ms:.1f} = {script_ms:.1f} ms a "
            "frame, without rasterising",
            target,
            script_ms < TARGET_MS and frame.entities >= ENTITIES,
        ),
        Result(
            f"the same, rasterised with no GPU at {WINDOW[0]} × {WINDOW[1]}",
            f"{script_ms + frame.raster_ms:.1f} ms a frame",
        ),
    ]


async def measure(browser_path: str, seconds: float) -> Frame:
    from playwright.async_api import async_playwright

    # As `crowd`, but with the budget out of reach, so that every move is in every snapshot.
    game = ow.Game(
        "crowd", input=Move, tunables=Tunables, size_m=80, view_m=150, budget_bytes_per_s=1e6
    )
    game.use(Walkers())
    game.use(Creatures())
    async with (
        ow.serve(game, port=0, seed=1, tunables={"entities": ENTITIES}) as server,
        async_playwright() as playwright,
    ):
        browser = await playwright.chromium.launch(executable_path=browser_path, args=QUIET_FLAGS)
        page = await browser.new_page(viewport={"width": WINDOW[0], "height": WINDOW[1]})
        await page.goto(server.url.replace("ws:", "http:"))
        frame = Frame(**await page.evaluate(_MEASURE, seconds))
        await browser.close()
        return frame

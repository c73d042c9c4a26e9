from operating import operated, until
from smallgames import hero_game
from viewer.browsing import PATIENCE_S, holds, launched

import overworld as ow
from overworld.games import herd

MARKUP = "<img src=x onerror=alert(1)>"
PIXEL = """(([x, y]) => {
  const [r, g, b] = map.getContext("2d").getImageData(x, y, 1, 1).data;
  return [r, g, b];
})"""


async def test_an_operator_signs_in_finds_an_animal_and_learns_why():
    async with (
        launched() as browser,
        operated(herd.game, tunables={"entities": 1}) as admin,
        ow.connect(admin.server.url, name=MARKUP) as player,
    ):
        page, errors, urls = await browser.new_page(viewport={"width": 1200, "height": 700}), [], []
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: "Error" in said.text and errors.append(said.text))
        page.on("request", lambda request: urls.append(request.url))

        async def shows(place, text):
            await page.locator(place).filter(has_text=text).first.wait_for()

        await page.goto(admin.server.admin_url)
        await page.fill("#token", "not-the-token")
        await page.press("#token", "Enter")
        await shows("#refusal", "not the token")
        await page.fill("#token", admin.token)
        await page.press("#token", "Enter")
        await shows("#parts", "startle")
        await shows("#traffic", "headers")
        await shows("#sessions td", MARKUP)

        world = admin.server.world
        await page.click("#pause")
        await shows("#status", "paused")
        animal, avatar = world.all(herd.Animal)[0], world.get(player.me.id)
        animal.transform.x, animal.transform.y = 100, 80
        avatar.transform.x, avatar.transform.y = 20, 80
        world.wake()
        await holds(page, "inspector.map.points.some((point) => point.x === 100)")
        x, y = await page.evaluate("inspector.map.camera.toScreen(100, 80)")
        await page.click("#map", position={"x": x, "y": y})
        await shows("#title", f"Animal {animal.id}")
        await shows("#details", "Graze")
        await shows("#reasons", "No client in this world takes authority")
        assert await page.evaluate(PIXEL, [x, y]) == [0xE8, 0xB2, 0x7D]
        await page.click("#by-authority")
        assert await page.evaluate(PIXEL, [x, y]) == [0x71, 0x82, 0x9F]

        await page.click("#sessions tbody tr")
        await shows("#reasons", "80.0 m away, beyond the view of 50 m")
        await shows("#details", "never leaves the server")
        time_s = world.time_s
        await page.click("#step")
        await until(lambda: world.time_s > time_s and world.stage is ow.Stage.PAUSED)
        world.despawn(animal)
        await shows("#reasons", f"There is no entity {animal.id}")

        await page.goto("about:blank")
        await page.goto(f"{admin.server.admin_url}/#token={admin.token}")
        await shows("#game", "herd")
        assert admin.token not in f"{page.url} {urls}"
        assert (await page.locator("img").count(), errors) == (0, [])
        await admin.server.stop()
        await shows("#problem", "does not answer")


async def test_a_page_reports_its_frames_and_errors():
    script = """async () => {
      const client = await (await import("/overworld/index.js")).connect();
      client.report({ device: "tablet", frameMs: 10 });
      client.report({ frameMs: 30, error: new RangeError("x".repeat(187) + "\\u{1F4A9}") });
    }"""
    async with launched() as browser, operated(hero_game()) as admin:
        page = await browser.new_page()
        await page.goto(f"{admin.server.url.replace('ws', 'http')}/healthz")
        await page.evaluate(script)

        async def reported():
            (session,) = (await admin.get("/api/sessions"))["sessions"]
            return session["client"] and session["client"]["errors"] and session["client"]

        report = await until(reported)
    assert (report["device"], report["frame_ms"], report["worst_frame_ms"]) == ("tablet", 20, 30)
    assert report["error"] == f"RangeError: {'x' * 187}?"

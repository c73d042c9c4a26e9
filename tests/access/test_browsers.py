from gatehouse import KEY, certify
from smallgames import hero_game
from viewer.browsing import launched

import overworld as ow

JOIN = """async ([url, token]) => {
  const { connect, listRooms } = await import("/overworld/index.js");
  try {
    const rooms = await listRooms(url, { token: async () => token });
    return [rooms.length, (await connect(url, { token })).room.name];
  } catch (error) {
    return error.code;
  }
}"""


async def test_a_page_joins_with_a_token_over_tls_and_another_sites_page_cannot(tmp_path):
    (web := tmp_path / "web").mkdir()
    (web / "index.html").write_text("<title>a page</title>")
    access = ow.Access(key=KEY, origins=["https://example.com"], **certify(tmp_path))
    async with (
        launched() as browser,
        ow.serve(hero_game(web=web), port=0, access=access) as server,
        ow.serve(hero_game(web=web), port=0) as other_site,
    ):
        page, token = await browser.new_page(ignore_https_errors=True), access.mint_token("ann")
        await page.goto(f"http{server.url[2:]}/")
        assert await page.evaluate(JOIN, [server.url, token]) == [1, "default"]
        assert await page.evaluate(JOIN, [server.url, "forged"]) == 4020
        await page.goto(f"http{other_site.url[2:]}/")
        assert await page.evaluate(JOIN, [server.url, token]) == 1006
        assert server.counters["closed_bad_origin"] == 1

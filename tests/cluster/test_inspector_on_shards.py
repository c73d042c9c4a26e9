import json
import urllib.error

import pytest
from brokers import PATIENT, Cluster, NatsServer
from viewer.browsing import PATIENCE_S, holds, launched

import overworld as ow
from benchmarks.cluster.fleet import ADMIN_TOKEN, Post, eventually
from overworld.games import herd

PIXEL = """(([x, y]) => [...map.getContext("2d").getImageData(
  ...inspector.map.camera.toScreen(x, y), 1, 1).data])"""


async def test_an_operator_sees_cells_and_shards_and_steers_them_all(tmp_path, monkeypatch):
    monkeypatch.setenv("OVERWORLD_ADMIN_TOKEN", ADMIN_TOKEN)
    options = {"sets": ["entities=0"], "admin_port": 0, **PATIENT}
    with NatsServer(tmp_path) as nats:
        async with Cluster(herd.game, [nats.url], "seen", 2, **options) as cluster:
            follower, lead = sorted(cluster.shards, key=lambda shard: shard.is_lead)
            admin = cluster.servers[follower].server.admin_url
            async with launched() as browser:
                page, errors = await browser.new_page(), []
                page.set_default_timeout(PATIENCE_S * 1000)
                page.on("pageerror", lambda error: errors.append(str(error)))
                await page.goto(f"{admin}/#token={ADMIN_TOKEN}")
                await page.locator("#shards").filter(has_text=f"{lead.number} · lead").wait_for()
                assert (await page.inner_text("#shards")).count("2 cells") == 2
                await holds(page, f"String({PIXEL}([33, 33])) !== String({PIXEL}([133, 33]))")
                left = [await page.evaluate(PIXEL, [33, y]) for y in (33, 133)]
                assert (left[0], errors) == (left[1], [])

            post = Post({"url": follower.url, "pid": 0, "admin": admin})
            with pytest.raises(urllib.error.HTTPError) as refusal:
                await post.ask("/api/pause", {})
            assert "only the lead" in json.load(refusal.value)["error"]
            await post.ask("/api/ban", {"address": "127.0.0.1", "reason": "everywhere"})

            async def is_refused():
                try:
                    async with ow.connect(lead.url):
                        return False
                except ow.Disconnected as error:
                    return "everywhere" in error.reason

            await eventually(is_refused)

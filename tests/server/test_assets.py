import asyncio
import http.client
import json
import logging

import numpy as np
import pytest

import overworld as ow
from gameplay.engine import assets
from netcore.messages import Kind
from netcore.pieces import FETCH, PIECE_BYTES

RNG = np.random.default_rng(0)
BLOBS = [RNG.bytes(size) for size in (0, 1, PIECE_BYTES, PIECE_BYTES + 1, 200_000)]
NAMES = [ow.Assets.hash_of(blob) for blob in BLOBS]
INDEX = json.dumps(NAMES).encode()


def library(blobs=BLOBS, tick_hz=20):
    game = ow.Game("library", tick_hz=tick_hz)
    game.assets("books")(lambda: ow.Assets(INDEX, blobs))
    return game


def fetch(sim, client, name, each_step=lambda: None):
    for _ in range(600):
        if (blob := client.asset(name)) is not None:
            return blob
        sim.step()
        each_step()
    raise AssertionError("it never came")


def test_a_client_fetches_each_asset_once():
    sim = ow.Simulation(library())
    ann = sim.join(schema_only=True)
    names = json.loads(fetch(sim, ann, ann.asset_index("books")))
    assert [fetch(sim, ann, name) for name in names * 2] == BLOBS * 2
    assert sim.counters["asset_bytes"] == len(INDEX) + sum(map(len, BLOBS))
    assert sim.world.asset(NAMES[3]) == BLOBS[3]
    with pytest.raises(LookupError, match="books"):
        ann.asset_index("boks")


def test_a_missing_or_wrong_asset_is_an_error_and_the_session_goes_on(caplog):
    sim = ow.Simulation(library({NAMES[1]: b"other", NAMES[2]: BLOBS[2], NAMES[3]: "text"}))
    ann = sim.join()
    with caplog.at_level(logging.WARNING):
        for name, cause in [(NAMES[0], "no asset"), (NAMES[1], "match"), (NAMES[3], "no asset")]:
            with pytest.raises(LookupError, match=cause):
                fetch(sim, ann, name)
    assert f"{NAMES[3]} cannot be sent" in caplog.text
    assert fetch(sim, ann, NAMES[2]) == BLOBS[2]


def test_a_fetch_goes_on_where_it_was_after_a_lost_link():
    sim = ow.Simulation(library())
    ann = sim.join(link=ow.Link(latency_ms=100))
    sim.run(seconds=1)
    ann.asset(NAMES[4])
    sim.run(seconds=0.8)
    assert 20_000 < sim.counters["asset_bytes"] < 150_000
    ann.link.cut()
    sim.run(seconds=7)
    ann.link.restore()
    assert fetch(sim, ann, NAMES[4]) == BLOBS[4]
    assert ann.resumes == 1
    assert sim.counters["asset_bytes"] < 200_000 + 8 * PIECE_BYTES


def test_snapshots_keep_coming_while_an_asset_fills_a_slow_link():
    sim = ow.Simulation(library())
    ann = sim.join(link=ow.Link(latency_ms=20, bytes_per_s=50_000))
    sim.run(seconds=1)
    behind = []
    fetch(sim, ann, NAMES[4], lambda: behind.append(sim.world.tick - ann.tick))
    assert 80 <= len(behind) < 160  # 4 s is the least that this link allows
    assert max(behind) <= 10  # two pieces take 7 ticks, and a full window would take 52


def test_a_greedy_client_is_slowed_and_then_closed_while_another_is_served():
    sim = ow.Simulation(library(), limits=ow.Limits(asset_bytes_per_s=70_000))
    ann, greedy = sim.join("ann"), sim.join("greedy")
    while greedy.connected:
        for _ in range(5):
            greedy._uplink.send(FETCH.pack(Kind.FETCH, bytes.fromhex(NAMES[4]), 0))
        sim.step()
        assert sim.counters["asset_bytes"] <= 70_000 * (3 + sim.world.time_s) + PIECE_BYTES
    assert "over 64 pieces" in greedy.close_reason
    before = sim.world.tick
    assert fetch(sim, ann, NAMES[4]) == BLOBS[4]
    assert sim.world.tick - before < 10


def test_clients_share_the_servers_rate_evenly():
    sim = ow.Simulation(library(), limits=ow.Limits(all_asset_bytes_per_s=200_000))
    clients = [sim.join(name) for name in "abc"]
    waits = np.zeros(3)
    while any(is_waiting := [client.asset(NAMES[4]) is None for client in clients]):
        waits += is_waiting
        sim.step()
    assert 40 < waits.min() <= waits.max() < 90  # 3 s for all


def test_a_client_keeps_only_the_latest_assets(monkeypatch):
    monkeypatch.setattr(assets, "CACHE_BYTES", 210_000)
    sim = ow.Simulation(library())
    ann = sim.join()
    for name in (NAMES[2], NAMES[3], NAMES[2], NAMES[4]):
        fetch(sim, ann, name)
    assert (ann.asset(NAMES[2]), ann.asset(NAMES[3])) == (BLOBS[2], None)


def test_a_new_asset_pushes_out_one_that_was_not_used_for_a_minute():
    sim = ow.Simulation(library(tick_hz=2))
    ann = sim.join()
    for name in (NAMES[1], NAMES[2], NAMES[3]):
        fetch(sim, ann, name)
        sim.run(seconds=35)
    assert (ann.asset(NAMES[1]), ann.asset(NAMES[2])) == (None, BLOBS[2])


async def test_http_gives_the_same_assets_for_good_within_the_same_rate():
    def get(path):
        connection = http.client.HTTPConnection(server.url.split("/")[2])
        connection.request("GET", f"/overworld/assets/{path}")
        with connection.getresponse() as answer:
            return answer.status, answer.read(), answer.headers

    limits = ow.Limits(asset_bytes_per_s=10_000)
    async with ow.serve(library(), port=0, limits=limits, access=ow.Access(uncapped=[])) as server:
        paths = ["0" * 32, "../viewer/", NAMES[4], NAMES[1]]
        answers = [await asyncio.to_thread(get, path) for path in paths]
    assert [status for status, _, _ in answers] == [404, 404, 200, 429]
    assert answers[2][1] == BLOBS[4]
    assert "immutable" in answers[2][2]["Cache-Control"]

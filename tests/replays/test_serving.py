"""A recording played to ordinary clients, over sockets and in Chromium."""

import asyncio
import contextlib
import json
import subprocess
import time

import pytest
from commandline import COMMAND, environment
from replays.bazaar import quiet_game, record, seen
from viewer.browsing import Site, holds, launched, place_of

import overworld as ow
from overworld.replays.theatre import serve_replay


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    path = tmp_path_factory.mktemp("made") / "a.owr"
    return path, record(path, 230)


@contextlib.asynccontextmanager
async def showing(path, **options):
    with ow.open_replay(path) as replay:
        async with serve_replay(replay, watchers=4, port=0, **options) as server:
            yield server


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_each_client_has_its_own_playhead_and_sees_the_recorded_state(made):
    async with showing(made[0]) as server, ow.connect(server.url) as ann:
        async with ow.connect(server.url) as bob:
            for client in (ann, bob):
                await client.command("Pause")
            for ticks in ((200, 7), (3, 120), (101, 229)):
                for client, tick in zip((ann, bob), ticks, strict=True):
                    assert (await client.command("Seek", {"tick": tick}))["tick"] == tick
                assert [seen(ann.world), seen(bob.world)] == [made[1][tick] for tick in ticks]
        await until(lambda: len(server.worlds) == 2)


async def test_it_plays_at_a_speed_with_its_events_and_stops_at_the_end(made):
    async with showing(made[0]) as server, ow.connect(server.url) as client:
        await client.command("Pause")
        await client.command("Seek", {"tick": 100})
        shouts, ticks, states = [], [], {}
        client.on_event("Shout")(lambda event: shouts.append(event.text))

        @client.on_event("$playhead")
        def note(playhead):
            ticks.append(playhead.tick)
            states[client.tick] = playhead.tick, seen(client.world)  # a snapshot's last one counts

        await client.command("Speed", {"times": 8})
        await client.command("Play")
        time.sleep(0.2)  # noqa: ASYNC251, so that the server has to catch up
        await until(lambda: 230 in ticks)
        assert [tick for tick in ticks if tick > 100] == [*range(108, 230, 8), 230]
        assert all(state == made[1][tick] for tick, state in states.values() if tick < 230)
        with ow.open_replay(made[0]) as replay:
            assert shouts == [event.fields["text"] for event in replay.events(101)]
            assert await client.command("Markers") == [each._asdict() for each in replay.markers]
        assert (await client.command("Speed", {"times": 1}))["paused"]
        assert (await client.command("Play"))["tick"] == 0


async def test_following_sees_from_an_entity_whenever_it_is_there(made):
    newest = max(made[1][60].keys() - {"day"})
    async with showing(made[0]) as server, ow.connect(server.url) as client:
        await client.command("Pause")
        await client.command("Follow", {"id": newest})
        await client.command("Seek", {"tick": 60})
        assert client.me.id == newest
        assert client.world.entity_count < len(made[1][60]) - 1
        await client.command("Seek", {"tick": 0})
        assert (client.me, seen(client.world)) == (None, made[1][0])
        for name, fields in [("Speed", {"times": 1000}), ("Follow", {"id": "ann"})]:
            with pytest.raises((ow.CommandError, ValueError)):
                await client.command(name, fields)


async def test_with_a_key_only_a_token_for_the_recorded_world_may_watch(tmp_path):
    async with ow.serve(quiet_game(), port=0, worlds=["north"], record=tmp_path / "a.owr"):
        pass
    access = ow.Access(key="k" * 32)
    async with showing(tmp_path / "a.owr", access=access) as server:
        async with ow.connect(server.url, token=access.mint_token("ann", world="north")) as ann:
            assert ann.world.name == "north"
        for options in ({}, {"token": access.mint_token("bob", world="south")}):
            with pytest.raises(ow.Disconnected, match="token"):
                await ow.connect(server.url, **options).__aenter__()


async def test_the_command_serves_as_many_watchers_as_it_is_told(made):
    words = [*COMMAND, "replay", "serve", str(made[0]), "--port", "0", "--watchers", "1", "--json"]
    process = await asyncio.create_subprocess_exec(
        *words, stdout=subprocess.PIPE, env=environment()
    )
    try:
        ready = json.loads(await process.stdout.readline())
        assert (ready["ok"], ready["ticks"]) == (True, 230)
        async with ow.connect(ready["url"]) as client:
            assert len(client.world.all("Goat")) == 3
            with pytest.raises(ow.Disconnected, match="full"):
                await ow.connect(ready["url"]).__aenter__()
    finally:
        process.terminate()
        assert await process.wait() == 0


async def test_the_viewer_has_a_timeline_that_pauses_seeks_and_follows(made):
    async with launched() as browser, showing(made[0]) as server:
        site = Site(browser, server)
        page = await site.open()
        shown = "viewer.timeline.playhead"
        if not await page.evaluate(f"{shown}.paused"):
            await page.get_by_role("button", name="Pause").click()
        await holds(page, f"{shown}.paused")

        await page.get_by_role("slider", name="Position").fill("150")
        await holds(page, f"{shown}.tick === 150")
        assert await page.evaluate("viewer.client.world.state.day") == 15
        assert await page.locator(".ow-clock").inner_text() == "0:07.5 / 0:11.5"

        await page.get_by_role("button", name="=round 1").click()
        await holds(page, f"{shown}.tick === 60")
        await page.keyboard.press(".")
        await holds(page, f"{shown}.tick === 61")

        goat = await page.evaluate("viewer.client.world.all('Goat')[0].id")
        await place_of(page, goat)
        await page.evaluate(f"viewer.scene.selected = viewer.client.world.get({goat})")
        await page.get_by_role("button", name="Follow", exact=True).click()
        await holds(page, f"viewer.client.me?.id === {goat}")
        await page.get_by_role("button", name="Follow", exact=True).click()
        await holds(page, "viewer.client.me === null")

        await page.get_by_role("combobox", name="Speed").select_option("16")
        await page.keyboard.press("k")
        await holds(page, f"{shown}.tick === 230 && {shown}.speed === 16 && {shown}.paused")
        assert site.errors == []

import asyncio
import subprocess

import pytest
from operating import operated, until
from prometheus_client.parser import text_string_to_metric_families
from smallgames import hero_game
from web.programs import promtool

import overworld as ow
from netcore.messages import Kind, pack_message


def counting_game(**options):
    game, ran = hero_game(**options), []
    game.system(ow.Phase.LATE)(lambda world, dt_s: ran.append(world.name))
    return game, ran


async def test_worlds_and_sessions_are_listed_in_pages():
    async with (
        operated(hero_game(), worlds=["north", "south"]) as admin,
        ow.connect(admin.server.url, name="ann") as ann,
        ow.connect(admin.server.url, name="bob", world="south"),
    ):
        worlds = (await admin.get("/api/worlds"))["worlds"]
        assert [(w["name"], w["players"], w["entities"]) for w in worlds] == [
            ("north", 1, 1),
            ("south", 1, 1),
        ]
        page = await admin.get("/api/sessions", offset=1, limit=1)
        assert (page["total"], [s["name"] for s in page["sessions"]]) == (2, ["bob"])
        (session,) = (await admin.get("/api/sessions", world="north"))["sessions"]
        assert (session["avatar"], session["client"]) == (ann.me.id, None)
        assert session["bytes_sent"] > 0


async def test_a_kick_ends_one_session_and_a_broadcast_reaches_one_sleeping_world():
    async with (
        operated(hero_game(), worlds=["north", "south"]) as admin,
        ow.connect(admin.server.url, name="ann") as ann,
        ow.connect(admin.server.url, name="bob", world="south") as bob,
    ):
        heard = []
        bob.on_broadcast(heard.append)
        await until(lambda: len(admin.server._host.sleeping) == 2)
        assert await admin.post("/api/broadcast", text="north only", world="north") == {
            "sessions": 1
        }
        await admin.post("/api/broadcast", text="<b>all</b>")
        assert await until(lambda: heard) == ["<b>all</b>"]
        await admin.post("/api/kick", world="north", session=ann.session_id, reason="spam")
        assert "spam" in await until(lambda: ann.close_reason)
        assert bob.connected


@pytest.mark.parametrize("has_system", [True, False])
async def test_a_paused_world_runs_exactly_the_ticks_that_it_is_stepped(has_system):
    game, ran = counting_game() if has_system else (hero_game(), [])
    async with operated(game) as admin:
        world = admin.server.world
        assert "is running, not paused" in (await admin.post("/api/step", 409))["error"]
        assert await admin.post("/api/pause") == {"changed": ["default"]}
        time_s = world.time_s
        ran.clear()
        await admin.post("/api/step", ticks=7)
        assert (await admin.post("/api/step"))["stage"] == "paused"
        assert (len(ran), world.time_s) == (8 * has_system, pytest.approx(time_s + 8 / 20))
        await admin.post("/api/resume")
        await until(lambda: world.time_s > time_s + 0.5)


async def test_a_bad_request_is_told_its_cause():
    async with operated(hero_game(), worlds=["north", "south"]) as admin:
        for status, text, method, path, options in [
            (404, "Did you mean 'north'", "POST", "/api/pause", {"json": {"world": "nort"}}),
            (400, "Did you mean 'world'", "POST", "/api/pause", {"json": {"wrold": "north"}}),
            (400, "JSON body", "POST", "/api/pause?world=north", {}),
            (400, "name one", "POST", "/api/kick", {"json": {"session": 1}}),
            (404, "no session 9", "POST", "/api/kick", {"json": {"session": 9, "world": "north"}}),
            (400, "ticks", "POST", "/api/step", {"json": {"ticks": True}}),
            (400, "not JSON", "POST", "/api/step", {"data": "{"}),
            (400, "not JSON", "POST", "/api/step", {"data": "[" * 100_000}),
            (400, "JSON object", "POST", "/api/step", {"data": "[]"}),
            (413, "at most", "POST", "/api/step", {"data": " " * 300_000}),
            (400, "500 characters", "POST", "/api/broadcast", {"json": {"text": "x" * 501}}),
            (400, "limit", "GET", "/api/sessions?limit=9999", {}),
            (409, "--save", "POST", "/api/save", {}),
            (405, "POST", "GET", "/api/pause", {}),
            (404, "no such path", "GET", "/api/nothing", {}),
        ]:
            assert text in (await admin.ask(method, path, status, **options))["error"]
        assert {world.stage for world in admin.server.worlds.values()} == {ow.Stage.RUNNING}


async def test_a_save_is_answered_with_its_number(tmp_path):
    async with operated(hero_game(), save=tmp_path / "game.db") as admin:
        first = (await admin.post("/api/save"))["save"]
        assert await admin.post("/api/save") == {"save": first + 1}


async def test_a_server_is_ready_once_a_world_has_loaded():
    game = hero_game()
    game.on_start(lambda world: setattr(world, "stage", ow.Stage.LOADING))
    async with operated(game) as admin:
        assert "loading" in (await admin.get("/readyz", 503))["why"]
        admin.server.world.stage = ow.Stage.RUNNING
        assert (await admin.get("/readyz"))["ready"]


async def busy_metrics():
    async with (
        operated(counting_game()[0], worlds=["a-worlds-name"]) as admin,
        ow.connect(admin.server.url, name="a-players-name") as ann,
    ):
        ann.report(frame_ms=20, error=KeyError("a-texture"), device="phone")
        await until(lambda: "reports" in admin.server.counters)
        await until(lambda: admin.server.world.sessions[0].round_trip_s)
        (session,) = (await admin.get("/api/sessions"))["sessions"]
        return (await admin.get("/metrics")).decode(), session


async def test_metrics_and_sessions_show_a_clients_report_and_no_label_is_anyones_text():
    text, session = await busy_metrics()
    families = text_string_to_metric_families(text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["overworld_sessions", "playing"] == values["overworld_entities", "Hero"] == 1
    assert values["overworld_events_total", "joins"] == 1
    assert values["overworld_client_errors_total", "phone"] == 1
    assert values["overworld_client_frame_seconds_sum", "phone"] == 0.02
    assert values["overworld_tick_part_seconds_total", "LATE: <lambda>"] > 0
    assert values["overworld_tick_seconds_count",] > 0
    assert values["overworld_snapshot_bytes_total",] >= session["bytes_sent"] > 0
    assert not any(word in text for word in ("a-worlds-name", "a-players-name", "a-texture"))
    assert session["client"] == {
        "device": "phone",
        "frame_ms": 20,
        "worst_frame_ms": 20,
        "errors": 1,
        "error": "KeyError: 'a-texture'",
    }


async def test_promtool_accepts_the_metrics():
    command, (text, _) = [promtool(), "check", "metrics"], await busy_metrics()
    checked = subprocess.run(command, input=text, capture_output=True, text=True)  # noqa: ASYNC221
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")


def test_a_report_each_frame_makes_few_messages_and_a_flood_of_them_is_dropped():
    sim = ow.Simulation(hero_game())
    ann = sim.join("ann")
    sim.run(1)
    assert "reports" not in sim.counters
    for _ in range(100):
        ann.report(frame_ms=16, error="\N{PILE OF POO}" * 5000)
        sim.step()
    assert sim.counters["reports"] == 3
    for _ in range(30):
        ann._uplink.send(pack_message(Kind.REPORT, {"device": ["toaster"]}))
    sim.step()
    assert sim.counters["reports_dropped"] >= 20
    assert ann.connected
    with pytest.raises(ValueError, match="Did you mean 'phone'"):
        ann.report(device="phon")


@pytest.mark.parametrize(
    "report",
    [[], {"frame_ms": float("nan")}, {"errors": -1}, {"error": "x" * 201}, {"pad": "x" * 2000}],
)
def test_a_malformed_report_ends_only_its_own_link(report):
    sim = ow.Simulation(hero_game())
    ann, bob = sim.join("ann"), sim.join("bob")
    sim.step()
    ann._uplink.send(pack_message(Kind.REPORT, report))
    sim.step()
    assert "report" in ann.close_reason
    assert bob.connected


async def test_a_ban_ends_a_session_and_keeps_it_out_until_it_is_lifted():
    access = ow.Access(key="k" * 64, allow_guests=True)
    async with operated(hero_game(), access=access) as admin:
        async with ow.connect(admin.server.url, token=access.mint_token("ann")) as ann:
            (session,) = (await admin.get("/api/sessions"))["sessions"]
            assert await admin.post("/api/kick", account=session["account"]) == {"kicked": 1}
            await until(lambda: ann.close_reason)
        async with ow.connect(admin.server.url, name="ann") as ann:
            await admin.post("/api/ban", address=session["address"], reason="spam", seconds=600)
            assert "spam" in await until(lambda: ann.close_reason)
        with pytest.raises(ow.Disconnected, match="banned"):
            await ow.connect(admin.server.url).__aenter__()
        (ban,) = (await admin.get("/api/bans"))["bans"]
        await admin.post("/api/unban", address=ban["address"])
        await admin.post("/api/unban", 404, address=ban["address"])
        assert "give one" in (await admin.post("/api/ban", 400))["error"]
        async with ow.connect(admin.server.url) as back:
            assert back.connected


async def test_a_world_that_is_stopped_in_a_step_loads_paused(tmp_path):
    path = tmp_path / "world.db"
    async with operated(counting_game()[0], save=path) as admin:
        await admin.post("/api/pause")
        stepping = asyncio.create_task(admin.post("/api/step", 503, ticks=200))
        await until(lambda: admin.server.world.stage is ow.Stage.RUNNING)
        await admin.server.stop()
        await stepping
    assert ow.Simulation(counting_game()[0], save=path).world.stage is ow.Stage.PAUSED


async def test_an_empty_room_outlasts_a_pause_and_an_empty_lockstep_world_cannot_be_stepped():
    async with operated(hero_game(rooms=ow.Rooms(empty_s=1)), pace="lockstep") as admin:
        name = admin.server.world.open_room().name
        await admin.post("/api/pause")
        assert "without a player" in (await admin.post("/api/step", 409, world=name))["error"]
        await asyncio.sleep(1.5)
        assert name in (await admin.post("/api/resume"))["changed"]
        await until(lambda: name not in admin.server.worlds)

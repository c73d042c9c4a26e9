"""Saving on a real server: when it happens, what is promised, and a store that fails."""

import asyncio
import errno
import re
import resource
import signal
import subprocess
import sys
import threading
import time

import keep
import pytest
from commandline import ROOT, figures_of, serving
from keep import keep_game

import overworld as ow
from overworld.saving import ids


class Memory(ow.SaveStore):
    """Like an object store, it has no transactions."""

    def __init__(self):
        self.objects, self.fault, self.commits = {}, None, 0
        self.may_commit, self.is_committing = threading.Event(), threading.Event()
        self.may_commit.set()

    def open(self):
        pass

    def close(self):
        pass

    def keys(self, prefix):
        return [key for key in self.objects if key.startswith(prefix)]

    def get(self, key):
        return self.objects.get(key)

    def put(self, key, data):
        if self.fault:
            raise self.fault
        self.objects[key] = data

    def commit(self, key, data):
        self.is_committing.set()
        assert self.may_commit.wait(60)
        self.put(key, data)

    def delete(self, keys):
        for key in keys:
            self.objects.pop(key, None)

    def after_a_crash(self):
        copy = Memory()
        copy.objects = dict(self.objects)
        return ow.Simulation(keep_game(), save=copy)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


async def test_await_returns_only_once_durable_and_the_world_runs_meanwhile():
    store = Memory()
    async with ow.serve(keep_game(), port=0, save=store) as server:
        store.may_commit.clear()
        store.is_committing.clear()
        chest = server.world.spawn(keep.Chest, hold={"label": "before"})
        first = asyncio.create_task(server.save())
        await until(store.is_committing.is_set)
        chest.hold.label, tick = "after", server.world.tick
        later = [asyncio.create_task(server.save()) for _ in range(3)]
        await until(lambda: server.world.tick > tick + 2)
        assert not first.done()
        later.pop().cancel()
        store.may_commit.set()
        assert await asyncio.gather(first, *later) == [1, 2, 2]
        assert store.after_a_crash().world.get(chest.id).hold.label == "after"
        del store.objects["save/000000000002"]
        assert store.after_a_crash().world.get(chest.id).hold.label == "before"


async def test_a_container_that_is_edited_during_a_save_is_saved_as_it_was():
    store = Memory()
    async with ow.serve(keep_game(), port=0, save=store) as server:
        server.world.stage, saver = ow.Stage.PAUSED, server._host.saver
        counts = server.world.spawn(keep.Chest).hold.counts
        counts["gold"] = 1
        held, write = threading.Event(), saver._writer.write
        saver._writer.write = lambda *arguments: held.wait(60) and write(*arguments)
        saved = asyncio.create_task(server.save())
        await until(lambda: saver._state.name == "WRITING")
        counts["gold"] = 2
        held.set()
        await saved
        assert store.after_a_crash().world.all(keep.Chest)[-1].hold.counts == {"gold": 1}


async def test_many_worlds_tick_during_the_copy_and_it_is_still_of_one_moment():
    class Jar(ow.SavedResource):
        def __init__(self):
            self.beans = 0

        def to_save(self):
            time.sleep(0.005)
            ticks_seen.add(server.world.tick)
            return super().to_save()

    game, store, ticks_seen = ow.Game("jars", resources=[Jar], tick_hz=100), Memory(), set()

    @game.system(ow.Phase.LATE)
    def pass_a_bean(world, dt_s):
        if world is server.world:
            other = server.worlds[names[1 + world.tick % 19]]
            other.wake()
            world.resource(Jar).beans -= 1
            other.resource(Jar).beans += 1

    game.on_start(lambda world: world.resource(Jar))
    names = ["default", *(f"jar-{number}" for number in range(19))]
    async with (server := ow.serve(game, port=0, worlds=names, save=store)):
        while len(ticks_seen) < 2:
            ticks_seen.clear()
            await server.save()
        (copy := Memory()).objects.update(store.objects)
    worlds = ow.Simulation(game, save=copy).worlds.values()
    assert sum(world.resource(Jar).beans for world in worlds) == 0


async def test_it_saves_on_an_interval_and_counts_the_ticks_of_a_sleeping_world(tmp_path):
    game, path = ow.Game("still"), tmp_path / "world.db"
    async with ow.serve(game, port=0, save=path, save_every_s=0.3) as server:
        await until(lambda: server.counters.get("saves", 0) >= 2)
        assert ow.Simulation(game, save=keep.crash_copy(path)).world.tick >= 5


async def test_the_game_can_ask_and_hears_when_it_is_durable():
    store, heard = Memory(), []
    async with ow.serve(keep_game(), port=0, save=store) as server:
        server.world.save(then=lambda world, job: heard.append((job.result(), store.keys("save"))))
        await until(lambda: heard)
    assert heard == [(1, ["save/000000000001"])]


async def test_without_a_store_the_game_gets_none_and_a_program_an_error():
    async with ow.serve(keep_game(), port=0) as server:
        job = server.world.save()
        with pytest.raises(ow.SaveError, match="--save"):
            await server.save()
        await until(lambda: job.done)
        assert job.result() is None


async def test_a_program_opens_its_worlds_the_same_way_at_every_start(tmp_path):
    seen = []
    for _ in range(2):
        async with ow.serve(keep_game(), port=0, save=tmp_path / "world.db") as server:
            seen += [world.tunables.wardens for name, world in server.worlds.items() if name == "a"]
            world = server.open_world("a", tunables={"wardens": 7})
            seen.append(world.all(keep.Warden).ids.tolist())
            with pytest.raises(ValueError, match="already"):
                server.open_world("a")
    assert seen == [seen[0], 7, seen[0]]


async def test_a_read_only_store_is_a_loud_error_and_nothing_is_lost_once_it_is_back(caplog):
    store = Memory()
    async with ow.serve(keep_game(), port=0, save=store) as server:
        await server.save()
        store.fault = OSError(errno.EROFS, "Read-only file system")
        chest = server.world.spawn(keep.Chest)
        with pytest.raises(ow.SaveError, match=r"Read-only file system\. Save 1 is intact"):
            await server.save()
        assert "SAVE FAILED" in caplog.text
        assert server.counters["saves_failed"] == 1
        assert store.after_a_crash().world.get(chest.id) is None
        store.fault = None
    assert store.after_a_crash().world.get(chest.id) is not None


def test_a_failed_save_keeps_the_profiles_and_rooms_that_it_held():
    sim = ow.Simulation(keep_game(), save=(store := Memory()))
    client = sim.join("ann", account="ann", create={})
    client.session.avatar.purse.gold, code = 3, client.room.code
    client.close()
    sim.run(1.5)
    store.fault = OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(ow.SaveError):
        sim.save()
    store.fault = None
    sim.run(5.1)
    assert store.after_a_crash().join("ann", account="ann", code=code).session.profile.gold == 3


def test_ids_are_reserved_before_they_are_used_and_never_without(monkeypatch):
    monkeypatch.setattr(ids, "BLOCK", 16)
    sim = ow.Simulation(keep_game(), save=(store := Memory()))
    for count in (1, 7, 40, 3, 9):
        last = sim.world.spawn_many(keep.Chest, count).ids.max()
        assert store.after_a_crash().world.spawn(keep.Chest).id > last
    store.fault = OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(ow.LimitExceeded, match="reserved ids"):
        sim.world.spawn_many(keep.Chest, 100)


async def test_a_server_that_cannot_write_does_not_start():
    (store := Memory()).fault = OSError(errno.EROFS, "Read-only file system")
    with pytest.raises(ow.SaveError, match=r"cannot write .*Read-only"):
        await ow.serve(keep_game(), port=0, save=store).__aenter__()


def wait_for_log(server, pattern):
    for line in server.stderr:
        if re.search(pattern, line):
            return line
    raise AssertionError(f"the server ended without saying {pattern}")


def test_sigterm_saves_and_the_next_start_goes_on(tmp_path):
    for number in (1, 2):
        with serving("herd", "--save", "herd.db", cwd=tmp_path) as server:
            with ow.connect_sync(server.url) as client:
                client.step()
                server.send_signal(signal.SIGTERM)
                assert server.wait(60) == 0
            assert ("Loaded save 1" in server.stderr.read()) == (number == 2)
    first, second = figures_of("saves", tmp_path / "herd.db")[0]["saves"]
    assert 0 < first["worlds"]["default"]["tick"] < second["worlds"]["default"]["tick"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it limits another process's files")
def test_a_disk_that_takes_no_more_leaves_the_old_save_and_the_world_running(tmp_path):
    options = ("--save", "herd.db", "--save-every-s", 0.2, "--log-level", "debug")
    with serving("herd", *options, cwd=tmp_path) as server:

        def allow(size):
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        wait_for_log(server, "is durable")
        allow(0)
        last = re.search(r"Save (\d+) is intact", wait_for_log(server, "ERROR.*SAVE FAILED"))[1]
        with ow.connect_sync(server.url) as client:
            client.step()
        listed = figures_of("saves", tmp_path / "herd.db")[0]
        assert (listed["ok"], listed["saves"][-1]["number"]) == (True, int(last))
        allow(resource.RLIM_INFINITY)
        wait_for_log(server, "is durable")
        allow(0)
        server.send_signal(signal.SIGTERM)
        assert server.wait(60) == 1
    assert figures_of("saves", tmp_path / "herd.db")[0]["ok"]


def test_every_restart_after_a_kill_is_whole():
    command = [sys.executable, "-m", "benchmarks.crashes", "6"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "6 rounds" in done.stdout, done.stdout + done.stderr
    assert done.returncode == 0


async def test_the_benchmark_gives_figures(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import saving

    added, _ = await saving.measure(saving.roam.game, 5000, 0.1)
    assert float(added.measured.split()[0]) > 0


def test_a_server_that_does_not_save_imports_none_of_it():
    code = "import sys, overworld.cli.serving; print([m for m in sys.modules if '.saving' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_load_test_leaves_the_save_in_a_servers_settings_alone(tmp_path):
    command = ("loadtest", "herd", "--players", 1, "--seconds", 1)
    assert figures_of(*command, cwd=tmp_path, OVERWORLD_SAVE="world.db")[0]["players"] == 1
    assert list(tmp_path.iterdir()) == []


COUNTING = """
import overworld as ow

class Starts(ow.Node):
    count = ow.Int(0, 99)

game = ow.Game("counting", state=Starts)

@game.on_load
def count(world):
    world.state.count += STEP

STEP = 1
"""


def test_a_reload_hands_the_save_to_the_next_version(tmp_path):
    (tmp_path / "game.py").write_text(COUNTING)
    with serving("game.py", "--reload", "--save", "world.db", cwd=tmp_path) as server:
        (tmp_path / "game.py").write_text(COUNTING.replace("STEP = 1", "STEP = 20"))
        wait_for_log(server, "Reloaded")
        with ow.connect_sync(server.url) as client:
            assert client.world.state.count == 20
        server.terminate()
        assert server.wait(60) == 0
    assert len(figures_of("saves", tmp_path / "world.db")[0]["saves"]) == 2

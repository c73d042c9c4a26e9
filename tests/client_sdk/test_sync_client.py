"""`ow.connect_sync`, against a server on another thread."""

import asyncio
import contextlib
import threading
import time

import pytest
from parlour import Earn, Go, parlour
from smallgames import CENTRE, Hero, hero_game
from socket_arena import PATIENCE_S, make_game

import overworld as ow
from client_sdk.mirror import compile_mirror


@contextlib.contextmanager
def server_thread(game, **keywords):
    compile_mirror()
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = ow.serve(game, port=0, **keywords)
    try:
        yield asyncio.run_coroutine_threadsafe(server.__aenter__(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def wait(condition, between=lambda: time.sleep(0.005)):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s
        between()


def poll_until(client, condition):
    wait(condition, lambda: client.poll(0.1))


def cut(client):
    client._thread.call(lambda: client._thread.uplink.link.abort())


def test_the_mirror_callbacks_and_futures_move_only_in_poll_while_the_link_lives_on():
    limits = ow.Limits(unacked_s=1)
    with server_thread(make_game(), limits=limits) as server, ow.connect_sync(server.url) as ann:
        threads, before = [], (ann.tick, ann.me.transform.x)
        ann.on_event(lambda event: threads.append(threading.current_thread()))
        ann.set_input(x=1)
        dropped = ann.command("Drop", {"kg": 3})
        wait(lambda: server.world.tick > before[0] + 75)
        assert (ann.tick, ann.me.transform.x, threads, dropped.done()) == (*before, [], False)
        poll_until(ann, lambda: dropped.done() and ann.me.transform.x > before[1])
        assert ann.world.get(dropped.result()).weight.kg == 3
        assert (threads, ann.resumes) == ([threading.current_thread()], 0)
        with pytest.raises(ow.CommandError, match="unlucky"):
            ann.command("Double", {"value": 13}).result()
    assert (ann.close_reason, ann.poll()) == ("the client left", False)
    assert not [thread for thread in threading.enumerate() if thread.name == "overworld-link"]


def test_it_resumes_without_being_polled_and_each_command_runs_once():
    with server_thread(parlour()) as server, ow.connect_sync(server.url, create={}) as ann:
        answers = [ann.command(Earn()) for _ in range(5)]
        cut(ann)
        answers += [ann.command(Earn()) for _ in range(5)]
        wait(lambda: server.counters.get("resumes"))
        assert [answer.result(PATIENCE_S) for answer in answers] == list(range(1, 11))
        poll_until(ann, lambda: ann.resumes == 1)


def test_it_predicts_without_corrections_and_draws_others():
    game = make_game()
    with (
        server_thread(game) as server,
        ow.connect_sync(server.url, game=game, predict=True) as ann,
        ow.connect_sync(server.url) as bob,
    ):
        ann.set_input(x=1)
        poll_until(ann, lambda: ann.me.transform.x > 502)
        assert (ann.corrections, bool(ann._replica.predictor._written)) == (0, True)
        poll_until(bob, lambda: bob.drawn("Walker").x.max() > 502)


def test_a_command_for_a_world_that_it_has_left_unawares_does_not_run_in_the_next():
    with server_thread(parlour()) as server, ow.connect_sync(server.url) as ann:
        going = ann.command(Go())
        wait(lambda: ann._thread.session == 2)
        late = ann.command(Earn())
        assert late.exception(PATIENCE_S).code == "moved"
        poll_until(ann, lambda: ann.room.name == going.result())
        assert ann.command(Earn()).result(PATIENCE_S) == 1


def test_a_loop_that_stops_polling_loses_its_session_and_is_told_why(monkeypatch):
    with server_thread(make_game()) as server, ow.connect_sync(server.url) as ann:
        monkeypatch.setattr("client_sdk.link_thread.MOST_QUEUED", 10)
        wait(lambda: not server.world.sessions)
        with pytest.raises(ow.Disconnected, match="since poll"):
            ann.poll()


def test_a_refusal_and_a_missing_server_are_raised_by_connect_sync():
    with server_thread(parlour()) as server, pytest.raises(ow.Disconnected, match="'NOPE'"):
        ow.connect_sync(server.url, code="NOPE")
    with pytest.raises(ow.Disconnected, match="Is the server running"):
        ow.connect_sync(server.url)


def test_a_callback_that_waits_for_an_answer_gets_an_error_and_no_deadlock(caplog):
    with server_thread(make_game()) as server, ow.connect_sync(server.url) as ann:
        ann.on_event(lambda event: ann.command("Double", {"value": 1}).result())
        ann.command("Drop").result(PATIENCE_S)
    assert "a callback cannot poll or wait" in caplog.text


@pytest.mark.parametrize("pace", ["realtime", "lockstep"])
def test_step_returns_once_the_mirror_shows_the_input(pace):
    with (
        server_thread(make_game(), pace=pace) as server,
        ow.connect_sync(server.url, stepping=True) as ann,
    ):
        for _ in range(10):
            x = ann.me.transform.x
            ann.step(x=1)
            assert ann.me.transform.x > x
        assert ann.command("Double", {"value": 2}).result(PATIENCE_S) == 4
        assert pace == "realtime" or server.world.tick == 11


def test_in_lockstep_each_poll_acts_once():
    with server_thread(make_game(), pace="lockstep") as server, ow.connect_sync(server.url) as ann:
        poll_until(ann, lambda: ann.tick >= 20)
        assert server.world.tick <= ann.tick + 1


def test_the_first_step_after_a_move_in_lockstep_is_taken():
    class Onward(ow.Command):
        pass

    game = hero_game(rooms=ow.Rooms())
    game.on_command(Onward)(lambda world, session, command: session.move_to(world.open_room()))

    @game.system(ow.Phase.PHYSICS, predicted=True)
    def walk(world, dt_s):
        world.owned(Hero).transform.x += world.owned(Hero).input.x

    with (
        server_thread(game, pace="lockstep") as server,
        ow.connect_sync(server.url, stepping=True) as ann,
    ):
        for _ in range(10):
            ann.command("Onward").result()
            ann.step(x=1)
            assert ann.me.transform.x == CENTRE[0] + 1

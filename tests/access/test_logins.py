import asyncio
import threading

import pytest
import rawclient as raw
from gatehouse import KEY, KEYED, outcome, refusal, refusal_of, until
from smallgames import hero_game

import overworld as ow


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "play.example.com"])
def test_a_server_that_others_could_reach_wants_a_key_or_leave_for_guests(host):
    """None of these servers is started, so none listens."""
    with pytest.raises(ValueError, match="--allow-guests"):
        ow.serve(hero_game(), host=host)
    for access in KEYED, ow.Access(allow_guests=True):
        assert ow.serve(hero_game(), host=host, access=access)


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.9", "::1", "LocalHost"])
def test_loopback_needs_neither_unless_a_proxy_is_trusted(host):
    assert ow.serve(hero_game(), host=host)
    with pytest.raises(ValueError, match="behind a proxy"):
        ow.serve(hero_game(), host=host, access=ow.Access(trusted_proxies=["127.0.0.1"]))


@pytest.mark.parametrize(
    ("access", "direct", "proxied"),
    [
        (ow.Access(), "in", 4020),
        (KEYED, 4020, 4020),
        (ow.Access(key=KEY, allow_guests=True), "in", "in"),
        (ow.Access(allow_guests=True), "in", "in"),
    ],
)
async def test_guests_get_in_only_where_the_operator_meant_them_to(access, direct, proxied):
    async with ow.serve(hero_game(), port=0, access=access) as server:
        assert await outcome(server.url) == direct
        assert await outcome(server.url, "192.0.2.7") == proxied


async def test_a_hook_sees_the_checked_token_and_can_change_or_refuse_the_login():
    game, seen = hero_game(), []

    @game.on_login
    async def look_up(login):
        await asyncio.sleep(0)
        seen.append((login.account, login.address))
        if login.claims.get("unpaid"):
            raise ow.JoinRefused("pay first")
        login.name, login.claims["rank"] = "Ann the Bold", 2

    game.on_admit(lambda world, request: seen.append((request.account, request.claims["rank"])))
    async with ow.serve(game, port=0, access=KEYED) as server:
        async with ow.connect(server.url, token=KEYED.mint_token("ann")):
            assert server.world.sessions[0].name == "Ann the Bold"
        assert (await refusal(server.url, token="forged")).code == 4020
        assert seen == [("ann", "127.0.0.1"), ("ann", 2)]
        refused = await refusal(server.url, token=KEYED.mint_token("bo", claims={"unpaid": True}))
        assert (refused.code, refused.reason) == (4020, "pay first")


def test_a_hook_that_names_no_account_lets_in_no_guest_that_would_be_refused():
    game = hero_game()
    game.on_login(lambda login: None)
    sim = ow.Simulation(game, access=ow.Access(allow_guests=False))
    assert refusal_of(sim.join, token="anything").code == 4020


@pytest.mark.parametrize("is_async", [True, False])
async def test_a_hook_that_hangs_holds_up_no_tick_and_only_so_many_wait(is_async):
    game, released, waiting = hero_game(), threading.Event(), []
    game.system(ow.Phase.LATE)(lambda world, dt_s: None)

    def blocks(login):
        waiting.append(login)
        released.wait(60)

    async def sleeps(login):
        waiting.append(login)
        await asyncio.sleep(60)

    game.on_login(sleeps if is_async else blocks)
    limits = ow.Limits(pending_logins=1, login_s=60, handshake_s=60)
    try:
        async with ow.serve(game, port=0, limits=limits) as server:
            async with raw.websocket(server.url) as first:
                await first.send(raw.hello())
                await until(lambda: waiting)
                tick = server.world.tick
                await until(lambda: server.world.tick > tick + 2)
                assert await outcome(server.url) == 4003
            released.set()
            await until(lambda: not server._host.gate._hooks.pending)
            assert "joins" not in server.counters
    finally:
        released.set()


async def test_a_slow_hook_times_out():
    game = hero_game()
    game.on_login(lambda login: asyncio.sleep(60))
    async with ow.serve(game, port=0, limits=ow.Limits(login_s=0.05)) as server:
        refused = await refusal(server.url)
    assert (refused.code, refused.reason) == (4002, "the login was not checked within 0.05 s")


def fails(login):
    raise OSError(f"GET /check?ticket={login.token} failed")


@pytest.mark.parametrize(
    ("hook", "words"),
    [
        (fails, "ticket=[token] failed"),
        (lambda login: False, "returns nothing"),
        (lambda login: setattr(login, "account", 7), "an account is text"),
    ],
)
async def test_a_hook_that_goes_wrong_keeps_the_client_out_and_the_token_unlogged(
    hook, words, caplog
):
    game = hero_game()
    game.on_login(hook)
    async with ow.serve(game, port=0) as server:
        assert (await refusal(server.url, token="s3cret-ticket")).code == 1011
    assert words in caplog.text
    assert "s3cret-ticket" not in caplog.text


def test_a_hook_cannot_let_a_banned_account_in():
    game = hero_game()
    game.on_login(lambda login: setattr(login, "account", "eve"))
    sim = ow.Simulation(game)
    sim.ban("eve")
    assert refusal_of(sim.join).code == 4021


def with_a_record(**rooms):
    game, calls = hero_game(rooms=ow.Rooms(clients_create=True, **rooms)), []
    game.on_join(lambda world, session: calls.append(f"join {session.name}"))
    game.on_leave(lambda world, session: calls.append(f"leave {session.name}"))
    return game, calls


@pytest.mark.parametrize("room", [{}, {"create": {}}])
def test_a_second_login_takes_the_seat_of_the_first_which_leaves_before(room):
    game, calls = with_a_record(seats=1)
    sim = ow.Simulation(game)
    first = sim.join("desk", account="ann")
    second = sim.join("phone", account="ann", **room)
    sim.run(seconds=3)
    assert calls == ["join desk", "leave desk", "join phone"]
    assert (first.connected, second.connected) == (False, True)
    assert "logged in elsewhere" in first.close_reason
    sim.assert_converged()


def test_under_refuse_only_a_suspended_session_gives_way():
    sim = ow.Simulation(hero_game(), access=ow.Access(second_login="refuse"))
    first = sim.join(account="ann")
    assert refusal_of(sim.join, account="ann").code == 4013
    first.link.cut()
    sim.run(seconds=7)
    second = sim.join(account="ann")
    first.link.restore()
    sim.run(seconds=7)
    assert sim.world.sessions == [second.session]
    assert "logged in elsewhere" in first.close_reason


def test_under_allow_both_play_and_guests_never_clash():
    sim = ow.Simulation(hero_game(), access=ow.Access(second_login="allow"))
    for account in "ann", "ann", None, None:
        sim.join("ann", account=account)
    assert [session.account for session in sim.world.sessions] == ["ann", "ann", None, None]


def test_an_account_goes_with_its_player_to_another_world_and_is_forgotten_after():
    sim = ow.Simulation(with_a_record()[0])
    ann = sim.join(account="ann", claims={"level": 3})
    assert refusal_of(sim.join, account="bob", world="nowhere").code == 4004
    ann.session.move_to(sim.world.open_room({}))
    sim.run(seconds=0.5)
    assert ann.room.name != "default"
    assert (ann.session.account, ann.session.claims["level"]) == ("ann", 3)
    assert sim.kick("ann") == 1
    sim.step()
    assert not sim._host.gate.presence._by_account

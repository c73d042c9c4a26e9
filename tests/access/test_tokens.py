import codecs
import logging
import random
import time

import jwt
import pytest
import rawclient as raw
from gatehouse import KEY, KEYED, outcome, refusal, refusal_of, until
from smallgames import hero_game

import overworld as ow


def signed(key=KEY, algorithm="HS256", lifetime_s=600, **claims):
    payload = {"sub": "ann", "exp": time.time() + lifetime_s} | claims
    return jwt.encode({k: v for k, v in payload.items() if v is not None}, key, algorithm)


def with_anothers_payload():
    head, _, signature = signed().split(".")
    return f"{head}.{signed(sub='boss').split('.')[1]}.{signature}"


BAD = {
    "expired": (lambda: signed(lifetime_s=-1), "expired"),
    "forged": (lambda: signed("b" * 64), "not signed with this server's key"),
    "altered": (with_anothers_payload, "not signed with this server's key"),
    "unsigned": (lambda: signed(None, "none"), "not signed with HS256"),
    "another algorithm": (lambda: signed(algorithm="HS512"), "not signed with HS256"),
    "no expiry": (lambda: signed(exp=None), "no 'exp'"),
    "endless": (lambda: signed(exp=float("inf")), "well-formed"),
    "long-lived": (lambda: signed(lifetime_s=7200), "more than 3600 s"),
    "early": (lambda: signed(nbf=time.time() + 500), "not valid yet"),
    "no subject": (lambda: signed(sub=None), "no 'sub'"),
    "empty subject": (lambda: signed(sub=""), "an account has"),
    "subject of two lines": (lambda: signed(sub="a\nb"), "control characters"),
    "for another service": (lambda: signed(aud="billing"), "'aud'"),
    "wrong world": (lambda: signed(world="north"), "only for the world 'north'"),
    "empty world": (lambda: signed(world=""), "a world's name"),
    "nonsense": (lambda: "nön.sen.se", "well-formed"),
}


async def test_each_kind_of_bad_token_is_refused_by_name_and_never_logged(caplog):
    caplog.set_level(logging.DEBUG)
    access = ow.Access(key=KEY, allow_guests=True)
    async with ow.serve(hero_game(), port=0, access=access) as server:
        for kind, (make, words) in BAD.items():
            refused = await refusal(server.url, token=(token := make()), world="default")
            assert refused.code == 4020, kind
            assert words in refused.reason, kind
            assert token not in refused.reason + caplog.text
        assert "joins" not in server.counters
    assert KEY not in caplog.text


def test_no_damage_to_a_token_gets_it_in_as_anyone_else():
    sim, chance, good = ow.Simulation(hero_game(), access=KEYED), random.Random(1), signed()
    for _ in range(150):
        at = chance.randrange(len(good) - 1)
        token = good[:at] + chance.choice('.{"é\0=') + good[at + 1 :]
        if token != good:
            assert refusal_of(sim.join, token=token).code == 4020


async def test_a_token_gives_its_account_and_claims_and_is_then_forgotten():
    token = KEYED.mint_token("ann", claims={"level": 3})
    async with (
        ow.serve(hero_game(), port=0, access=KEYED) as server,
        ow.connect(server.url, token=f"{token}\r\n") as client,
    ):
        (session,) = server.world.sessions
        assert (session.account, dict(session.claims)) == ("ann", {"level": 3})
        (peer,) = server._host.worlds["default"].playing.values()
        assert peer.hello.token == peer.login.token == ""
        shown = repr([KEYED, client, client._uplink.hello, session, ow.Login(token=token)])
        assert token not in shown
        assert KEY not in shown


def test_a_token_from_another_issuer_may_name_the_game_as_its_audience():
    sim = ow.Simulation(hero_game(), access=KEYED)
    assert sim.join(token=signed(aud=["small"], iat=time.time() + 30)).session.account == "ann"


async def test_a_token_in_the_url_is_not_read():
    async with ow.serve(hero_game(), port=0, access=KEYED) as server:
        assert await outcome(f"{server.url}/?token={signed()}") == 4020
        assert await outcome(server.url, hello=raw.hello(token=signed())) == "in"
        assert await outcome(server.url, hello=raw.hello(token="x" * 9000)) == 4000


def test_a_server_with_no_key_refuses_a_token_rather_than_make_a_guest():
    assert "no key" in refusal_of(ow.Simulation(hero_game()).join, token=signed()).reason


class Table(ow.Options):
    stakes = ow.Int(1, 9, default=1)


def test_a_world_claim_holds_for_every_way_to_pick_a_room():
    rooms = ow.Rooms(options=Table, clients_create=True)
    sim = ow.Simulation(hero_game(rooms=rooms), access=KEYED)
    other = sim.join(account="bob", create={"stakes": 5}).room
    mine = sim.join(account="cy", create={"stakes": 5}).room
    token = KEYED.mint_token("ann", world=mine.name)
    for good in {}, {"world": mine.name}, {"code": mine.code}, {"match": {"stakes": 5}}:
        assert sim.join(token=token, **good).room.name == mine.name
    for bad in (
        *({"world": other.name}, {"code": other.code}, {"code": "AAAAAA"}),
        *({"create": {}}, {"match": {"stakes": 2}}, {"world": "default", "spectate": True}),
    ):
        assert refusal_of(sim.join, token=token, **bad).code == 4020
    assert len(sim.worlds) == 3
    assert [room.name for room in sim.list_rooms(token=token)] == [mine.name]


async def test_a_world_claim_holds_against_the_path_and_a_list_needs_a_token():
    async with ow.serve(hero_game(), port=0, access=KEYED, worlds=["a", "b"]) as server:
        assert (await refusal(f"{server.url}/a", token=signed(world="b"))).code == 4020
        with pytest.raises(ow.Disconnected, match="takes no guests"):
            await ow.list_rooms(server.url)
        assert len(await ow.list_rooms(server.url, token=signed)) == 2


async def test_a_token_function_is_called_for_a_fresh_join_and_not_for_a_resume():
    calls = []

    async def fetch():
        calls.append(1)
        return KEYED.mint_token(f"ann-{len(calls)}")

    async with (
        ow.serve(hero_game(), port=0, access=KEYED) as first,
        ow.connect(first.url, token=fetch) as client,
    ):
        client._uplink.link.abort()
        await until(lambda: client.resumes)
        assert [session.account for session in first.world.sessions] == ["ann-1"]
        await first.stop(restarting=True)
        port = int(first.url.rpartition(":")[2])
        async with ow.serve(hero_game(), port=port, access=KEYED) as second:
            await until(lambda: second.world.sessions)
            assert second.world.sessions[0].account == f"ann-{len(calls)}" != "ann-1"


async def test_a_token_function_that_fails_is_named_as_the_cause():
    async with ow.serve(hero_game(), port=0, access=KEYED) as server:
        refused = await refusal(server.url, token=lambda: 1 / 0)
    assert isinstance(refused.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    "content",
    [
        f"{KEY}\n".encode(),
        codecs.BOM_UTF8 + f"{KEY}\r\n".encode(),
        f" {KEY}\r\n\r\n".encode("utf-16"),
    ],
)
def test_a_key_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "key").write_bytes(content)
    assert ow.Access(key_file=tmp_path / "key").key == KEY


@pytest.mark.parametrize(
    "content", [b"hunter2", b"hunter2\xff" * 9, b"hunter2\n" * 9, b"-----BEGIN hunter2" * 3, b""]
)
def test_a_bad_key_is_refused_without_being_quoted(tmp_path, content):
    (tmp_path / "key").write_bytes(content)
    with pytest.raises(ValueError, match="openssl rand") as refused:
        ow.Access(key_file=tmp_path / "key")
    assert "hunter2" not in repr([refused.value, refused.value.__context__])


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"lifetime_s": 3601}, "up to 3600"),
        ({"claims": {"exp": 1}}, "own claims"),
        ({"claims": {"a": {1}}}, "JSON"),
        ({"claims": {"a": "x" * 9000}}, "at most 8192"),
    ],
)
def test_a_token_that_no_server_would_take_is_not_minted(keywords, words):
    with pytest.raises(ValueError, match=words):
        KEYED.mint_token("ann", **keywords)

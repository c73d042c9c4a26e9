import json
import os

import msgpack
import pytest
import rawclient as raw
from gatehouse import KEY, forwarded, outcome, refusal, refusal_of
from smallgames import hero_game

import overworld as ow


def test_a_kick_ends_a_session_or_an_account_and_lets_them_back():
    sim = ow.Simulation(hero_game())
    ann, guest, other = sim.join(account="ann"), sim.join(), sim.join()
    session = guest.session
    assert (sim.kick("ann", "be nice"), sim.kick(session), sim.kick("nobody")) == (1, 1, 0)
    sim.step()
    assert sim.kick(session) == 0
    assert ann.close_reason == "be nice"
    assert sim.world.sessions == [other.session]
    assert sim.join(account="ann")


def test_a_ban_ends_the_session_and_lasts_until_its_time_or_an_unban():
    sim = ow.Simulation(hero_game())
    ann = sim.join(account="ann")
    assert (sim.ban("ann", reason="spam", seconds=2), sim.ban("bob")) == (1, 0)
    sim.step()
    assert "spam" in ann.close_reason
    assert refusal_of(sim.join, account="ann").code == 4021
    sim.run(seconds=2)
    assert sim.bans == [ow.Ban("bob", None, "", None)]
    assert (sim.unban("bob"), sim.unban("bob")) == (True, False)
    assert sim.join(account="ann")
    assert sim.join(account="bob")


def test_one_who_is_banned_while_suspended_cannot_resume_and_learns_why():
    sim = ow.Simulation(hero_game())
    ann = sim.join(account="ann")
    ann.link.cut()
    sim.run(seconds=7)
    assert sim.ban("ann", reason="spam") == 1
    ann.link.restore()
    sim.run(seconds=7)
    assert (ann.close_reason, sim.world.sessions) == ("banned: spam", [])


def test_a_hook_may_ban_the_player_that_it_is_asked_about():
    sim = ow.Simulation(game := hero_game())
    game.on_admit(lambda world, request: sim.ban(request.account))
    assert refusal_of(sim.join, account="eve").code == 4021
    assert sim.world.sessions == []


async def test_a_ban_on_addresses_covers_their_sessions_joins_and_resumes():
    access = ow.Access(allow_guests=True, trusted_proxies=["127.0.0.1"])
    async with (
        ow.serve(hero_game(), port=0, access=access) as server,
        forwarded(server.url, "192.0.2.7") as inside,
        forwarded(server.url, "198.51.100.1") as outside,
    ):
        for client in inside, outside:
            await client.send(raw.hello())
            secret = msgpack.unpackb((await client.recv())[1:])["secret"]
        assert server.ban(address="192.0.2.0/24") == 1
        server.ban(address="2001:db8::1")
        assert await raw.farewell(inside) == (4021, "banned")
        for address in "192.0.2.200", "2001:db8::2":
            assert await outcome(server.url, address) == 4021
        assert await outcome(server.url, "192.0.2.9", raw.hello(resume=secret)) == 4021
        assert await outcome(server.url, "192.0.3.9", raw.hello(resume=secret)) == "in"


async def test_bans_outlast_a_restart(tmp_path):
    access = ow.Access(key=KEY, bans_file=tmp_path / "bans.json")
    async with ow.serve(hero_game(), port=0, access=access) as server:
        server.ban("Åsa", "192.0.2.7", reason='said "no"', seconds=3600)
        server.ban("bob")
        server.unban("bob")
        before = server.bans
    async with ow.serve(hero_game(), port=0, access=access) as server:
        assert server.bans == before
        assert [ban.account or ban.address for ban in before] == ["Åsa", "192.0.2.7/32"]
        assert (await refusal(server.url, token=access.mint_token("Åsa"))).code == 4021
    assert [path.name for path in tmp_path.iterdir()] == ["bans.json"]


def file_of(*bans, version=1):
    return json.dumps({"format": "overworld-bans", "version": version, "bans": bans}, indent=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_is_read(tmp_path, encoding):
    (path := tmp_path / "bans").write_text(file_of({"account": "eve"}), encoding, newline="\r\n")
    assert ow.Simulation(hero_game(), access=ow.Access(bans_file=path)).bans[0].account == "eve"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (file_of(version=2), "version 2"),
        (file_of({"account": "eve"})[:-5], "line"),
        (file_of({"account": "eve"}, {"address": "nowhere"}), "ban 2"),
        (file_of({"account": "eve", "until": "soon"}), "until"),
        ("[1]", "not a file of"),
    ],
)
def test_a_file_that_cannot_be_read_stops_the_start_and_is_left_alone(tmp_path, text, words):
    (path := tmp_path / "bans").write_text(text)
    with pytest.raises(ValueError, match=words):
        ow.serve(hero_game(), access=ow.Access(bans_file=path))
    assert path.read_text() == text


def test_a_full_disk_keeps_the_old_file_and_the_ban_and_is_logged(tmp_path, monkeypatch, caplog):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "bans").write_text(text := file_of({"account": "eve"}))
    sim = ow.Simulation(hero_game(), access=ow.Access(bans_file=path))
    monkeypatch.setattr(os, "fsync", full)
    sim.ban("bob")
    assert refusal_of(sim.join, account="bob").code == 4021
    sim.stop()
    assert "No space left" in caplog.text
    assert (path.read_text(), list(tmp_path.iterdir())) == (text, [path])


@pytest.mark.parametrize(
    "keywords",
    [{}, {"address": "x"}, {"account": "a", "seconds": -1}, {"account": "a", "reason": "a\nb"}],
)
def test_a_ban_that_makes_no_sense_changes_nothing(keywords):
    sim = ow.Simulation(hero_game())
    with pytest.raises(ValueError, match=r"address|seconds|reason"):
        sim.ban(**keywords)
    assert sim.bans == []

import asyncio
import os
import ssl
import urllib.request

import pytest
import rawclient as raw
from gatehouse import KEY, certify, refusal, until
from smallgames import Ask, hero_game

import overworld as ow
from overworld.access import tls
from overworld.server.peer import Peer


async def test_a_client_plays_over_wss_with_its_inputs_on_the_short_path(tmp_path, monkeypatch):
    game, slow_kinds, on_message = hero_game(), [], Peer.on_message
    game.system(ow.Phase.LATE)(lambda world, dt_s: None)
    game.on_command(Ask)(lambda world, session, command: "x" * 200_000)
    monkeypatch.setattr(
        Peer, "on_message", lambda p, m: (slow_kinds.append(m[0]), on_message(p, m))
    )
    access = ow.Access(key=KEY, **certify(tmp_path))
    keys = {"token": access.mint_token("ann"), "ca_file": tmp_path / "ca.pem"}
    async with (
        ow.serve(game, port=0, access=access) as server,
        ow.connect(server.url, **keys) as client,
    ):
        assert server.url.startswith("wss://")
        client.set_input(gear=4)
        await until(lambda: server.world.sessions[0].input.gear == 4)
        assert 2 not in slow_kinds
        assert len(await client.command("Ask")) == 200_000
        client._uplink.link.abort()
        await until(lambda: client.resumes)
        assert len(await ow.list_rooms(server.url, **keys)) == 1
        server.kick("ann", "time for bed")
        await until(lambda: client.close_reason == "time for bed")
        (await asyncio.to_thread(lambda: ow.connect_sync(server.url, **keys))).close()


async def test_pages_and_large_files_are_served_over_https(tmp_path):
    (web := tmp_path / "web").mkdir()
    (web / "big.bin").write_bytes(content := os.urandom(3_000_000))
    access = ow.Access(**certify(tmp_path))
    trust = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
    )
    async with ow.serve(hero_game(web=web), port=0, access=access) as server:

        def get(path):
            with opener.open(f"http{server.url[2:]}{path}", timeout=raw.PATIENCE_S) as answer:
                return answer.read()

        assert b'"ok"' in await asyncio.to_thread(get, "/healthz")
        assert await asyncio.to_thread(get, "/big.bin") == content


async def test_a_client_refuses_an_unknown_authority_or_another_name(tmp_path):
    access = ow.Access(**certify(tmp_path, "DNS:other.example"))
    async with ow.serve(hero_game(), port=0, access=access) as server:
        assert "ca_file=" in (await refusal(server.url)).reason
        assert "mismatch" in (await refusal(server.url, ca_file=tmp_path / "ca.pem")).reason
        assert "use wss://" in (await refusal(server.url.replace("wss", "ws"))).reason


@pytest.mark.parametrize("sent", [b"", b"\x16\x03\x01\x20\x00 and no more", b"\x16" + b"\xff" * 99])
async def test_a_handshake_that_never_ends_is_cut(tmp_path, sent):
    access, limits = ow.Access(**certify(tmp_path)), ow.Limits(handshake_s=0.1, close_s=0.1)
    async with (
        ow.serve(hero_game(), port=0, access=access, limits=limits) as server,
        raw.tcp(server.url) as (reader, writer),
    ):
        writer.write(sent)
        async with asyncio.timeout(raw.PATIENCE_S):
            await reader.read()
        await until(lambda: not server._host.listener.links)


async def test_a_renewed_certificate_is_used_and_a_broken_one_is_not(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(tls, "RECHECK_S", 0)
    async with ow.serve(hero_game(), port=0, access=ow.Access(**certify(tmp_path))) as server:
        certify(tmp_path)
        assert await ow.list_rooms(server.url, ca_file=tmp_path / "ca.pem")
        (tmp_path / "cert.pem").write_text("half written")
        assert await ow.list_rooms(server.url, ca_file=tmp_path / "ca.pem")
    assert "from before stays in use" in caplog.text


def test_files_that_do_not_belong_together_are_named(tmp_path):
    files = certify(tmp_path)
    for key, words in ("ca.key", "its private key"), ("missing", "No such file"):
        with pytest.raises(ValueError, match=words):
            ow.serve(hero_game(), access=ow.Access(**files | {"tls_key_file": tmp_path / key}))

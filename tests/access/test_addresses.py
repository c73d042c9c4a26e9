import contextlib

import pytest
import rawclient as raw
from gatehouse import forwarded, outcome, until
from smallgames import hero_game

import overworld as ow

BEHIND_PROXY = ow.Access(allow_guests=True, trusted_proxies=["127.0.0.1", "10.0.0.0/8"])
LISTED = ["https://Example.com/", "https://*.games.example", "http://localhost:5173"]


@pytest.mark.parametrize(
    ("access", "allowed", "refused"),
    [
        (
            ow.Access(),
            [None, "http://localhost:5173", "http://127.0.0.1:8000", "http://[::1]:3000"],
            ["https://evil.example", "null", "http://localhost.evil.example", "http://own.example"],
        ),
        (
            ow.Access(allow_guests=True),
            [None, "http://own.example", "https://own.example", "http://localhost:5173"],
            ["https://evil.example", "http://own.example:81", "null"],
        ),
        (
            ow.Access(allow_guests=True, origins=LISTED),
            [None, "https://own.example", "https://example.com:443", "https://a.games.example"],
            ["http://example.com", "https://evilgames.example", "http://localhost:8000"],
        ),
        (ow.Access(origins=["*"]), ["https://any.example", "null"], []),
    ],
)
async def test_only_the_servers_own_pages_and_listed_ones_may_join(access, allowed, refused):
    async with ow.serve(hero_game(), port=0, access=access) as server:
        for origin in *allowed, *refused:
            request = raw.UPGRADE.replace(b"Host: test", b"Host: own.example")
            if origin is not None:
                request = request[:-2] + f"Origin: {origin}\r\n\r\n".encode()
            async with raw.tcp(server.url) as (reader, writer):
                writer.write(request)
                status = (await reader.readline()).split()[1]
            assert status == (b"101" if origin in allowed else b"403"), origin


@pytest.mark.parametrize(
    "keywords",
    [{"origins": ["example.com"]}, {"origins": ["https://a.b/c"]}, {"trusted_proxies": ["nginx"]}],
)
def test_an_entry_that_could_never_match_is_refused(keywords):
    with pytest.raises(ValueError, match="is not an"):
        ow.Access(**keywords)


@pytest.mark.parametrize(
    ("access", "header", "address"),
    [
        (ow.Access(allow_guests=True), "192.0.2.7", "127.0.0.1"),
        (BEHIND_PROXY, None, "127.0.0.1"),
        (BEHIND_PROXY, "made up, 198.51.100.1, 192.0.2.7", "192.0.2.7"),
        (BEHIND_PROXY, "198.51.100.1, 192.0.2.7:5000, 10.1.1.1", "192.0.2.7"),
        (BEHIND_PROXY, "[2001:DB8::1]:443", "2001:db8::1"),
        (BEHIND_PROXY, "::ffff:192.0.2.7", "192.0.2.7"),
        (BEHIND_PROXY, "unknown", None),
    ],
)
async def test_only_what_a_trusted_proxy_added_is_believed(access, header, address):
    game, seen = hero_game(), []
    game.on_login(lambda login: seen.append(login.address))
    async with ow.serve(game, port=0, access=access) as server:
        assert await outcome(server.url, header) == ("in" if address else 400)
    assert seen == ([address] if address else [])


async def test_an_address_has_only_so_many_connections_and_a_64_is_one_address():
    limits = ow.Limits(links_per_address=2)
    async with ow.serve(hero_game(), port=0, access=BEHIND_PROXY, limits=limits) as server:
        async with forwarded(server.url, "2001:db8::1"), forwarded(server.url, "2001:db8::2"):
            assert await outcome(server.url, "2001:db8::ffff:3") == 429
            assert await outcome(server.url, "2001:db8:0:1::1") == "in"
        await until(lambda: not server._host.listener.links)
        assert await outcome(server.url, "2001:db8::3") == "in"
        assert server.counters["closed_address_capped"] == 1


async def test_an_address_may_try_only_so_often():
    limits = ow.Limits(joins_per_minute=2)
    async with ow.serve(hero_game(), port=0, access=BEHIND_PROXY, limits=limits) as server:
        assert [await outcome(server.url, "192.0.2.7") for _ in range(3)] == ["in", "in", 429]
        assert await outcome(server.url, "192.0.2.8") == "in"


@pytest.mark.parametrize(("access", "kept"), [(ow.Access(), 8), (ow.Access(uncapped=[]), 4)])
async def test_silent_connections_count_too_but_loopback_is_not_capped_by_default(access, kept):
    limits = ow.Limits(links_per_address=2, handshake_s=60)
    async with (
        ow.serve(hero_game(), port=0, access=access, limits=limits) as server,
        contextlib.AsyncExitStack() as stack,
    ):
        for _ in range(8):
            await stack.enter_async_context(raw.tcp(server.url))
        links = server._host.listener.links
        await until(lambda: len(links) + server.counters.get("closed_address_capped", 0) == 8)
        assert len(links) == kept

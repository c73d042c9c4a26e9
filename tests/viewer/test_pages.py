import asyncio
import contextlib
import os
import socket
from http.client import parse_headers
from io import BytesIO
from urllib.parse import urlsplit

import pytest
from socket_arena import on_both_loops, until

import overworld as ow
from netcore import plain_http
from overworld.server.folder import MAX_FILE_BYTES

LARGE = os.urandom(1024) * 8192


@pytest.fixture
def web(tmp_path):
    folder = tmp_path / "web"
    (folder / "level one").mkdir(parents=True)
    (folder / ".git").mkdir()
    (folder / "index.html").write_text("ours")
    (folder / "level one" / "index.html").write_text("level")
    for secret in (tmp_path / "secret", folder / ".env", folder / ".git" / "config"):
        secret.write_text("secret")
    return folder


def serving(web=None, **limits):
    return ow.serve(ow.Game("pages", web=web), port=0, limits=ow.Limits(**limits))


@contextlib.asynccontextmanager
async def asking(server, path, method="GET", *headers):
    """A reader that takes little more than it is asked for."""
    with socket.socket() as narrow:
        narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        narrow.connect(("127.0.0.1", urlsplit(server.url).port))
        reader, writer = await asyncio.open_connection(sock=narrow)
        writer.write("\r\n".join([f"{method} {path} HTTP/1.1", *headers, "", ""]).encode())
        line, _, rest = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
        try:
            yield int(line.split()[1]), parse_headers(BytesIO(rest)), reader, writer
        finally:
            writer.close()
            await asyncio.sleep(0)


async def get(server, *request):
    async with asking(server, *request) as (status, headers, reader, _):
        return status, headers, await reader.read()


async def test_the_root_is_the_viewer_under_a_strict_policy():
    async with serving() as server:
        status, headers, body = await get(server, "/?world=a&name=ann")
        assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        assert b"/overworld/viewer/main.js" in body
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert (await get(server, "/favicon.ico"))[1]["Content-Type"] == "image/svg+xml"


async def test_a_games_folder_takes_the_viewers_place(web):
    async with serving(web) as server:
        _, headers, body = await get(server, "/")
        assert (body, headers["Content-Security-Policy"]) == (b"ours", None)
        assert b"main.js" in (await get(server, "/overworld/viewer/"))[2]
        assert (await get(server, "/level%20one/"))[2] == b"level"
        status, headers, _ = await get(server, "/level%20one?name=a%20b")
        assert (status, headers["Location"]) == (307, "level%20one/?name=a%20b")
        assert b'"ok"' in (await get(server, "/healthz"))[2]


async def test_a_file_has_the_type_of_its_suffix_in_any_case(web):
    kinds = {
        "a.js": "text/javascript; charset=utf-8",
        "b.PNG": "image/png",
        "c.wasm": "application/wasm",
        "d.unheard": "application/octet-stream",
    }
    async with serving(web) as server:
        for name, kind in kinds.items():
            (web / name).write_text("x")
            assert (await get(server, f"/{name}"))[1]["Content-Type"] == kind


async def test_a_file_is_sent_again_only_once_it_has_changed(web):
    async with serving(web) as server:
        _, headers, body = await get(server, "/", "HEAD")
        assert (headers["Content-Length"], body) == ("4", b"")
        known = f'If-None-Match: "other", W/{headers["ETag"]}'
        assert (await get(server, "/", "GET", known))[::2] == (304, b"")
        (web / "index.html").write_text("edited")
        assert (await get(server, "/", "GET", known))[::2] == (200, b"edited")


async def test_other_methods_are_refused():
    async with serving() as server:
        for request in (["DELETE"], ["POST", "Content-Length: 5"]):
            status, headers, _ = await get(server, "/", *request)
            assert (status, headers["Allow"]) == (405, "GET, HEAD")


async def test_nothing_outside_the_folder_or_hidden_in_it_is_served(web):
    (web / "out").symlink_to(web.parent / "secret")
    (web / "up").symlink_to(web.parent)
    (web / "env").symlink_to(web / ".env")
    (web / "loop").symlink_to(web / "loop")
    (web / "alias").symlink_to(web / "index.html")
    os.mkfifo(web / "pipe")
    paths = """/../secret /%2e%2e/secret /..%2fsecret /..%5csecret /level%20one/../../secret /out
    /up/secret /env /loop /pipe /.env /%2eenv /.git/config /index.html%00 /%ff //index.html
    /index.html/ index.html /overworld/../client.py /overworld/%2e%2e/client.py /overworld/"""
    async with serving(web) as server:
        for path in [*paths.split(), f"/{web.parent}/secret", "/" + "a" * 5000, "/a" * 2000]:
            assert (await get(server, path))[0] == 404, path
        assert (await get(server, "/alias"))[2] == b"ours"


async def test_a_file_over_the_limit_is_refused_with_the_limit(web):
    with (web / "huge").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    async with serving(web) as server:
        status, _, body = await get(server, "/huge")
        assert (status, b"256 MiB" in body) == (403, True)


def test_a_missing_folder_is_named_before_the_port_opens():
    with pytest.raises(ow.DeclarationError, match=r"no folder /.*/nowhere\. For one beside"):
        serving("nowhere")


@on_both_loops
async def test_a_slow_reader_gets_a_whole_large_file_while_the_world_ticks(web):
    (web / "large").write_bytes(LARGE)
    async with serving(web, close_s=0.3) as server, asking(server, "/large") as answer:
        reader, writer = answer[2:]
        writer.write_eof()
        later = server.world.tick + 20
        await until(lambda: server.world.tick > later)
        (link,) = server._host.listener.links
        assert link.transport.get_write_buffer_size() <= plain_http.CHUNK_BYTES
        assert await reader.read() == LARGE


async def test_a_reader_that_stops_is_cut_off(web, monkeypatch):
    monkeypatch.setattr(plain_http, "STALLED_DOWNLOAD_S", 0.3)
    (web / "large").write_bytes(LARGE)
    async with serving(web) as server, asking(server, "/large"):
        await until(lambda: not server._host.listener.links)


async def test_downloads_past_the_limit_are_refused_and_small_files_are_not(web, monkeypatch):
    monkeypatch.setattr(plain_http, "MAX_DOWNLOADS", 1)
    (web / "large").write_bytes(LARGE)
    async with serving(web) as server:
        async with asking(server, "/large"):
            assert (await get(server, "/large"))[0] == 503
            assert (await get(server, "/"))[0] == 200
        await until(lambda: not server._host.listener.links)
        assert (await get(server, "/large"))[2] == LARGE


async def test_a_file_that_shrinks_ends_its_download_short(web):
    (web / "large").write_bytes(LARGE)
    async with serving(web) as server, asking(server, "/large") as (_, headers, reader, _):
        (web / "large").write_bytes(b"")
        assert len(await reader.read()) < int(headers["Content-Length"])

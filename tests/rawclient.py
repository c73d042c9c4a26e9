"""Clients that share no code with Overworld's own, so that they can break any rule."""

import asyncio
import contextlib
import struct
from urllib.parse import urlsplit

import msgpack
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

PATIENCE_S = 30
WELCOME, SNAPSHOT = 16, 17
UPGRADE = (
    b"GET / HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def frame(payload, first=0x82, mask=b"\x11\x22\x33\x44", size=None):
    """A WebSocket frame, unmasked if `mask` is empty. `size` makes its header lie."""
    size, bit = len(payload) if size is None else size, 0x80 if mask else 0
    if size < 126:
        head = bytes([first, bit | size])
    elif size < 1 << 16:
        head = struct.pack("!BBH", first, bit | 126, size)
    else:
        head = struct.pack("!BBQ", first, bit | 127, size)
    return head + mask + bytes(b ^ mask[n % 4] if mask else b for n, b in enumerate(payload))


def hello(version=1, **fields):
    return struct.pack("<BH", 1, version) + msgpack.packb({"name": "raw"} | fields)


def ack(snapshot):
    return struct.pack("<BH", 2, snapshot & 0xFFFF)


def move(number, fields=b"\0\0"):
    return ack(0) + struct.pack("<H", number) + fields


def command(number, name, fields):
    return b"\x03" + msgpack.packb([number, name, fields])


@contextlib.asynccontextmanager
async def websocket(url):
    """A stock client, with nothing sent yet."""
    client = await connect(
        url, proxy=None, ping_interval=None, max_queue=None, open_timeout=PATIENCE_S
    )
    try:
        yield client
    finally:
        client.transport.abort()
        await client.wait_closed()


@contextlib.asynccontextmanager
async def player(url, **fields):
    """A stock client that has been welcomed."""
    async with websocket(url) as client:
        await client.send(hello(**fields))
        async with asyncio.timeout(PATIENCE_S):
            assert (await client.recv())[0] == WELCOME
        yield client


async def farewell(client):
    """Read to the end, and return the code and the reason that the server gave."""
    async with asyncio.timeout(PATIENCE_S):
        try:
            while True:
                await client.recv()
        except ConnectionClosed as closed:
            return closed.rcvd.code, closed.rcvd.reason


async def mail(client, kind):
    """The items of this kind in the next snapshot that has any."""
    async with asyncio.timeout(PATIENCE_S):
        while True:
            message = await client.recv()
            if message[0] == SNAPSHOT and message[1] & 4:
                at = next(n for n in range(10, 15) if message[n] < 0x80) + 1
                unpacker = msgpack.Unpacker()
                unpacker.feed(message[at:])
                if items := [item[1:] for item in unpacker.unpack()[1:] if item[0] == kind]:
                    return items


@contextlib.asynccontextmanager
async def tcp(url):
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


async def http_answer(reader):
    """Read to the end, and return the status and the body."""
    async with asyncio.timeout(PATIENCE_S):
        head, _, body = (await reader.read()).decode().partition("\r\n\r\n")
    return int(head.split()[1]), body


async def http(url, request):
    async with tcp(url) as (reader, writer):
        writer.write(request)
        return await http_answer(reader)


async def get(url, path, method="GET"):
    return await http(url, f"{method} {path} HTTP/1.1\r\nHost: test\r\n\r\n".encode())

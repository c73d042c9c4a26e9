"""What the tests of access share: a key, certificates, and clients that say where they are from."""

import asyncio
import contextlib
import subprocess

import pytest
import rawclient as raw
from web import programs
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

import overworld as ow

KEY = "0f3a" * 16
KEYED = ow.Access(key=KEY)


def refusal_of(join, *arguments, **keywords):
    with pytest.raises(ow.Disconnected) as refused:
        join(*arguments, **keywords)
    return refused.value


async def refusal(url, **keywords):
    with pytest.raises(ow.Disconnected) as refused:
        async with ow.connect(url, **keywords):
            pass
    return refused.value


async def until(condition):
    async with asyncio.timeout(raw.PATIENCE_S):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def forwarded(url, address, **keywords):
    """An open WebSocket, as a proxy would make it for a client at `address`."""
    headers = {} if address is None else {"X-Forwarded-For": address}
    async with connect(
        url, proxy=None, additional_headers=headers, max_queue=None, **keywords
    ) as client:
        yield client


async def outcome(url, address=None, hello=None, **keywords):
    """ "in", the HTTP status of a refused upgrade, or the close code of a refused hello."""
    try:
        async with forwarded(url, address, **keywords) as client:
            await client.send(hello or raw.hello())
            async for _ in client:
                return "in"
    except InvalidStatus as refused:
        return refused.response.status_code
    except raw.ConnectionClosed as closed:
        return closed.rcvd.code


def certify(folder, name="IP:127.0.0.1"):
    """Write ca.pem, and a cert.pem and key.pem that it vouches for."""
    folder.mkdir(exist_ok=True)
    programs.openssl()
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for rest in (
        "-subj /CN=test-ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=test -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key "
        f"-addext subjectAltName={name} -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {rest}".split(), cwd=folder, check=True, capture_output=True)
    return {"tls_cert_file": folder / "cert.pem", "tls_key_file": folder / "key.pem"}

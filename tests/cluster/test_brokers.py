"""One contract, for the real NATS and for its twin."""

import asyncio
import base64
import contextlib
import json
import os
import subprocess
import time
from dataclasses import replace
from random import Random

import nkeys
import pytest
from brokers import NatsServer, until
from web import programs

from overworld.cluster.brokers.broker import MAX_VALUE_BYTES, Conflict, Unavailable
from overworld.cluster.brokers.memory_broker import MemoryBroker, MemoryStore
from overworld.cluster.brokers.nats_access import NatsAccess
from overworld.cluster.brokers.nats_broker import NatsBroker
from overworld.cluster.charter import ClusterError


async def ask(answer):
    return await asyncio.wrap_future(answer)


@pytest.fixture(params=["nats", "twin"])
async def trio(request, tmp_path):
    """Three brokers, and a function that stops their server."""
    async with contextlib.AsyncExitStack() as stack:
        if request.param == "nats":
            server = stack.enter_context(NatsServer(tmp_path))
            made = [NatsBroker(NatsAccess(urls=(server.url,))) for _ in range(3)]
            yield [await stack.enter_async_context(each) for each in made], server.kill
            return
        store = MemoryStore(time.perf_counter, Random(0))
        pumping = asyncio.create_task(until(lambda: store.pump() and False))
        stack.callback(pumping.cancel)
        yield [MemoryBroker(store) for _ in range(3)], lambda: setattr(store, "is_down", True)


async def test_keys_objects_and_messages_behave_as_shards_assume(trio):
    (one, two, three), stop = trio
    assert await ask(one.get("lease.1.held")) is None
    first = await ask(one.put("lease.1.held", b"a", 0))
    other = await ask(two.put("lease.10.held", bytes(MAX_VALUE_BYTES)))
    second = await ask(two.put("lease.1.held", b"b", first))
    assert 0 < first < other < second
    for stale in (0, first, other):
        with pytest.raises(Conflict):
            await ask(one.put("lease.1.held", b"c", stale))
    assert await ask(one.get("lease.1.held")) == (b"b", second)

    racing = [ask(each.put("lease.1.held", b"d", second)) for each in (one, two, three)]
    outcomes = await asyncio.gather(*racing, return_exceptions=True)
    (won,) = [each for each in outcomes if not isinstance(each, Conflict)]

    assert sorted(await ask(one.keys("lease"))) == ["lease.1.held", "lease.10.held"]
    await ask(one.purge("lease.1"))
    assert await ask(two.keys("lease")) == ["lease.10.held"]
    assert (await ask(two.get("lease.1.held")), await ask(two.keys("record"))) == (None, [])
    with pytest.raises(Conflict):  # so a lease that was cleared away still fences its holder
        await ask(one.put("lease.1.held", b"e", won))

    large = Random(1).randbytes(1_500_000)
    await ask(one.put_object("checkpoint", lambda: large))
    assert await ask(two.get_object("checkpoint")) == large
    for _ in range(2):
        await ask(two.delete_object("checkpoint"))
    assert await ask(one.get_object("checkpoint")) is None

    heard = [[], [], []]
    for number, (broker, inbox) in enumerate(zip((one, two, three), heard, strict=True), 1):
        await ask(broker.listen(number, inbox.append))
    for message in (b"1", large, b"2"):
        one.publish(2, message)
    await until(lambda: len(heard[1]) == 3)
    one.publish(None, b"all")
    await until(lambda: len(heard[1]) == 4 and heard[2])
    assert heard == [[], [b"1", large, b"2", b"all"], [b"all"]]

    stop()
    with pytest.raises(Unavailable):
        await ask(one.put("lease.10.held", b"f", other))


async def test_a_password_and_a_certificate_are_checked_and_never_shown(tmp_path):
    cert, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=nats"
    command = [programs.openssl(), *words.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    await asyncio.to_thread(
        subprocess.run, [*command, "-out", cert, "-keyout", key], check=True, capture_output=True
    )
    tls = {"cert_file": cert, "key_file": key, "ca_file": cert, "verify": True}
    login = {"user": "shard", "password": "sesame"}
    with NatsServer(tmp_path / "a", tls=tls, authorization=login) as safe:
        good = safe.url.replace("nats://", "tls://shard:sesame@")
        files = {"ca_file": cert, "cert_file": cert, "key_file": key}
        async with NatsBroker(NatsAccess(urls=(good,), **files)) as broker:
            assert await broker.put("key", b"value")
        for url, given, cause in (
            (good.replace("sesame", "guess"), files, "Authorization"),
            (good, {"cert_file": cert, "key_file": key}, "CERTIFICATE_VERIFY_FAILED"),
        ):
            with pytest.raises(ClusterError, match=cause) as refusal:
                await NatsBroker(NatsAccess(urls=(url,), **given)).__aenter__()
            assert "shard:" not in str(refusal.value)
    with NatsServer(tmp_path / "b") as plain, pytest.raises(ClusterError, match="secure"):
        await NatsBroker(NatsAccess(urls=(plain.url,), ca_file=cert)).__aenter__()


def new_key(kind):
    return nkeys.from_seed(nkeys.encode_seed(os.urandom(32), kind))


def signed(issuer, subject, **claims):
    """A JWT, as NATS's `nsc` would write it."""

    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    names = {"iss": issuer.public_key.decode(), "sub": subject.public_key.decode()}
    parts = {"typ": "JWT", "alg": "ed25519-nkey"}, names | {"nats": claims | {"version": 2}}
    body = b".".join(encoded(json.dumps(part).encode()) for part in parts)
    return (body + b"." + encoded(issuer.sign(body))).decode()


async def test_a_credentials_file_is_checked(tmp_path):
    operator = new_key(nkeys.PREFIX_BYTE_OPERATOR)
    system, account, stranger = (new_key(nkeys.PREFIX_BYTE_ACCOUNT) for _ in range(3))
    free = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = free | dict.fromkeys(("conn", "streams", "consumer", "disk_storage"), -1)
    trust = {
        "operator": signed(operator, operator, type="operator"),
        "system_account": system.public_key.decode(),
        "resolver": "MEMORY",
        "resolver_preload": {
            system.public_key.decode(): signed(operator, system, type="account"),
            account.public_key.decode(): signed(operator, account, type="account", limits=limits),
        },
    }

    def creds_from(issuer):
        user, path = new_key(nkeys.PREFIX_BYTE_USER), tmp_path / issuer.public_key.decode()
        token, seed = signed(issuer, user, type="user", **free), user.seed.decode()
        blocks = ("NATS USER JWT", token), ("USER NKEY SEED", seed)
        path.write_text(
            "".join(f"-----BEGIN {n}-----\n{v}\n------END {n}------\n" for n, v in blocks)
        )
        return str(path)

    (nonsense := tmp_path / "nonsense").write_text("no credentials\n")
    with NatsServer(tmp_path / "nats", **trust) as server:
        access = NatsAccess(urls=(server.url,), creds_file=creds_from(account))
        async with NatsBroker(access) as broker:
            assert await broker.put("key", b"value")
        for creds_file, cause in (
            (creds_from(stranger), "Authorization"),
            (None, "Authorization"),
            (str(nonsense), "no NATS credentials file"),
        ):
            with pytest.raises(ClusterError, match=cause):
                await NatsBroker(replace(access, creds_file=creds_file)).__aenter__()

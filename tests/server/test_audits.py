"""Digests that let a client check its mirror against the server."""

from socket_arena import serving, until

import overworld as ow
from netcore.handshake import Hello


def audited(server):
    return ow.Client(server.url, Hello(audit=True), None, 30)


async def test_an_audit_passes_a_true_mirror_and_catches_a_false_one():
    async with serving() as server, audited(server) as client:
        rock_id = await client.command("Drop", {"kg": 5})
        before = client._counters["audits"]
        await until(lambda: client._counters["audits"] > before)
        assert client._counters["mismatches"] == 0
        client.world.get(rock_id)._table.reset(slice(0, 1))
        await until(lambda: client._counters["mismatches"])


async def test_clients_past_the_limit_join_without_audits():
    async with serving(audited_sessions=1) as server, audited(server) as a, audited(server) as b:
        assert [client._uplink.welcome.is_audited for client in (a, b)] == [True, False]

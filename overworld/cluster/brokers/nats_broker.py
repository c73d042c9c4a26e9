"""The broker on NATS: a key-value bucket, an object store, and plain subjects."""

import asyncio
import base64
import contextlib
import logging
import ssl
import struct
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, Self, TypeVar

import nats.errors
import nats.js.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.kv import KeyValue
from nats.js.object_store import ObjectStore

from overworld.cluster.brokers.broker import Answer, Broker, Conflict, Entry, Unavailable
from overworld.cluster.brokers.nats_access import NatsAccess
from overworld.cluster.charter import ClusterError

T = TypeVar("T")

log = logging.getLogger("overworld.cluster")

_REQUEST_S = 1.0
_OBJECT_S = 30.0
_CONNECT_S = 10.0
_PIECE_BYTES = 256 * 1024
_PIECE = struct.Struct("<IHH")  # its sender, its index, and how many follow
_MOST_UNSENT = 4096
_NO_MESSAGE = 10037  # JetStream's code


class NatsBroker(Broker):
    _keys: KeyValue
    _objects: ObjectStore

    def __init__(self, access: NatsAccess) -> None:
        self._access, self._name = access, access.name
        self._client = Client()
        self._js = self._client.jetstream(timeout=_REQUEST_S)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._unsent: deque[tuple[str, bytes]] = deque(maxlen=_MOST_UNSENT)
        self._is_sending = False
        self._shard = 0
        self._last_error: BaseException | None = None

    async def __aenter__(self) -> Self:
        try:
            await self._connect()
            await self._make_buckets()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def _connect(self) -> None:
        access, refused = self._access, asyncio.Event()

        async def note_error(error: Exception) -> None:
            if not refused.is_set():
                self._last_error = error
            if not isinstance(error, OSError | TimeoutError) or isinstance(error, ssl.SSLError):
                refused.set()  # trying again would not help

        async def note_loss() -> None:
            if not self._client.is_closed:
                log.warning("The connection to NATS is lost. Trying again.")

        connecting = asyncio.create_task(
            self._client.connect(
                list(access.urls),
                error_cb=note_error,
                disconnected_cb=note_loss,
                name=f"overworld {self._name}",
                no_echo=True,
                max_reconnect_attempts=-1,
                reconnect_time_wait=0.2,  # type: ignore[arg-type]
                connect_timeout=1,
                ping_interval=1,
                max_outstanding_pings=2,
                pending_size=32 << 20,
                user_credentials=access.creds(),
                tls=access.tls(),
            )
        )
        ends = [connecting, asyncio.create_task(refused.wait())]
        await asyncio.wait(ends, timeout=_CONNECT_S, return_when=asyncio.FIRST_COMPLETED)
        error = connecting.exception() if connecting.done() else self._last_error or TimeoutError()
        for end in ends:
            end.cancel()
        if error is not None:
            raise ClusterError(f"cannot connect to NATS at {access}: {error or 'no answer'}")

    async def _make_buckets(self) -> None:
        replicas = self._access.replicas or (3 if self._client._server_info.get("cluster") else 1)
        js, deadline_s = self._js, asyncio.get_running_loop().time() + _CONNECT_S
        while True:
            try:
                try:
                    self._keys = await js.key_value(self._name)
                    self._objects = await js.object_store(self._name)
                except nats.js.errors.NotFoundError:
                    self._objects = await js.create_object_store(self._name, replicas=replicas)
                    # Not `direct`, which would let a replica that lags answer a read
                    self._keys = await js.create_key_value(
                        bucket=self._name, replicas=replicas, direct=False
                    )
                return
            except (nats.errors.Error, TimeoutError) as error:  # its servers may be electing
                if asyncio.get_running_loop().time() > deadline_s:
                    raise ClusterError(
                        f"NATS at {self._access} cannot store {self._name!r} with {replicas} "
                        f"replica(s): {error}. Is JetStream on (nats-server -js)?"
                    ) from None
                await asyncio.sleep(0.2)

    async def __aexit__(self, *_exception: object) -> None:
        for task in self._tasks:
            task.cancel()
        with contextlib.suppress(Exception):
            async with asyncio.timeout(_REQUEST_S):
                await self._client.close()

    def _ask(self, request: Callable[[], Coroutine[Any, Any, T]], most_s: float = 0) -> Answer[T]:
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        async def run() -> None:
            try:
                # Or it would be kept, and carried out long after its asker had given up.
                if not self._client.is_connected:
                    raise nats.errors.ConnectionClosedError
                async with asyncio.timeout(most_s) if most_s else contextlib.nullcontext():
                    answer.set_result(await request())
            except nats.js.errors.KeyWrongLastSequenceError:
                answer.set_exception(Conflict())
            except (nats.errors.Error, OSError) as error:
                answer.set_exception(Unavailable(str(error)))
            except Exception as error:
                answer.set_exception(error)

        self._start(run())
        return answer

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def get(self, key: str) -> Answer[Entry | None]:
        async def get() -> Entry | None:
            try:
                found = await self._keys.get(key)
            except nats.js.errors.KeyNotFoundError as error:
                # nats-py says the same of a stream that is not there yet, as after a restart.
                if getattr(error.__context__, "err_code", _NO_MESSAGE) != _NO_MESSAGE:
                    raise
                return None
            return Entry(found.value or b"", found.revision or 0)

        return self._ask(get)

    def put(self, key: str, value: bytes, revision: int | None = None) -> Answer[int]:
        if revision is None:
            return self._ask(lambda: self._keys.put(key, value))
        return self._ask(lambda: self._keys.update(key, value, revision))

    def keys(self, under: str) -> Answer[list[str]]:
        async def keys() -> list[str]:
            head = f"$KV.{self._name}."
            info = await self._js.stream_info(f"KV_{self._name}", f"{head}{under}.>")
            return [subject.removeprefix(head) for subject in info.state.subjects or ()]

        return self._ask(keys)

    def purge(self, under: str) -> Answer[None]:
        return self._ask(lambda: self._purge("KV", f"$KV.{self._name}.{under}.>"))

    async def _purge(self, kind: str, subject: str) -> None:
        await self._js.purge_stream(f"{kind}_{self._name}", subject=subject)

    def put_object(self, name: str, make: Callable[[], bytes]) -> Answer[None]:
        async def put() -> None:
            await self._objects.put(name, await asyncio.to_thread(make))

        return self._ask(put, _OBJECT_S)

    def get_object(self, name: str) -> Answer[bytes | None]:
        async def get() -> bytes | None:
            try:
                info = await self._objects.get_info(name)
            except nats.js.errors.ObjectNotFoundError:
                return None
            async with asyncio.timeout(2 * _REQUEST_S + (info.size or 0) / 1e6):
                return (await self._objects.get(name)).data or b""

        return self._ask(get)

    def delete_object(self, name: str) -> Answer[None]:
        async def delete() -> None:
            # The store's own `delete` would leave a marker for each, and every name is new.
            with contextlib.suppress(nats.js.errors.ObjectNotFoundError):
                info, head = await self._objects.get_info(name), f"$O.{self._name}"
                await self._purge("OBJ", f"{head}.C.{info.nuid}")
                await self._purge(
                    "OBJ", f"{head}.M.{base64.urlsafe_b64encode(name.encode()).decode()}"
                )

        return self._ask(delete)

    def listen(self, shard: int, receive: Callable[[bytes], None]) -> Answer[None]:
        pieces: dict[tuple[str, int], list[bytes]] = {}
        subscribed: set[object] = set()

        async def take(message: Msg) -> None:
            (sender, index, more), data = _PIECE.unpack_from(message.data), message.data
            if not (index or more):
                receive(data[_PIECE.size :])
                return
            so_far = pieces.pop((message.subject, sender), []) if index else []
            if len(so_far) == index:
                so_far.append(data[_PIECE.size :])
                if more:
                    pieces[message.subject, sender] = so_far
                else:
                    receive(b"".join(so_far))

        async def listen() -> None:
            for to in {shard, "all"} - subscribed:
                await self._client.subscribe(f"overworld.{self._name}.{to}", cb=take)
                subscribed.add(to)
            await self._client.flush(int(_REQUEST_S))

        self._shard = shard
        return self._ask(listen)

    def publish(self, to: int | None, message: bytes) -> None:
        if not self._client.is_connected:
            return
        subject, starts = (
            f"overworld.{self._name}.{to or 'all'}",
            range(0, len(message), _PIECE_BYTES),
        )
        for index, start in enumerate(starts):
            head = _PIECE.pack(self._shard, index, len(starts) - 1 - index)
            self._unsent.append((subject, head + message[start : start + _PIECE_BYTES]))
        if not self._is_sending:
            self._is_sending = True
            self._start(self._send())

    async def _send(self) -> None:
        try:
            while self._unsent:
                with contextlib.suppress(nats.errors.Error, OSError):
                    await self._client.publish(*self._unsent.popleft())
        finally:
            self._is_sending = False

"""NATS's twin for a simulation: in memory, in virtual time, and with faults from a seed."""

import heapq
import itertools
import math
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from random import Random
from typing import Any, TypeVar

from overworld.cluster.brokers.broker import MAX_VALUE_BYTES, Broker, Conflict, Entry, Unavailable

T = TypeVar("T")

TIMEOUT_S = 0.25


@dataclass
class Faults:
    delay_s: float = 0  # the most that each way of a request or a message takes
    loss: float = 0  # the chance that each is lost
    late: float = 0  # the chance that a request is carried out long after its asker gave up


class MemoryStore:
    """The server. Nothing moves until `pump`."""

    def __init__(self, now_s: Callable[[], float], random: Random) -> None:
        self.values: dict[str, Entry] = {}
        self.objects: dict[str, bytes] = {}
        self.faults = Faults()
        self.is_down = False
        self.now_s, self.random = now_s, random
        self.listeners: dict[int, MemoryBroker] = {}
        self._revision = 0
        self._due: list[tuple[float, int, Callable[[], None]]] = []
        self._serials = itertools.count()

    def at(self, due_s: float, act: Callable[[], None]) -> None:
        heapq.heappush(self._due, (due_s, next(self._serials), act))

    def pump(self) -> bool:
        """Do all that is due, and all that this makes due. Returns whether there was any."""
        was_any = False
        while self._due and self._due[0][0] <= self.now_s() + 1e-9:
            heapq.heappop(self._due)[2]()
            was_any = True
        return was_any

    def delay_s(self) -> float:
        """Infinite for what is lost. Most of the rest takes no time, as on a real network."""
        faults, random = self.faults, self.random
        if self.is_down or (faults.loss and random.random() < faults.loss):
            return math.inf
        return faults.delay_s and max(0.0, random.uniform(-faults.delay_s, faults.delay_s))

    def put(self, key: str, value: bytes, revision: int | None) -> int:
        if len(value) > MAX_VALUE_BYTES:
            raise ValueError(f"the value of {key} is too large")
        if revision not in (None, self.values.get(key, (b"", 0))[1]):
            raise Conflict(key)
        self._revision += 1
        self.values[key] = Entry(value, self._revision)
        return self._revision

    def keys(self, under: str) -> list[str]:
        return [key for key in self.values if key.startswith(under + ".")]

    def purge(self, under: str) -> None:
        for key in self.keys(under):
            del self.values[key]


class MemoryBroker(Broker):
    """One shard's connection."""

    def __init__(self, store: MemoryStore) -> None:
        self.is_cut = False
        self.held: list[Callable[[], None]] | None = None  # what waits for a frozen process
        self._store = store
        self._receive: Callable[[bytes], None] = lambda _: None
        self._last_due_s: dict[int, float] = {}  # by receiver, which keeps messages in order

    def _hand(self, act: Callable[[], None]) -> None:
        if self.held is None:
            act()
        else:
            self.held.append(act)

    def _ask(self, act: Callable[[], T]) -> Future[T]:
        store, now_s = self._store, self._store.now_s()
        answer: Future[T] = Future()

        def settle(result: Any, error: Exception | None) -> None:
            if not answer.done():
                answer.set_result(result) if error is None else answer.set_exception(error)

        def serve() -> None:
            try:
                result, error = act(), None
            except Conflict as conflict:
                result, error = None, conflict
            if not self.is_cut and (back_s := store.delay_s()) < math.inf:
                store.at(store.now_s() + back_s, lambda: self._hand(lambda: settle(result, error)))

        there_s = math.inf if self.is_cut else store.delay_s()
        if store.faults.late and store.random.random() < store.faults.late:
            there_s += store.random.uniform(TIMEOUT_S, 8 * TIMEOUT_S)
        if there_s < math.inf:
            store.at(now_s + there_s, serve)
        store.at(now_s + TIMEOUT_S, lambda: self._hand(lambda: settle(None, Unavailable())))
        return answer

    def get(self, key: str) -> Future[Entry | None]:
        return self._ask(lambda: self._store.values.get(key))

    def put(self, key: str, value: bytes, revision: int | None = None) -> Future[int]:
        return self._ask(lambda: self._store.put(key, value, revision))

    def keys(self, under: str) -> Future[list[str]]:
        return self._ask(lambda: self._store.keys(under))

    def purge(self, under: str) -> Future[None]:
        return self._ask(lambda: self._store.purge(under))

    def put_object(self, name: str, make: Callable[[], bytes]) -> Future[None]:
        return self._ask(lambda: self._store.objects.update({name: make()}))

    def get_object(self, name: str) -> Future[bytes | None]:
        return self._ask(lambda: self._store.objects.get(name))

    def delete_object(self, name: str) -> Future[None]:
        def delete() -> None:
            self._store.objects.pop(name, None)

        return self._ask(delete)

    def listen(self, shard: int, receive: Callable[[bytes], None]) -> Future[None]:
        self._receive = receive
        return self._ask(lambda: self._store.listeners.update({shard: self}))

    def publish(self, to: int | None, message: bytes) -> None:
        store = self._store
        for shard, listener in () if self.is_cut else store.listeners.items():
            is_for_it = shard == to or (to is None and listener is not self)
            if is_for_it and (delay_s := store.delay_s()) < math.inf:
                due_s = max(store.now_s() + delay_s, self._last_due_s.get(shard, 0))
                self._last_due_s[shard] = due_s
                store.at(due_s, listener._arrival(message))

    def _arrival(self, message: bytes) -> Callable[[], None]:
        return lambda: None if self.is_cut else self._hand(lambda: self._receive(message))

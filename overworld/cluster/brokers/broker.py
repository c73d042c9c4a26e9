"""All that a shard needs of NATS: keys with compare-and-set, objects, and messages."""

import abc
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeVar

T_co = TypeVar("T_co", covariant=True)

MAX_VALUE_BYTES = 512 * 1024  # of a key; NATS's default limit on a message is twice this


class Unavailable(Exception):
    """No answer came. A write may have happened, and may still happen."""


class Conflict(Exception):
    """The key is not at the revision that a write expected."""


class Entry(NamedTuple):
    value: bytes
    revision: int  # it rises with every write, to any key


class Answer(Protocol[T_co]):
    """A future. It is never done before the call that made it has returned."""

    def result(self) -> T_co: ...
    def add_done_callback(self, callback: Callable[[Any], object], /) -> None: ...


class Broker(abc.ABC):
    """Each answer may raise Unavailable. Keys are words with dots between."""

    @abc.abstractmethod
    def get(self, key: str) -> Answer[Entry | None]: ...

    @abc.abstractmethod
    def put(self, key: str, value: bytes, revision: int | None = None) -> Answer[int]:
        """Returns the new revision. Given one, it raises Conflict unless the key is at that, where
        0 stands for a key that is not there.
        """

    @abc.abstractmethod
    def keys(self, under: str) -> Answer[list[str]]:
        """Those that start with `under` and a dot."""

    @abc.abstractmethod
    def purge(self, under: str) -> Answer[None]:
        """Remove the keys that start with `under` and a dot, leaving no trace."""

    @abc.abstractmethod
    def put_object(self, name: str, make: Callable[[], bytes]) -> Answer[None]:
        """`make` may be slow, and may be called from another thread."""

    @abc.abstractmethod
    def get_object(self, name: str) -> Answer[bytes | None]: ...

    @abc.abstractmethod
    def delete_object(self, name: str) -> Answer[None]: ...

    @abc.abstractmethod
    def listen(self, shard: int, receive: Callable[[bytes], None]) -> Answer[None]:
        """Take the messages for this shard, and those that others send to all."""

    @abc.abstractmethod
    def publish(self, to: int | None, message: bytes) -> None:
        """Send to one shard, or to all others. It arrives at most once, in order for each `to`."""

"""Where saves are kept: all that a database or an object store must provide."""

import abc


class SaveStore(abc.ABC):
    """Subclass this to keep saves somewhere other than a file, and pass it as `save=`.

    It maps keys to bytes. Methods block, and raise on any failure. One thread writes, and another
    may call `get` meanwhile. `str(store)` names it in messages.
    """

    @abc.abstractmethod
    def open(self) -> None:
        """Claim it for this server alone, or raise. Change nothing that it holds."""

    @abc.abstractmethod
    def keys(self, prefix: str) -> list[str]:
        """The keys that start with `prefix`, in any order."""

    @abc.abstractmethod
    def get(self, key: str) -> bytes | None:
        """What is under a key, or None."""

    @abc.abstractmethod
    def put(self, key: str, data: bytes) -> None:
        """Write a chunk. It need not be readable or durable before the next `commit`."""

    @abc.abstractmethod
    def commit(self, key: str, data: bytes) -> None:
        """Make every earlier `put` durable, then write this key whole or not at all.

        Return only when that is durable too. Raise if another server has claimed the store since.
        """

    @abc.abstractmethod
    def delete(self, keys: list[str]) -> None:
        """Remove these keys, in this order. One that is not there is no error."""

    @abc.abstractmethod
    def close(self) -> None:
        """Give up the claim."""

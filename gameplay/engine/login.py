"""Who a client says that it is, and who the server takes it to be."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from netcore.handshake import MAX_NAME_CHARS, MAX_WORLD_CHARS, check_line

MAX_ACCOUNT_CHARS = 255


def check_account(account: object) -> str:
    if not isinstance(account, str):
        raise ValueError(f"an account is text, not {type(account).__name__}")
    check_line(account, "an account", 1, MAX_ACCOUNT_CHARS)
    return account


@dataclass(eq=False, slots=True)
class Login:
    """A client that asks to join or to list rooms, as an `on_login` hook sees it.

    If the server has a key, `account`, `claims` and `world` come from the checked `token`. The hook
    may assign those three and `name`. With no account, the client is a guest. With a `world`, it
    may join no other.
    """

    name: str = "guest"
    token: str = field(default="", repr=False)
    address: str | None = None
    account: str | None = None
    claims: dict[str, Any] = field(default_factory=dict, repr=False)
    world: str | None = None

    def _checked_copy(self) -> Self:
        if self.account is not None:
            check_account(self.account)
        if not isinstance(self.name, str) or not isinstance(self.world, str | None):
            raise TypeError("a login's name and world are text")
        check_line(self.name, "a name", 1, MAX_NAME_CHARS)
        if self.world is not None:
            check_line(self.world, "a world's name", 1, MAX_WORLD_CHARS)
        return replace(self, claims=dict(self.claims))

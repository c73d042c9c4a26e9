"""What an operator decides about who gets in."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from overworld.access.addresses import LOOPBACK, parse_network
from overworld.access.keys import checked_key, read_key
from overworld.access.origins import check_origin

File = str | os.PathLike[str]
SecondLogin = Literal["replace", "refuse", "allow"]
CheatAction = Literal["log", "kick", "ban"]

TOKEN_LIFETIME_S = 300
MAX_BAN_S = 1e10


def check_positive(value: object, name: str, most: float = math.inf) -> None:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (is_number and 0 < value < most):  # type: ignore[operator]
        limit = f" and below {most:g}" if most < math.inf else ""
        raise ValueError(f"{name} must be a number above 0{limit}, not {value!r}")


def _check_choice(value: object, name: str, choices: Any) -> None:
    if value not in choices.__args__:
        raise ValueError(f"{name} is one of {', '.join(choices.__args__)}, not {value!r}")


@dataclass(frozen=True, kw_only=True)
class CheatGuard:
    """What is done about evidence of cheating.

    A player's points halve every `half_life_s`. At `threshold` they are flagged, and `action`
    follows between half of `delay_s` and all of it later. A ban lasts `ban_s`, or for good with
    None. Both steps are appended to `log_file`.
    """

    action: CheatAction = "log"
    threshold: float = 100.0
    half_life_s: float = 60.0
    delay_s: float = 60.0
    ban_s: float | None = 86_400.0
    log_file: File | None = None

    def __post_init__(self) -> None:
        _check_choice(self.action, "action", CheatAction)
        for name in ("threshold", "half_life_s", "delay_s"):
            check_positive(getattr(self, name), name)
        if self.ban_s is not None:
            check_positive(self.ban_s, "ban_s", MAX_BAN_S)


@dataclass(frozen=True, kw_only=True)
class Access:
    """Who may join a server, as in `ow.serve(game, access=ow.Access(key_file="join.key"))`.

    With `key` or `key_file`, players need a token, unless `allow_guests` is True. With neither,
    guests are allowed on loopback alone. `second_login` says what a second login of one account
    does. `origins` are the sites whose pages may join, `trusted_proxies` the addresses whose
    X-Forwarded-For is believed, and `uncapped` those that the caps per address leave alone.
    """

    key: str | None = field(default=None, repr=False)
    key_file: File | None = None
    allow_guests: bool | None = None
    second_login: SecondLogin = "replace"
    tls_cert_file: File | None = None
    tls_key_file: File | None = None
    origins: Sequence[str] = ()
    trusted_proxies: Sequence[str] = ()
    uncapped: Sequence[str] = LOOPBACK
    bans_file: File | None = None
    cheat_guard: CheatGuard = field(default_factory=CheatGuard)

    def __post_init__(self) -> None:
        if self.key_file is not None:
            object.__setattr__(self, "key", read_key(self.key_file))
        elif self.key is not None:
            object.__setattr__(self, "key", checked_key(self.key))
        if not isinstance(self.allow_guests, bool | None):
            raise ValueError(f"allow_guests is True, False or None, not {self.allow_guests!r}")
        _check_choice(self.second_login, "second_login", SecondLogin)
        if self.tls_key_file is not None and self.tls_cert_file is None:
            raise ValueError("tls_key_file needs tls_cert_file too")
        if not isinstance(self.cheat_guard, CheatGuard):
            raise ValueError(f"cheat_guard takes an ow.CheatGuard, not {self.cheat_guard!r}")
        for name in ("origins", "trusted_proxies", "uncapped"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        for origin in self.origins:
            check_origin(origin)
        for network in (*self.trusted_proxies, *self.uncapped):
            parse_network(network)

    def mint_token(
        self,
        account: str,
        *,
        world: str | None = None,
        claims: Mapping[str, Any] | None = None,
        lifetime_s: float = TOKEN_LIFETIME_S,
    ) -> str:
        """A token with which `account` can join `world`, or any world, for up to an hour."""
        from overworld.access.tokens import mint

        if self.key is None:
            raise ValueError("a token needs a key: give a key file, or set OVERWORLD_KEY")
        return mint(self.key, account, world, claims or {}, lifetime_s)

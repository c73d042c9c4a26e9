"""The settings of `overworld serve` that say who gets in."""

import re
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from overworld.access.addresses import LOOPBACK, parse_network
from overworld.access.origins import check_origin
from overworld.access.policy import MAX_BAN_S, Access, CheatAction, CheatGuard, SecondLogin
from overworld.failure import Failure


def _as_list(value: Any) -> Any:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


def _each(check: Any) -> AfterValidator:
    def checked(items: list[str]) -> list[str]:
        for item in items:
            check(item)
        return items

    return AfterValidator(checked)


_Lower = BeforeValidator(lambda value: str(value).strip().lower())
_Networks = Annotated[list[str], BeforeValidator(_as_list), _each(parse_network)]
_Positive = Annotated[float, Field(gt=0, lt=MAX_BAN_S)]


class AccessSettings(pydantic.BaseModel, frozen=True):
    # Any value passes here, since the error for a setting quotes it. `make_access` checks it.
    key: Annotated[SecretStr, BeforeValidator(str)] | None = None
    key_file: Path | None = None
    allow_guests: bool | None = None
    second_login: Annotated[SecondLogin, _Lower] = "replace"
    tls_cert_file: Path | None = None
    tls_key_file: Path | None = None
    origins: Annotated[list[str], BeforeValidator(_as_list), _each(check_origin)] = []
    trusted_proxies: _Networks = []
    uncapped: _Networks = list(LOOPBACK)
    bans_file: Path | None = None
    cheat_action: Annotated[CheatAction, _Lower] = CheatGuard.action
    cheat_threshold: _Positive = CheatGuard.threshold
    cheat_half_life_s: _Positive = CheatGuard.half_life_s
    cheat_delay_s: _Positive = CheatGuard.delay_s
    cheat_ban_s: _Positive | None = CheatGuard.ban_s
    cheat_log_file: Path | None = None

    def make_access(self) -> Access:
        values = {name: getattr(self, name) for name in AccessSettings.model_fields}
        guard = {n.removeprefix("cheat_"): values.pop(n) for n in list(values) if "cheat_" in n}
        values["key"] = self.key and self.key.get_secret_value()
        try:
            return Access(**values, cheat_guard=CheatGuard(**guard))
        except ValueError as error:
            raise Failure(str(error)) from None

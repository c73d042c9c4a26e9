"""The first message of a link. Its version comes first, so that the rest is free to change."""

import struct
import unicodedata
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from netcore.closing import CloseCode, PeerFault
from netcore.messages import PROTOCOL_VERSION, Kind, pack, unpack

MAX_NAME_CHARS = 32
MAX_WORLD_CHARS = 64
MAX_LABEL_CHARS = 64
MAX_OPTIONS = 32
MAX_TOKEN_CHARS = 8192
SECRET_BYTES = 16
_HEAD = struct.Struct("<BH")


def check_line(text: str, what: str, least: int, most: int) -> None:
    if not least <= len(text) <= most:
        raise ValueError(f"{what} has {least} to {most} characters, not {len(text)}")
    if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in text):
        raise ValueError(f"{what} cannot hold control characters or line breaks")


def _check_options(values: object, key: str) -> None:
    if not isinstance(values, dict) or len(values) > MAX_OPTIONS:
        raise ValueError(f"{key} must be a dict of at most {MAX_OPTIONS} options")
    for name, value in values.items():
        if type(name) is not str or type(value) not in (bool, int, float, str):
            raise ValueError(f"{key} maps names to numbers, text or booleans; {name!r} does not")


def check_token(token: str) -> None:
    if len(token) > MAX_TOKEN_CHARS:
        raise ValueError(f"a token has at most {MAX_TOKEN_CHARS} characters, not {len(token)}")


@dataclass(frozen=True)
class _Opening:
    """A key whose default is None holds options by name."""

    _KIND: ClassVar[Kind]

    def __post_init__(self) -> None:
        for key in fields(self):
            value = getattr(self, key.name)
            if key.default is not None and type(value) is not key.type:
                raise ValueError(f"{key.name} must be a {type(key.default).__name__}")
            if key.default is None and value is not None:
                _check_options(value, key.name)

    def pack(self) -> bytes:
        given = {f.name: v for f in fields(self) if (v := getattr(self, f.name)) != f.default}
        return _HEAD.pack(self._KIND, PROTOCOL_VERSION) + pack(given)

    @classmethod
    def unpack(cls, message: bytes) -> Self:
        what = cls._KIND.name.lower()
        if len(message) < _HEAD.size or message[0] != cls._KIND:
            raise PeerFault(f"the first message must be a {what}")
        version = _HEAD.unpack_from(message)[1]
        if version != PROTOCOL_VERSION:
            raise PeerFault(
                f"this server speaks protocol version {PROTOCOL_VERSION}, "
                f"and the client speaks version {version}",
                CloseCode.WRONG_VERSION,
            )
        body = unpack(message[_HEAD.size :], f"the {what}")
        if not isinstance(body, dict):
            raise PeerFault(f"the {what} must be a map")
        try:
            # Unknown keys are left alone, so that a newer client can offer more.
            return cls(**{f.name: body[f.name] for f in fields(cls) if f.name in body})
        except ValueError as error:
            raise PeerFault(f"bad {what}: {error}") from None


@dataclass(frozen=True)
class Hello(_Opening):
    """What a client asks for. One that picks no world means the URL's path, or else the default."""

    _KIND = Kind.HELLO

    name: str = "guest"
    world: str = ""
    audit: bool = False
    takes_authority: bool = False
    predict: bool = False
    resume: bytes = field(default=b"", repr=False)  # the secret of the session to go on with
    schema_hash: str = ""  # of the schema that it has from an earlier welcome
    code: str = ""
    create: dict[str, Any] | None = None
    match: dict[str, Any] | None = None
    label: str = ""
    listed: bool = True
    spectate: bool = False
    redirects: int = 0  # how many shards in a row have sent it on
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_token(self.token)
        check_line(self.name, "a name", 1, MAX_NAME_CHARS)
        check_line(self.label, "a label", 0, MAX_LABEL_CHARS)
        if max(len(self.world), len(self.code)) > MAX_WORLD_CHARS:
            raise ValueError(f"a world's name or code has at most {MAX_WORLD_CHARS} characters")
        may_create = self.create is not None or self.match is not None
        if bool(self.world) + bool(self.code) + may_create > 1:
            raise ValueError("pick a room in one way: by world, by code, or by create and match")
        if (self.label or not self.listed) and not may_create:
            raise ValueError("label and listed describe a new room, so they need create or match")
        if self.spectate and self.takes_authority:
            raise ValueError("a spectator cannot take authority")


@dataclass(frozen=True)
class Inquiry(_Opening):
    """A request for one page of the list of rooms."""

    _KIND = Kind.LIST

    where: dict[str, Any] | None = None
    after: int = 0
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_token(self.token)

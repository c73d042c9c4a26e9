"""The first message of a link. Its version comes first, so that the rest is free to change."""

import struct
import unicodedata
from dataclasses import asdict, dataclass, field, fields

from netcore.closing import CloseCode, PeerFault
from netcore.messages import PROTOCOL_VERSION, Kind, pack, unpack

MAX_NAME_CHARS = 32
MAX_WORLD_CHARS = 64
SECRET_BYTES = 16
_HEAD = struct.Struct("<BH")


@dataclass(frozen=True)
class Hello:
    """What a client asks for. An empty `world` means the URL's path, or else the default world."""

    name: str = "guest"
    world: str = ""
    audit: bool = False
    takes_authority: bool = False
    predict: bool = False
    resume: bytes = field(default=b"", repr=False)  # the secret of the session to go on with

    def __post_init__(self) -> None:
        for key in fields(self):
            if type(getattr(self, key.name)) is not key.type:
                raise ValueError(f"{key.name} must be a {type(key.default).__name__}")
        if not 1 <= len(self.name) <= MAX_NAME_CHARS:
            raise ValueError(f"a name has 1 to {MAX_NAME_CHARS} characters, not {len(self.name)}")
        if any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in self.name):
            raise ValueError("a name cannot hold control characters or line breaks")
        if len(self.world) > MAX_WORLD_CHARS:
            raise ValueError(f"a world's name has at most {MAX_WORLD_CHARS} characters")

    def pack(self) -> bytes:
        return _HEAD.pack(Kind.HELLO, PROTOCOL_VERSION) + pack(asdict(self))

    @classmethod
    def unpack(cls, message: bytes) -> "Hello":
        if len(message) < _HEAD.size or message[0] != Kind.HELLO:
            raise PeerFault("the first message must be a hello")
        version = _HEAD.unpack_from(message)[1]
        if version != PROTOCOL_VERSION:
            raise PeerFault(
                f"this server speaks protocol version {PROTOCOL_VERSION}, "
                f"and the client speaks version {version}",
                CloseCode.WRONG_VERSION,
            )
        body = unpack(message[_HEAD.size :], "the hello")
        if not isinstance(body, dict):
            raise PeerFault("the hello must be a map")
        try:
            # Unknown keys are left alone, so that a newer client can offer more.
            return cls(**{f.name: body[f.name] for f in fields(cls) if f.name in body})
        except ValueError as error:
            raise PeerFault(f"bad hello: {error}") from None

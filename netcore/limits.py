"""Every size, rate and deadline that an operator can set. docs/limits.md explains each."""

import math
from dataclasses import dataclass, fields


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a server accepts before it refuses. Every limit is a number above zero."""

    # The server
    players: int = 4096
    overload_s: float = 5.0
    pending_links: int = 2048
    pending_logins: int = 512
    worlds: int = 1024
    saved_worlds: int = 10_000
    audited_sessions: int = 64
    all_asset_bytes_per_s: int = 16_777_216

    # The clients at one address
    links_per_address: int = 64
    joins_per_minute: int = 240
    rooms_per_address: int = 16
    rooms_per_minute: int = 30

    # One link
    handshake_bytes: int = 16_384
    handshake_s: float = 10.0
    login_s: float = 5.0
    message_bytes: int = 65_536
    messages_per_s: int = 200
    bytes_per_s: int = 131_072
    asset_bytes_per_s: int = 1_048_576
    burst_s: float = 3.0
    keepalive_s: float = 4.0
    silence_s: float = 5.0
    close_s: float = 2.0
    write_buffer_bytes: int = 8_388_608

    # One session
    resume_s: float = 60.0
    unacked_bytes: int = 32_768
    unacked_s: float = 10.0
    queued_inputs: int = 32
    queued_commands: int = 256
    commands_per_tick: int = 16
    outbox_bytes: int = 1_048_576

    # One session that takes authority
    held_entities: int = 256
    upload_bytes_per_s: int = 524_288
    authority_silence_s: float = 1.0

    # One world
    entities: int = 1_000_000
    timers: int = 1_000_000
    jobs: int = 1024
    queued_messages: int = 100_000
    events_per_tick: int = 100_000
    joins_per_tick: int = 50
    catch_up_steps: int = 4

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            kinds = (int,) if field.type is int else (int, float)
            if type(value) not in kinds or not 0 < value < math.inf:
                wanted = "a whole number" if field.type is int else "a number"
                raise ValueError(f"the limit {field.name} must be {wanted} above 0, not {value!r}")

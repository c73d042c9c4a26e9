"""What a client's core needs of its link: an Uplink, or a relay to one on another thread."""

from collections.abc import Callable, Mapping
from typing import Protocol

from client_sdk.controls import Controls
from client_sdk.welcome import Welcome
from netcore.clock import PeerClock
from netcore.closing import Closure
from netcore.handshake import Hello


class Upstream(Protocol):
    """The attributes are as of the message that is being handled."""

    hello: Hello
    welcome: Welcome | None
    closure: Closure | None
    is_synced: bool
    server_tick: int
    inputs_applied: int
    resumes: int
    on_welcome: Callable[[Welcome], None] | None
    on_resumed: Callable[[Welcome], None] | None
    on_snapshot: Callable[[bytes], None] | None
    on_audit: Callable[[bytes], None] | None
    on_piece: Callable[[bytes], None] | None
    on_closed: Callable[[Closure], None] | None
    on_input: Callable[[int, Mapping[str, object]], None] | None
    on_tick: Callable[[], None] | None
    on_link_lost: Callable[[], None] | None

    @property
    def is_up(self) -> bool: ...
    @property
    def controls(self) -> Controls: ...
    @property
    def clock(self) -> PeerClock: ...
    @property
    def bytes_received(self) -> int: ...
    @property
    def unsent_commands(self) -> int: ...
    def send(self, message: bytes) -> None: ...
    def send_command(self, message: bytes) -> None: ...
    def forget_commands(self, through: int) -> None: ...
    def stir(self) -> None: ...

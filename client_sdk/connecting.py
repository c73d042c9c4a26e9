"""The two ways to join a server: `ow.connect` and `ow.connect_sync`."""

from typing import Unpack

from client_sdk.client import Client
from client_sdk.credentials import CaFile, Credentials, Token, trusting
from client_sdk.joining import RoomChoice, hello_for
from client_sdk.reconnect import Reconnect
from client_sdk.sync_client import SyncClient
from gameplay.engine.game import Game


def connect(
    url: str,
    *,
    name: str = "guest",
    token: Token | None = None,
    ca_file: CaFile | None = None,
    game: Game | None = None,
    predict: bool = False,
    takes_authority: bool = False,
    stepping: bool = False,
    timeout_s: float = 15.0,
    reconnect: Reconnect | None = None,
    **room: Unpack[RoomChoice],
) -> Client:
    """A client of the server at `url`, for use as `async with ow.connect(url) as client`.

    It needs none of the game's code. With `game`, its entities and events are that game's own
    classes, and a game that differs from the server's is refused. It resumes a lost link by itself,
    as `reconnect` says. With `game`, it can `predict` what it controls, and with
    `takes_authority` the server may lend it entities. With `stepping`, a lockstep server waits for
    its calls to `step`.

    `token` is a join token, or a function, async or not, that gives one for each fresh join. Over
    `wss://` it trusts the authorities in `ca_file`, or else the system's.

    It picks a room by `world`, by `code`, or by the options to `match` or to `create` one with, and
    can `spectate`. `label` and `listed` are for a room that it creates.
    """
    hello = hello_for(name, room, predict=predict, takes_authority=takes_authority)
    client = Client(url, hello, game, timeout_s)
    client._uplink.reconnect = reconnect or Reconnect()
    client._uplink.credentials = Credentials(token, trusting(ca_file))
    client._uplink.acts_by_itself = not stepping
    return client


def connect_sync(
    url: str,
    *,
    name: str = "guest",
    token: Token | None = None,
    ca_file: CaFile | None = None,
    game: Game | None = None,
    predict: bool = False,
    takes_authority: bool = False,
    stepping: bool = False,
    timeout_s: float = 15.0,
    reconnect: Reconnect | None = None,
    **room: Unpack[RoomChoice],
) -> SyncClient:
    """Join as `connect` does, for a loop that is not async. It returns once the mirror is whole.

    Call the client's `poll` every frame, and close it, best with `with`.
    """
    hello = hello_for(name, room, predict=predict, takes_authority=takes_authority)
    client = SyncClient(url, hello, game, reconnect or Reconnect(), is_stepping=stepping)
    client._thread.uplink.credentials = Credentials(token, trusting(ca_file))
    client._join(timeout_s)
    return client

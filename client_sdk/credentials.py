"""What a client shows a server, and which servers it trusts."""

import inspect
import os
import ssl
from collections.abc import Awaitable, Callable

from client_sdk.errors import Disconnected
from netcore.closing import CloseCode
from netcore.handshake import check_token

Token = str | Callable[[], str | Awaitable[str]]
CaFile = str | os.PathLike[str]


def _clean(token: object) -> str:
    if not isinstance(token, str):
        raise TypeError(f"a token is text, not {type(token).__name__}")
    check_token(token)
    return token.removeprefix("\ufeff").strip()  # as it is when read from a file


class Credentials:
    """Any number of clients can share `trust`, which is slow to make."""

    def __init__(self, token: Token | None = None, trust: ssl.SSLContext | None = None) -> None:
        self.trust = trust
        self._token = token if callable(token) else _clean("" if token is None else token)

    async def fresh_token(self) -> str:
        if isinstance(self._token, str):
            return self._token
        try:
            token = self._token()
            return _clean(await token if inspect.isawaitable(token) else token)
        except Exception as error:
            reason = f"the token function failed with {type(error).__name__}"
            raise Disconnected(reason, CloseCode.NOT_AUTHENTICATED) from error


def trusting(ca_file: CaFile | None) -> ssl.SSLContext | None:
    """None stands for the system's own authorities."""
    if ca_file is None:
        return None
    try:
        return ssl.create_default_context(cafile=os.fspath(ca_file))
    except ssl.SSLError:
        raise ValueError(f"{ca_file} holds no certificate in PEM form") from None
    except OSError as error:
        raise ValueError(f"cannot read {ca_file}: {error.strerror}") from None

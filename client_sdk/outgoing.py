"""Commands on their way to the server, kept until it is known to have them."""

from collections import deque

from netcore.client_link import ClientLink

# Commands that waited for a link go out well within a server's default allowances.
_MESSAGES_AT_ONCE, _BYTES_AT_ONCE = 40, 24_000


class Outgoing:
    """They are numbered from 1, in the order that they are added."""

    def __init__(self) -> None:
        self.backlog: deque[bytes] = deque()  # those that wait for a link, or for their turn
        self._kept: deque[bytes] = deque()
        self._forgotten = 0

    def add(self, message: bytes, link: ClientLink | None) -> None:
        self._kept.append(message)
        if link is not None and not self.backlog:
            link.send(message)
        else:
            self.backlog.append(message)

    def forget(self, through: int) -> None:
        while self._kept and self._forgotten < through:
            self._kept.popleft()
            self._forgotten += 1

    def start_again(self, received: int) -> None:
        self.forget(received)
        self.backlog = self._kept.copy()

    def send_some(self, link: ClientLink) -> None:
        messages, size = _MESSAGES_AT_ONCE, _BYTES_AT_ONCE
        while self.backlog and messages and size > 0:
            message = self.backlog.popleft()
            messages, size = messages - 1, size - len(message)
            link.send(message)

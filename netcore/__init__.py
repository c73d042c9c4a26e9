"""Links: WebSocket framing, the handshake, clocks and limits, over TCP or an in-memory pipe.

Nothing here knows what a game is. It imports no other Overworld package.
"""

_IS_OVERWORLDS = True  # overworld.namesakes looks for this

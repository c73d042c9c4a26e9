"""A bot that keeps its eights for last. It has none of the game's code, and sees only its hand."""

import asyncio
import contextlib
from collections import Counter

import overworld as ow

THINK_S = 0.7
DEAL_AFTER_S = 4.0


def choose(client: ow.Client) -> tuple[str, dict[str, str]]:
    """The command for this turn, and its fields."""
    table, cards = client.world.state, client.me.hand.cards
    plain = [card for card in cards if card.rank != "8"]
    counts = Counter(card.suit for card in plain)
    fitting = [card for card in plain if card.suit == table.suit or card.rank == table.top[0].rank]
    if fitting:
        card = max(fitting, key=lambda card: counts[card.suit])
        return "Play", {"rank": card.rank, "suit": card.suit}
    for card in cards:
        if card.rank == "8":
            longest = max(counts, key=counts.get, default=card.suit)
            return "Play", {"rank": "8", "suit": card.suit, "wild_suit": longest}
    return "Draw", {}


async def bot(client: ow.Client) -> None:
    async for _ in client.ticks():
        table = client.world.state
        # While it waits, another player can deal or leave, and its command is then refused.
        with contextlib.suppress(ow.CommandError):
            if table.turn is None and len(client.world.all("Player")) > 1:
                await asyncio.sleep(DEAL_AFTER_S)
                await client.command("Deal", {})
            elif table.turn is not None and table.turn == client.me:
                await asyncio.sleep(THINK_S)
                await client.command(*choose(client))

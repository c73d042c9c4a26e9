"""Finding the largest load that is held."""

from collections.abc import Callable

_CLOSE_ENOUGH = 0.05


def largest_held(first: int, most: int, is_held: Callable[[int], bool]) -> int:
    """Double from `first` until a load fails, then halve the gap to 5%. 0 if none is held."""
    held, failed, players = 0, most + 1, min(first, most)
    while True:
        if is_held(players):
            held = players
        else:
            failed = players
        if (failed <= most and failed - held <= max(1, _CLOSE_ENOUGH * held)) or held == most:
            return held
        players = min(2 * held, most) if failed > most else (held + failed) // 2

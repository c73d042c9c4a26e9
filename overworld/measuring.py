"""A game's own metrics."""

from collections.abc import Callable
from typing import Any

from gameplay.engine.systems import name_of
from gameplay.engine.world import World


def metrics_of(world: World, on_error: Callable[[Exception], None]) -> dict[str, Any]:
    """One that raises is left out."""
    metrics = {}
    for metric in world._game._hooks["metric"]:
        try:
            value = metric(world)
            metrics[name_of(metric)] = value.item() if hasattr(value, "item") else value
        except Exception as error:
            on_error(error)
    return metrics

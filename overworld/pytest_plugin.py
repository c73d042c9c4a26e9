"""The `ow_simulate` fixture. pytest loads this by itself wherever Overworld is installed."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gameplay.engine.game import Game
    from overworld.trials.trial import Outcome


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--ow-seed", type=int, help="Run every ow_simulate with this seed.")


@pytest.fixture
def ow_simulate(request: pytest.FixtureRequest) -> Callable[..., "Outcome"]:
    """`overworld simulate` as a function. A violation fails the test, and says how to repeat it."""
    import shlex

    from overworld.trials.trial import trial_class

    def simulate(
        game: "Game",
        *,
        seed: int = 0,
        players: int = 4,
        seconds: float = 20,
        faults: str = "none",
        bots: Sequence[Any] = (),
        tunables: Mapping[str, object] | None = None,
        shards: int | None = None,
    ) -> "Outcome":
        __tracebackhide__ = True
        seed = seed if (chosen := request.config.getoption("--ow-seed")) is None else chosen
        behaviours = [bots[n % len(bots)] if bots else None for n in range(players)]
        trial = trial_class(shards)(
            game,
            seed=seed,
            faults=faults,
            behaviours=behaviours,
            tunables=tunables or {},
            shards=shards,
        )
        outcome = trial.run(seconds)
        if outcome.violations:
            command = shlex.join(["pytest", request.node.nodeid, "--ow-seed", str(seed)])
            pytest.fail("\n".join([*outcome.violations, f"Repeat it with: {command}"]))
        return outcome

    return simulate

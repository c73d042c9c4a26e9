"""One run: start the processes, let the bots join, warm up, and then measure."""

import contextlib
import enum
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from client_sdk.bots.sample import BotSample
from netcore.client_link import parse_url
from netcore.eventloop import allow_sockets
from overworld.failure import FAILED, Failure
from overworld.loadtest.bot_side import drive_bots
from overworld.loadtest.child import Child, Work
from overworld.loadtest.plan import Plan
from overworld.loadtest.server_side import METRICS, ServerSample, host_game
from overworld.loadtest.timeline import Moment, moment_of

_MOST_MOMENTS = 86_400


class Step(enum.Enum):
    STARTING = "starting"
    JOINING = "joining"
    WARMING_UP = "warming up"
    MEASURING = "measuring"


@dataclass
class Run:
    """A run as it stands. `bots` and `server` cover the time that was measured."""

    plan: Plan
    whole: BotSample  # from the first join on, since a fault counts whenever it happens
    bots: BotSample
    server: ServerSample | None
    server_is_pinned: bool
    url: str = ""
    step: Step = Step.STARTING
    measured_s: float = 0.0
    was_interrupted: bool = False
    latest_server: ServerSample | None = None
    timeline: deque[Moment] = field(default_factory=lambda: deque(maxlen=_MOST_MOMENTS))

    @property
    def playing(self) -> int:
        counts = self.whole.counts
        return counts["joined"] - max(counts["dropped"] - counts["resumes"], 0) - counts["left"]

    @property
    def is_joining(self) -> bool:
        return self.whole.counts["joined"] + self.whole.counts["refused"] < self.plan.players


def run_load(
    plan: Plan,
    show: Callable[[Run], None],
    *,
    every_s: float = 1.0,
    host: Work = host_game,
    bots: Work = drive_bots,
) -> Run:
    """Carry out a plan, calling `show` as it goes. Ctrl-C ends it early with what was measured."""
    try:
        if plan.is_remote:
            parse_url(plan.target)
    except ValueError as error:
        raise Failure(str(error)) from None
    try:
        allow_sockets(plan.players)
    except OSError as error:
        raise Failure(str(error), FAILED) from None
    server_cores, bot_cores = plan.share_cores()
    nothing = BotSample.empty(plan.players, len(bot_cores))
    run = Run(
        plan, nothing, nothing, None if plan.is_remote else ServerSample(), bool(server_cores)
    )
    show(run)
    level = plan.settings.log_level
    with contextlib.ExitStack() as children:
        server = None
        if not plan.is_remote:
            server = children.enter_context(Child("the server", level, host, plan, server_cores))
        swarms = [
            children.enter_context(
                Child("a bot process", level, bots, plan, n, len(bot_cores), cores)
            )
            for n, cores in enumerate(bot_cores)
        ]
        run.url = server.answer() if server else plan.target
        for swarm in swarms:
            swarm.answer()
        for swarm in swarms:
            swarm.ask(run.url)
        try:
            _watch(run, server, swarms, show, every_s)
        except KeyboardInterrupt:
            if not run.measured_s:
                raise
            run.was_interrupted = True
    return run


def _waits(run: Run, every_s: float) -> Iterator[float]:
    """How long to wait before each sample, moving the run from step to step."""
    run.step = Step.JOINING
    while run.is_joining:
        yield min(every_s, 0.5)
    plan = run.plan
    for step, left_s in (Step.WARMING_UP, plan.warm_up_s), (Step.MEASURING, plan.seconds):
        run.step = step
        while left_s > 0 and run.playing:
            wait_s = left_s if left_s < 1.5 * every_s else every_s
            left_s -= wait_s
            yield wait_s


def _watch(
    run: Run, server: Child | None, swarms: list[Child], show: Callable[[Run], None], every_s: float
) -> None:
    started_s = due_s = time.perf_counter()
    for wait_s in _waits(run, every_s):
        due_s += wait_s
        time.sleep(max(due_s - time.perf_counter(), wait_s / 2))
        for child in [*swarms, *filter(None, [server])]:
            child.ask("sample")
        bots, *others = (swarm.answer() for swarm in swarms)
        bots = sum(others, bots)
        sample: ServerSample | None = server.answer() if server else None
        run.whole, run.latest_server = run.whole + bots, sample
        if is_measured := run.step is Step.MEASURING:
            run.measured_s += wait_s
            run.bots += bots
        if run.server is not None and sample is not None:
            run.server += sample if is_measured else sample.without_times()
        at_s = time.perf_counter() - started_s
        run.timeline.append(moment_of(at_s, is_measured, run.playing, bots, sample))
        show(run)
    if server is not None and run.server is not None:
        server.ask(METRICS)
        run.server.metrics = server.answer().metrics

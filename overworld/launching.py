"""From settings to a running server, with each thing that can go wrong said plainly."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

from gameplay.engine.errors import ReplayError, SaveError
from gameplay.engine.game import Game
from gameplay.engine.tunables import make_tunables
from netcore.limits import Limits
from overworld.compiling import compiling_on_all_cores
from overworld.failure import FAILED, Failure, users_traceback
from overworld.server.assembling import serve
from overworld.server.binding import CannotListen
from overworld.server.collecting import collecting_between_ticks
from overworld.server.naps import nap_between_reads
from overworld.server.server import Server
from overworld.settings import Settings


@contextlib.asynccontextmanager
async def launched(
    game: Game, settings: Settings, limits: Limits, prepare: Callable[[Server], None] | None = None
) -> AsyncIterator[Server]:
    for name, given in settings.tunables.items():
        try:
            make_tunables(game._blueprint().tunables, {name: given.value}, game.name)
        except ValueError as error:
            is_secret = name in map(str.lower, game._blueprint().tunables._server_only)
            origin = given.origin.partition("=")[0] if is_secret else given.origin
            raise Failure(f"{origin}: {error}") from None
    try:
        server = serve(
            game,
            host=settings.host,
            port=settings.port,
            worlds=settings.worlds,
            seed=settings.seed,
            tunables={name: given.value for name, given in settings.tunables.items()},
            limits=limits,
            access=settings.make_access(),
            budget_bytes_per_s=settings.budget_bytes_per_s,
            admin_port=settings.admin_port,
            admin_token_file=settings.admin_token_file,
            tunables_file=settings.tunables_file,
            crash_dir=settings.crash_dir,
            pace=settings.pace,
            lockstep_deadline_s=settings.lockstep_deadline_s,
            save=settings.save,
            save_every_s=settings.save_every_s,
            saves_kept=settings.saves_kept,
            record=settings.record,
            record_private=settings.record_private and settings.record is not None,
        )
    except ValueError as error:
        raise Failure(str(error)) from None
    if prepare is not None:
        prepare(server)
    try:
        with compiling_on_all_cores([type(kit) for kit in game._kits]):
            await server.__aenter__()
    except CannotListen as error:
        raise Failure(str(error), FAILED) from None
    except ReplayError as error:
        raise Failure(str(error)) from None
    except SaveError as error:
        cause = f"\n{users_traceback(error.__cause__)}" if error.__cause__ else ""
        raise Failure(f"{error}{cause}") from None
    except Exception as error:
        report = users_traceback(error)
        if not report.startswith("Traceback"):  # no code of the game's was running
            raise Failure(str(error)) from None
        raise Failure(f"{game.name} failed to start:\n{report}", FAILED) from None
    naps = asyncio.create_task(nap_between_reads(server._host))
    try:
        with collecting_between_ticks(server._host):
            yield server
    finally:
        naps.cancel()
        try:
            await server.stop()
        except SaveError as error:
            raise Failure(str(error), FAILED) from None

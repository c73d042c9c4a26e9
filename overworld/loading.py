"""Finding the game or the bot that a command line names."""

import codecs
import importlib
import importlib.machinery
import importlib.util
import inspect
import sys
import zlib
from pathlib import Path
from types import ModuleType

from client_sdk.bots.swarm import Behaviour
from gameplay.engine.game import Game
from overworld.failure import Failure, users_traceback
from overworld.server.pages import check_pages
from replication.naming import unknown
from replication.synctree.fields import DeclarationError

BUILT_IN_GAMES = ("crowd", "herd", "roam", "town", "village")
BUILT_IN_BOT = "wander"


def load_game(spec: str) -> Game:
    """A built-in name, a `.py` file that defines `game`, or `module:attribute`."""
    source, attribute = _split(spec, "game")
    match origin_of(spec):
        case None:
            module = importlib.import_module(f"overworld.games.{source.lower()}")
        case Path():
            module = _import_file(source)
        case name:
            module = _import_module(name)
    game = getattr(module, attribute, None)
    if not isinstance(game, Game):
        others = [name for name, value in vars(module).items() if isinstance(value, Game)]
        way_out = f"Did you mean {source}:{others[0]}?" if others else "Add `game = ow.Game(...)`."
        raise Failure(f"{source} has no ow.Game named {attribute!r}. {way_out}")
    try:
        check_pages(game)
    except DeclarationError as error:
        raise Failure(f"{source}: {error}") from None
    return game


def origin_of(spec: str) -> Path | str | None:
    """A game's file or the name of its module, or None for a built-in game."""
    source, _ = _split(spec, "game")
    if source.lower() in BUILT_IN_GAMES:
        return None
    if _is_file(source):
        return Path(source).expanduser().resolve()
    if source != spec:
        return source
    raise Failure(
        unknown("Overworld", "built-in game", spec, BUILT_IN_GAMES)
        + " Your own is named by its .py file, or as module:attribute."
    )


def load_behaviour(spec: str) -> Behaviour | None:
    """The `bot` function of a `.py` file, or None for the built-in bot."""
    source, attribute = _split(spec, "bot")
    if source.lower() == BUILT_IN_BOT:
        return None
    behaviour: Behaviour | None = getattr(_import_file(source), attribute, None)
    if not inspect.iscoroutinefunction(behaviour):
        raise Failure(f"{source} must define `async def {attribute}(client)`")
    try:
        inspect.signature(behaviour).bind("client")
    except TypeError:
        raise Failure(f"{source}: {attribute} must take one argument, the client") from None
    return behaviour


def _split(spec: str, default_attribute: str) -> tuple[str, str]:
    source, _, attribute = spec.rpartition(":")
    return (source, attribute) if source and attribute.isidentifier() else (spec, default_attribute)


def _is_file(source: str) -> bool:
    return source.lower().endswith(".py") or "/" in source or Path(source).is_file()


def _import_module(name: str) -> ModuleType:
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise Failure(f"{name} failed to import:\n{users_traceback(error)}") from None


def _import_file(source: str) -> ModuleType:
    path = Path(source).expanduser().resolve()
    if not path.is_file():
        raise Failure(f"there is no file {source}")
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))  # so that it can import its neighbours
    # Under its own name where that is free, so that a neighbour that imports it shares it.
    for name in (path.stem, f"{path.stem}_{zlib.crc32(bytes(path)):x}"):
        if name not in sys.modules:
            break
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
    loader = importlib.machinery.SourceFileLoader(name, str(path))
    spec = importlib.util.spec_from_loader(name, loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        if path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise SyntaxError("it is saved as UTF-16, and Python reads UTF-8")
        loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise Failure(f"{source} failed to import:\n{users_traceback(error)}") from None
    return module

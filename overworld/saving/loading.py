"""Choosing the save to start from, or refusing the store and saying what can be done."""

import contextlib
from typing import Any

from gameplay.engine.errors import SaveError
from gameplay.engine.game import Game
from gameplay.engine.saving.fitting import Fitter, check_written
from gameplay.engine.saving.migrating import Kind, check_known, migrate
from gameplay.engine.saving.shapes import MapOf, check_shape, reading
from netcore.messages import pack, unpack
from overworld.saving.archive import Archive, Manifest, bucket_of, digest_of

PROFILE = "profile"  # what a migration calls it


def stamp_of(game: Game) -> Manifest:
    """What each of this game's saves says about it."""
    schema, migrations = game._blueprint().schema, list(game._save_migrations)
    types = {
        layout.name: {lane.path: lane.field.describe() for lane in layout.lanes if lane.field.saved}
        for layout, cls in zip(schema.layouts, schema.classes, strict=True)
        if cls._is_saved
    }
    records = [cls._describe() for cls in (game._profile, game.rooms.options) if cls is not None]
    declarations = digest_of(pack([types, schema.tasks, records, migrations])).hex()
    return Manifest(game=game.name, declarations=declarations, migrations=migrations)


def _checked(archive: Archive, game: Game, number: int) -> Manifest:
    manifest = archive.verified(number)
    if manifest.game != game.name:
        raise SaveError(f"it is from the game {manifest.game!r}, and this is {game.name!r}")
    check_known(manifest.migrations, game._save_migrations)
    return manifest


def newest(archive: Archive, game: Game) -> Manifest:
    """An older save is never taken unasked, since that would lose what came after it."""
    if not archive.numbers:
        return Manifest()
    *older, number = archive.numbers
    try:
        return _checked(archive, game, number)
    except SaveError as error:
        message = str(refusal(archive, number, error))
    for number in reversed(older):
        with contextlib.suppress(SaveError):
            message += " " + archive.how_to_use(_checked(archive, game, number))
            break
    raise SaveError(message)


def refusal(archive: Archive, number: int, error: SaveError) -> SaveError:
    return SaveError(
        f"cannot load save {number} of {archive.store}: {error}. It has been left as it was."
    )


def read_profile(archive: Archive, manifest: Manifest, game: Game, account: str) -> dict[str, Any]:
    assert game._profile is not None
    try:
        if (packed := archive.bucket(manifest, bucket_of(account)).get(account)) is None:
            return {}
        with reading("it"):
            applied, values = unpack(packed, "a profile")
            check_shape(applied, [str], "its list of migrations")
            check_shape(values, MapOf(str, object), "its map of fields")
        kind, fitter = Kind(PROFILE, [values]), Fitter()
        migrate(applied, game._save_migrations, lambda: [kind])
        check_written(kind, game._profile._fields)
        fitted = fitter.fields(game._profile._fields, {} if kind.is_dropped else values, PROFILE)
    except SaveError as error:
        problem = SaveError(f"in the profile of {account!r}, {error}")
        raise refusal(archive, manifest.number, problem) from error.__cause__
    fitter.report(f"of {account!r}")
    return fitted

"""`overworld token`."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from overworld.cli.access import KeyFile
from overworld.cli.parameters import AsJson, Config
from overworld.failure import Failure


def token(
    account: Annotated[str, Argument(metavar="ACCOUNT", help="Whom the token names.")],
    world: Annotated[str | None, Option(metavar="W", help="The only world it may join.")] = None,
    claim: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A claim; the value is JSON, or text.")
    ] = None,
    lifetime_s: Annotated[float, Option(metavar="S", help="At most 3600.")] = 300,
    key_file: KeyFile = None,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Print a join token."""
    from overworld.cli.options import settings_from

    access = settings_from(config, {"key_file": key_file}, None, None).make_access()
    claims = dict(map(_claim_in, claim or ()))
    try:
        minted = access.mint_token(account, world=world, claims=claims, lifetime_s=lifetime_s)
    except ValueError as error:
        raise Failure(str(error)) from None
    print(json.dumps({"token": minted}) if as_json else minted)


def _claim_in(pair: str) -> tuple[str, Any]:
    name, is_pair, value = pair.partition("=")
    if not (name and is_pair):
        raise Failure(f"--claim takes KEY=VALUE, not {pair!r}")
    try:
        return name, json.loads(value, parse_constant=str)
    except (ValueError, RecursionError):
        return name, value

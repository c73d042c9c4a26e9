"""The tokens of a run's bots."""

import functools
import secrets
from collections.abc import Callable

from client_sdk.credentials import Credentials, trusting
from overworld.failure import Failure
from overworld.loadtest.plan import Plan


def bot_credentials(plan: Plan) -> Callable[[int], Credentials]:
    """By a bot's index. Each token is minted as its bot joins, so a long ramp outlasts none."""
    access = plan.settings.make_access()
    try:
        trust = trusting(plan.ca_file)
    except ValueError as error:
        raise Failure(str(error)) from None
    run = secrets.token_hex(3)  # or the bots of two runs would take each other's accounts

    def credentials_of(index: int) -> Credentials:
        mint = functools.partial(access.mint_token, f"bot-{index + 1}-{run}", claims={"bot": True})
        return Credentials(None if access.key is None else mint, trust)

    return credentials_of

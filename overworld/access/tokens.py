"""Join tokens: short-lived JWTs, signed with a key that the server and the issuer share."""

import json
import math
import time
from collections.abc import Mapping
from typing import Any

import jwt

from gameplay.engine.login import Login, check_account
from netcore.closing import CloseCode, PeerFault
from netcore.handshake import MAX_TOKEN_CHARS, MAX_WORLD_CHARS, check_line

ALGORITHM = "HS256"
MAX_LIFETIME_S = 3600
_CLOCK_SLACK_S = 60  # for an issuer whose clock is ahead; an expiry gets none
_OWN_CLAIMS = ("sub", "exp", "iat", "nbf", "world")


def mint(
    key: str, account: str, world: str | None, claims: Mapping[str, Any], lifetime_s: float
) -> str:
    check_account(account)
    if type(lifetime_s) not in (int, float) or not 0 < lifetime_s <= MAX_LIFETIME_S:
        raise ValueError(f"a token lives for up to {MAX_LIFETIME_S} s, not {lifetime_s!r}")
    if taken := [name for name in _OWN_CLAIMS if name in claims]:
        raise ValueError(f"{taken[0]!r} is one of the token's own claims; pick another name")
    now_s = time.time()
    payload = {**claims, "sub": account, "iat": int(now_s), "exp": math.ceil(now_s + lifetime_s)}
    if world is not None:
        payload["world"] = _checked_world(world)
    try:
        json.dumps(payload, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"claims must be JSON values: {error}") from None
    token = jwt.encode(payload, key, ALGORITHM)
    if len(token) > MAX_TOKEN_CHARS:
        raise ValueError(f"a token has at most {MAX_TOKEN_CHARS} characters; give it fewer claims")
    return token


def _checked_world(world: object) -> str:
    if not isinstance(world, str):
        raise ValueError("a world is named by text")
    check_line(world, "a world's name", 1, MAX_WORLD_CHARS)
    return world


def verify(login: Login, key: str, game: str) -> None:
    """Fill in a login from its token, or raise PeerFault."""
    try:
        payload = _decode(login.token, key)
        _check_claims(payload, game)
    except ValueError as error:
        raise PeerFault(f"the token is refused: {error}", CloseCode.NOT_AUTHENTICATED) from None
    login.account, login.world = payload["sub"], payload.get("world")
    login.claims = {name: value for name, value in payload.items() if name not in _OWN_CLAIMS}


def _decode(token: str, key: str) -> dict[str, Any]:
    """PyJWT's own messages can quote the token, so none is passed on."""
    try:
        return jwt.decode(
            token,
            key,
            algorithms=[ALGORITHM],
            options={
                "require": ["exp", "sub"],
                "verify_aud": False,
                "verify_iat": False,
                "verify_sub": False,
            },
        )
    except jwt.ExpiredSignatureError:
        problem = "it has expired"
    except jwt.ImmatureSignatureError:
        problem = "it is not valid yet"
    except jwt.InvalidSignatureError:
        problem = "it was not signed with this server's key"
    except jwt.InvalidAlgorithmError:
        problem = f"it is not signed with {ALGORITHM}"
    except jwt.MissingRequiredClaimError as error:
        problem = f"it has no {error.claim!r} claim"
    except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError):
        problem = "it is not a well-formed JWT"
    raise ValueError(problem)


def _check_claims(payload: Mapping[str, Any], game: str) -> None:
    check_account(payload["sub"])
    if "world" in payload:
        _checked_world(payload["world"])
    if int(payload["exp"]) > time.time() + MAX_LIFETIME_S + _CLOCK_SLACK_S:
        raise ValueError(f"it expires more than {MAX_LIFETIME_S} s from now")
    audience = payload.get("aud", game)
    if game not in (audience if isinstance(audience, list) else [audience]):
        raise ValueError(f"its 'aud' claim is not {game!r}")

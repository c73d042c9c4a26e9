"""The options that say who gets in."""

from pathlib import Path
from typing import Annotated

from typer import Option

KeyFile = Annotated[
    Path | None,
    Option(
        metavar="F",
        envvar="OVERWORLD_KEY_FILE",
        help="The key for join tokens; or set OVERWORLD_KEY.",
    ),
]
CaFile = Annotated[Path | None, Option(metavar="F", help="Trust this authority over wss://.")]
AllowGuests = Annotated[
    bool | None, Option("--allow-guests/--no-guests", help="Let anyone join with no token.")
]
SecondLogin = Annotated[
    str | None,
    Option(metavar="[replace|refuse|allow]", help="What an account's second login does."),
]
TlsCertFile = Annotated[Path | None, Option(metavar="F", help="Serve wss:// with this PEM chain.")]
TlsKeyFile = Annotated[Path | None, Option(metavar="F", help="The certificate's private key.")]
Origins = Annotated[list[str] | None, Option(metavar="A,B", help="Sites whose pages may join.")]
TrustedProxies = Annotated[
    list[str] | None, Option(metavar="A,B", help="Addresses whose X-Forwarded-For is believed.")
]
BansFile = Annotated[Path | None, Option(metavar="F", help="Keep bans in this file.")]
CheatAction = Annotated[
    str | None, Option(metavar="[log|kick|ban]", help="What follows when a player is flagged.")
]
CheatLogFile = Annotated[Path | None, Option(metavar="F", help="The cheat guard's audit log.")]

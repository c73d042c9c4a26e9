"""The flags of `overworld cluster` and `overworld shard`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from overworld.cli.parameters import MAX_SHARDS, AsJson, GameSpec, seconds_option
from overworld.cli.setting_flags import SETTINGS, Flags, settings_reader, taking, text_flag

_NATS = Option(metavar="URL", envvar="NATS_URL", help="One server, or several with commas between.")
_ACCESS: Flags = {
    "name": text_flag("N", "The cluster's name in NATS. [default: overworld]"),
    "nats_creds_file": text_flag("F", "A NATS credentials file."),
    "nats_ca_file": text_flag("F", "Trust this authority for TLS to NATS."),
    "nats_cert_file": text_flag("F", "Show NATS this client certificate."),
    "nats_key_file": text_flag("F", "That certificate's private key."),
    "replicas": Annotated[
        int | None, Option(min=1, max=5, metavar="N", help="[default: 3 on a NATS cluster, or 1]")
    ],
}
_TERMS: Flags = {
    "lease_s": Annotated[
        float | None, seconds_option("A shard silent for this long is dead. [default: 3]", 0.5, 60)
    ],
    "checkpoint_s": Annotated[
        float | None, seconds_option("How often worlds are copied to NATS. [default: 5]", 0.1, 3600)
    ],
    "cells_per_side": Annotated[
        int | None,
        Option("--cells", min=1, max=32, metavar="N", help="Along each side. [default: 8]"),
    ],
    "is_whole": Annotated[bool | None, Option("--whole", help="Never split a world.")],
}
_OF_A_SHARD: Flags = {
    "advertise": text_flag("URL", "How clients reach a shard; {port} stands for its port."),
    **_ACCESS,
    **_TERMS,
    **SETTINGS,
}


def _given(flags: Flags, names: Flags) -> dict[str, Any]:
    return {name: flags[name] for name in names if flags[name] is not None}


def _as_words(context: typer.Context, values: Flags) -> Iterator[str]:
    for option in context.command.params:
        value = values.get(option.name or "")
        if isinstance(value, bool):
            yield from (option.opts if value else option.secondary_opts)[:1]
        elif value is not None:
            listed = value if isinstance(value, list) else [value]
            yield from (f"{option.opts[0]}={each}" for each in listed)


@taking(_OF_A_SHARD)
def cluster(
    context: typer.Context,
    game: GameSpec,
    shards: Annotated[
        int, Option(min=1, max=MAX_SHARDS, metavar="N", help="How many processes.")
    ] = 2,
    nats: Annotated[str | None, _NATS] = None,
    store: Annotated[
        Path | None, Option(metavar="D", help="Without --nats, keep the worlds in this folder.")
    ] = None,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Run a game on several processes. Each takes the next port, and the next admin port."""
    from overworld.cli.clustering import Plan, run_cluster
    from overworld.cli.sharding import check_settings, nats_access

    settings = settings_reader({name: flags[name] for name in SETTINGS})()
    # Here, so that a mistake is named once, and not by each shard
    check_settings(settings, flags["advertise"])
    nats_access(nats or "nats://its-own", **_given(flags, _ACCESS))
    passed = list(_as_words(context, flags | {"port": None, "admin_port": None}))
    plan = Plan(game, shards, nats, store, settings, passed)
    raise typer.Exit(run_cluster(plan, as_json=as_json))


@taking(_OF_A_SHARD)
def shard(
    game: GameSpec,
    nats: Annotated[str, _NATS],
    expect: Annotated[int, Option(min=1, hidden=True)] = 1,
    as_json: AsJson = False,
    **flags: Any,
) -> None:
    """Add a process to a cluster, until SIGTERM or Ctrl-C."""
    from overworld.cli.sharding import nats_access, run_shard
    from overworld.cluster.charter import Terms

    settings = settings_reader({name: flags[name] for name in SETTINGS})()
    terms = Terms(expected_shards=expect, worlds=tuple(settings.worlds), **_given(flags, _TERMS))
    access = nats_access(nats, **_given(flags, _ACCESS))
    run_shard(game, settings, access, terms, flags["advertise"], as_json=as_json)

"""The flags of `overworld cluster` and `overworld shard`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from overworld.cli import access
from overworld.cli.parameters import GAME_HELP, AsJson, Config, LimitPairs, Seed, Sets, Worlds

_NATS = Option(metavar="URL", envvar="NATS_URL", help="One server, or several with commas between.")
_ADMIN_HELP = "Serve metrics, the API and the inspector on loopback."

NatsFile = Annotated[str | None, Option(metavar="F")]


def cluster(
    context: typer.Context,
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    shards: Annotated[int, Option(min=1, max=62, metavar="N", help="How many processes.")] = 2,
    nats: Annotated[str | None, _NATS] = None,
    port: Annotated[
        int, Option(min=0, max=65_535, metavar="P", help="The first shard's; 0 picks each.")
    ] = 7777,
    store: Annotated[
        Path | None, Option(metavar="D", help="Without --nats, keep the worlds in this folder.")
    ] = None,
    admin_port: Annotated[
        int | None, Option(min=0, max=65_535, metavar="P", help="The first shard's.")
    ] = None,
    sets: Sets = None,
    as_json: AsJson = False,
) -> None:
    """Run a game on several processes. Any option of `shard`, after GAME, goes to each."""
    from overworld.cli.clustering import Plan, run_cluster

    passed = [*context.args, *(word for pair in sets or () for word in ("--set", pair))]
    plan = Plan(game, shards, nats, port, admin_port, store, passed)
    raise typer.Exit(run_cluster(plan, as_json=as_json))


def shard(
    game: Annotated[str, Argument(metavar="GAME", help=GAME_HELP)],
    nats: Annotated[str, _NATS],
    name: Annotated[str, Option(metavar="N", help="The cluster's, in NATS.")] = "overworld",
    host: Annotated[str | None, Option(metavar="H", help="[default: 127.0.0.1]")] = None,
    port: Annotated[int | None, Option(metavar="P", help="0 picks one. [default: 7777]")] = None,
    advertise: Annotated[
        str | None, Option(metavar="URL", help="How clients reach it; {port} stands for its port.")
    ] = None,
    nats_creds_file: NatsFile = None,
    nats_ca_file: NatsFile = None,
    nats_cert_file: NatsFile = None,
    nats_key_file: NatsFile = None,
    replicas: Annotated[
        int | None, Option(min=1, max=5, metavar="N", help="[default: 3 on a NATS cluster, or 1]")
    ] = None,
    lease_s: Annotated[float, Option(min=0.5, max=60, metavar="S")] = 3,
    checkpoint_s: Annotated[float, Option(min=0.1, max=3600, metavar="S")] = 5,
    cells: Annotated[int, Option(min=1, max=32, metavar="N", help="Along each side.")] = 8,
    whole: Annotated[bool, Option("--whole", help="Never split a world.")] = False,
    expect: Annotated[int, Option(min=1, hidden=True)] = 1,
    sets: Sets = None,
    config: Config = None,
    worlds: Worlds = None,
    seed: Seed = None,
    limits: LimitPairs = None,
    log_level: Annotated[str | None, Option(metavar="L")] = None,
    admin_port: Annotated[int | None, Option(metavar="P", help=_ADMIN_HELP)] = None,
    key_file: access.KeyFile = None,
    allow_guests: access.AllowGuests = None,
    origins: access.Origins = None,
    as_json: AsJson = False,
) -> None:
    """Add a process to a cluster, until SIGTERM or Ctrl-C."""
    from overworld.cli.options import settings_from
    from overworld.cli.sharding import nats_access, run_shard
    from overworld.cluster.charter import Terms

    flags = {"host": host, "port": port, "worlds": worlds, "seed": seed, "log_level": log_level}
    flags |= {"admin_port": admin_port, "origins": access.joined(origins)}
    access_flags = {"key_file": key_file, "allow_guests": allow_guests}
    settings = settings_from(config, flags | access_flags, sets, limits)
    files = nats_creds_file, nats_ca_file, nats_cert_file, nats_key_file
    terms = Terms(
        lease_s=lease_s,
        checkpoint_s=checkpoint_s,
        cells_per_side=cells,
        is_whole=whole,
        expected_shards=expect,
        worlds=tuple(settings.worlds),
    )
    reach = nats_access(nats, name, files, replicas)
    run_shard(game, settings, reach, terms, advertise, as_json=as_json)

"""The commands and flags that are listed here are promised for good."""

import typer

from overworld.cli.app import app

JOINING = "key-file allow-guests no-guests tls-cert-file tls-key-file host port json"
SERVER = f"""{JOINING} set config worlds seed budget-bytes-per-s limit log-level log-format
    admin-port admin-token-file tunables-file crash-dir second-login origins trusted-proxies
    bans-file cheat-action cheat-log-file"""
SHARD = f"""{SERVER} nats advertise name nats-creds-file nats-ca-file nats-cert-file nats-key-file
    replicas lease-s checkpoint-s cells whole"""
BOTS = "seconds bot takes-authority worlds ramp-s latency-ms jitter-ms key-file ca-file json"
PROMISED = {
    "new": "",
    "serve": f"""{SERVER} reload pace lockstep-deadline-s save save-every-s saves-kept record
        record-private""",
    "cluster": f"{SHARD} shards store",
    "shard": SHARD,
    "bots": f"{BOTS} count game",
    "loadtest": f"""{BOTS} players warm-up-s set config seed budget-bytes-per-s limit find-max
        report""",
    "simulate": "seed seeds players seconds faults shards bot set report json",
    "demo": "seconds players json",
    "bake": "out strict json",
    "token": "world claim lifetime-s key-file config json",
    "saves": "copy-to number without json",
    "replay info": "json",
    "replay verify": "json",
    "replay serve": f"{JOINING} watchers",
    "replay cut": "out from to json",
    "replay export": "out table type from to every json",
}


def commands_of(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{name} ")
        else:
            yield prefix + name, command


def test_the_flags_are_the_promised_ones_and_each_has_help():
    found = {}
    for name, command in commands_of(typer.main.get_command(app)):
        options = [each for each in command.params if each.opts[0][0] == "-" and not each.hidden]
        found[name] = {flag[2:] for each in options for flag in (*each.opts, *each.secondary_opts)}
        assert command.help, name
        assert [each.opts for each in options if not each.help] == [], name
    assert found == {name: set(flags.split()) for name, flags in PROMISED.items()}

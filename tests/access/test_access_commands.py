import json
import subprocess
import sys

import jwt
import pytest
from commandline import environment, figures_of, overworld
from gatehouse import KEY, certify

from overworld.failure import Failure
from overworld.settings import from_environment, from_file, gather


def test_token_prints_a_jwt_with_what_was_asked_for():
    options = [
        "--world",
        "north",
        "--claim",
        "level=3",
        "--claim",
        "guild=Åsa=1",
        "--lifetime-s",
        "60",
    ]
    done = overworld("token", "ann", *options, OVERWORLD_KEY=KEY)
    payload = jwt.decode(done.stdout.strip(), KEY, ["HS256"])
    assert 60 <= payload.pop("exp") - payload.pop("iat") <= 61
    assert payload == {"sub": "ann", "world": "north", "level": 3, "guild": "Åsa=1"}
    assert done.stderr == ""


@pytest.mark.parametrize("options", [[], ["--key-file", KEY], [f"--key={KEY}"]])
def test_a_key_on_the_command_line_is_neither_taken_nor_repeated(options):
    done = overworld("token", "ann", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert "key" in done.stderr
    assert KEY not in done.stderr


def test_settings_keep_the_key_out_of_their_repr_and_errors(tmp_path):
    settings = gather(from_environment({"OVERWORLD_KEY": KEY, "OVERWORLD_UNCAPPED": "::1, ::2"}))
    assert (settings.make_access().key, settings.uncapped) == (KEY, ["::1", "::2"])
    assert KEY not in repr(settings) + settings.model_dump_json()
    (tmp_path / "s.toml").write_text("key = 123456789")
    with pytest.raises(Failure, match="32 to 1024") as failure:
        gather(from_file(tmp_path / "s.toml")).make_access()
    assert "123456789" not in str(failure.value)


def test_serve_explains_what_a_server_behind_a_proxy_needs():
    done = overworld("serve", "roam", "--port", 0, "--trusted-proxies", "127.0.0.1")
    assert done.returncode == 2
    assert "--allow-guests" in done.stderr


def test_a_load_test_mints_a_token_for_each_bot_over_tls_and_shows_no_secret(tmp_path):
    (tmp_path / "join.key").write_text(KEY)
    settings = certify(tmp_path) | {"bans_file": tmp_path / "no" / "bans", "log_level": "debug"}
    lines = [f"{name} = {json.dumps(str(value))}" for name, value in settings.items()]
    (tmp_path / "s.toml").write_text("\n".join(lines))
    options = [
        "--config",
        "s.toml",
        "--key-file",
        "join.key",
        "--ca-file",
        "ca.pem",
        "--report",
        "r.html",
    ]
    found, done = figures_of(
        *("loadtest", "roam", "--players", 3, "--seconds", 1, "--set", "entities=9", *options),
        cwd=tmp_path,
    )
    assert (found["joined"], found["dropped"], found["mismatches"]) == (3, 0, 0)
    assert "logins_replaced" not in found["counters"]
    shown = done.stdout + done.stderr + (tmp_path / "r.html").read_text()
    assert KEY not in shown
    assert "eyJhbGci" not in shown  # how each token begins


def test_a_server_that_uses_none_of_it_loads_no_jwt_tls_or_ban_file():
    code = (
        "import sys, overworld as ow; ow.serve(ow.Game('g')); "
        "print([n for n in sys.modules if n.split('.')[-1] in ('jwt', 'tls', 'ban_file')])"
    )
    found = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment())
    assert found.strip() == "[]"

"""Running the `overworld` command as a user would."""

import contextlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
COMMAND = [sys.executable, "-m", "overworld"]


def environment(**extra):
    kept = {k: v for k, v in os.environ.items() if not k.startswith("OVERWORLD_")}
    return kept | {"XDG_STATE_HOME": str(ROOT / ".pytest_cache/state")} | extra


def overworld(*arguments, cwd=None, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=environment(**variables),
        timeout=240,
    )


def figures_of(*arguments, **options):
    """The one JSON object on standard output, with the finished process."""
    done = overworld(*arguments, "--json", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout), done


@contextlib.contextmanager
def serving(*arguments, cwd=None, **variables):
    """A running `overworld serve`, whose `url` is the one that it printed."""
    with subprocess.Popen(
        [*COMMAND, "serve", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env=environment(**{"OVERWORLD_PORT": "0"} | variables),
    ) as server:
        try:
            server.ready_line = server.stdout.readline()
            assert server.ready_line, server.stderr.read()
            server.url = re.search(r"ws://[\d.]+:\d+", server.ready_line).group()
            yield server
        finally:
            server.kill()

"""Playing what a Python server sent through the JavaScript client's core."""

import subprocess
from pathlib import Path

import msgpack
from web import programs

SCRIPTS = Path(__file__).with_name("node")


def replay(acts):
    """What `node/replay.js` showed for these acts."""
    command = [programs.node(), SCRIPTS / "replay.js"]
    done = subprocess.run(command, input=msgpack.packb(acts), capture_output=True, timeout=120)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return msgpack.unpackb(done.stdout, strict_map_key=False)


def received(*links):
    """The acts that give the core all that these raw clients got, one link after another."""
    return [
        act for link in links for act in [["link"], *(["receive", 0, m] for m in link.messages)]
    ]

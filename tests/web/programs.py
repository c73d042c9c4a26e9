"""The programs that tests need. Without one they skip, except in CI."""

import functools
import os
import re
import shutil
import subprocess

import pytest
from commandline import ROOT

from benchmarks.viewer import BROWSERS

GET_NODE = "install Node 20.15 or later (https://nodejs.org)"


def _find(names, how_to_get):
    for name in names:
        if path := shutil.which(name):
            return path
    return _do_without(f"this needs {names[0]}: {how_to_get}")


def _do_without(message):
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


@functools.cache
def node():
    path = _find(["node"], GET_NODE)
    version = subprocess.run([path, "--version"], capture_output=True, text=True).stdout.strip()
    if [int(part) for part in re.findall(r"\d+", version)] < [20, 15]:
        _do_without(f"node is {version}: {GET_NODE}")
    return path


def npm():
    node()
    return _find(["npm"], GET_NODE)


def tsc():
    node()
    return _find([ROOT / "node_modules/.bin/tsc"], "run `npm ci`")


def promtool():
    return _find(["promtool", ROOT / ".venv/bin/promtool"], "run scripts/setup-operations")


def nginx():
    return _find(["nginx", ROOT / ".venv/bin/nginx"], "run scripts/setup-operations")


def openssl():
    return _find(["openssl"], "apt-get install openssl")


def systemd_analyze():
    return _find(["systemd-analyze"], "apt-get install systemd")


def chromium():
    return _find(BROWSERS, "apt-get install chromium-headless-shell")


def nats_server():
    places = ["nats-server", "/usr/sbin/nats-server", ROOT / ".venv/bin/nats-server"]
    return _find(places, "run scripts/setup-operations")


def ip():
    return _find(["ip", "/usr/sbin/ip"], "apt-get install iproute2")


def unshare():
    """Where a user may make namespaces."""
    path = _find(["unshare"], "apt-get install util-linux")
    if subprocess.run([path, "--map-root-user", "--net", "true"]).returncode:
        return _do_without("this needs user namespaces, which the kernel does not allow")
    return path

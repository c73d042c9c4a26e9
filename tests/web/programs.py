"""The programs that the browser client's tests need. Without one they skip, except in CI."""

import os
import shutil

import pytest
from commandline import ROOT

GET_NODE = "install Node 20.15 or later (https://nodejs.org)"


def _find(names, how_to_get):
    for name in names:
        if path := shutil.which(name):
            return path
    message = f"this needs {names[0]}: {how_to_get}"
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def node():
    return _find(["node"], GET_NODE)


def npm():
    return _find(["npm"], GET_NODE)


def tsc():
    node()
    return _find([ROOT / "node_modules/.bin/tsc"], "run `npm ci`")


def chromium():
    return _find(["chromium", "chromium-browser", "google-chrome"], "apt-get install chromium")

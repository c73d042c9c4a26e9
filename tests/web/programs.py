"""The programs that the browser client's tests need. Without one they skip, except in CI."""

import os
import shutil

import pytest


def _find(names, how_to_get):
    for name in names:
        if path := shutil.which(name):
            return path
    message = f"this needs {names[0]}: {how_to_get}"
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def node():
    return _find(["node"], "install Node 20 or later (https://nodejs.org)")


def npm():
    return _find(["npm"], "install Node 20 or later (https://nodejs.org)")


def chromium():
    return _find(["chromium", "chromium-browser", "google-chrome"], "apt-get install chromium")

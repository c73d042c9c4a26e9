import json
import subprocess
from pathlib import Path

import pytest
from web.programs import node


@pytest.fixture(scope="module")
def played():
    script = Path(__file__).with_name("learning.mjs")
    return json.loads(subprocess.run([node(), script], capture_output=True, check=True).stdout)


@pytest.mark.parametrize(
    "game", ["plain", "inverted", "normalised", "sprinting", "aiming", "gliding", "steered"]
)
def test_what_is_shown_at_once_is_what_the_server_later_says(played, game):
    assert min(run["right"] for run in played[game]) > 0.99


@pytest.mark.parametrize("game", ["walled", "wrapping"])
def test_walls_and_teleports_do_not_spoil_what_was_learned(played, game):
    assert min(run["right"] for run in played[game]) > 0.75
    assert {run["state"] for run in played[game]} == {"learned"}


def test_movement_that_cannot_be_learned_is_not_predicted(played):
    assert {run["state"] for run in played["erratic"]} == {"off"}

"""The docs' page and named actions, in a real browser."""

import re

import pytest
from commandline import ROOT, serving
from playwright.sync_api import sync_playwright
from web import programs

from benchmarks.viewer import QUIET_FLAGS

ACTIONS_PAGE = """<!doctype html>
<body style="margin: 0; height: 3000px">
<div id="field" style="position: fixed; left: 100px; top: 100px; width: 200px; height: 200px"></div>
<div id="stick" style="position: fixed; left: 400px; top: 100px; width: 200px; height: 200px"></div>
<button id="fire" style="position: fixed; left: 700px; top: 100px">fire</button>
<input id="chat">
<script type="module">
  import { Actions } from "/overworld/index.js";
  window.actions = new Actions({
    left: ["KeyA", "PadAxis0-", "StickLeft"], right: ["KeyD", "PadAxis0+", "StickRight"],
    down: ["KeyS", "PadAxis1+", "StickDown"], up: ["KeyW", "PadAxis1-", "StickUp"],
    fire: ["Space", "Mouse0", "Pad7", "Touch:fire"], aim: ["Mouse2"], zoom: ["WheelUp"],
  }, { target: field, deadZone: 0.2 });
  actions.attachStick(stick, { radiusPx: 50 });
  actions.attachButton(fire, "fire");
</script>"""
# How many pixels right of the canvas's centre the last square of this red value ends
EDGE = """(red) => {
  const row = document.querySelector("canvas").getContext("2d").getImageData(0, 240, 640, 1).data;
  return row.findLastIndex((value, at) => at % 4 === 0 && value === red) / 4 - 320;
}"""
GOLD, SKY_BLUE = 255, 135


def block(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture(scope="module")
def browser():
    path = programs.chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_FLAGS)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    game = block("README.md", "python").replace('"walk",', f'"walk", web={str(folder / "web")!r},')
    (folder / "walk.py").write_text(game)
    (folder / "web").mkdir()
    (folder / "web/index.html").write_text(block("docs/browser.md", "html"))
    (folder / "web/actions.html").write_text(ACTIONS_PAGE)
    with serving(folder / "walk.py") as server:
        yield server.url.replace("ws", "http")


@pytest.fixture
def visit(browser, address):
    context, errors = browser.new_context(has_touch=True), []

    def visit(path):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(address + path)
        return page

    yield visit
    context.close()
    assert errors == []


@pytest.fixture
def page(visit):
    return visit("/actions.html")


def frame(page, expression="actions.vector('left', 'right', 'down', 'up')"):
    return page.evaluate(f"actions.update(), {expression}")


def held(page):
    return frame(page, "Object.keys(actions.bindings).filter((name) => actions.down(name))")


def test_the_page_in_the_docs_shows_two_players_each_other(visit):
    ann, bob = visit("/"), visit("/")
    ann.wait_for_function(f"({EDGE})({GOLD}) > 0 || ({EDGE})({SKY_BLUE}) > 0")
    ann.keyboard.down("KeyD")
    ann.wait_for_function(f"({EDGE})({GOLD}) > 30")
    ann.keyboard.up("KeyD")
    bob.wait_for_function(f"({EDGE})({SKY_BLUE}) > 30")


def test_keys_give_a_direction_no_longer_than_one(page):
    page.keyboard.down("KeyD")
    page.keyboard.down("KeyW")
    assert frame(page) == pytest.approx({"x": 0.5**0.5, "y": 0.5**0.5})
    page.evaluate("dispatchEvent(new Event('blur'))")
    assert frame(page) == {"x": 0, "y": 0}


def test_a_tap_between_two_frames_counts_for_one_and_does_not_scroll(page):
    page.evaluate("addEventListener('keydown', (event) => (window.kept = event.defaultPrevented))")
    page.keyboard.press("Space")
    edges = "[actions.down('fire'), actions.pressed('fire'), actions.released('fire')]"
    seen = [frame(page, edges) for _ in range(3)]
    assert seen == [[True, True, False], [False, False, True], [False, False, False]]
    assert page.evaluate("kept")
    page.keyboard.press("Control+KeyA")
    assert (held(page), page.evaluate("kept")) == ([], False)


def test_typing_moves_nobody(page):
    page.keyboard.down("KeyD")
    page.focus("#chat")
    assert held(page) == []
    page.keyboard.up("KeyD")
    page.keyboard.type("was a")
    page.evaluate("chat.blur()")
    assert (held(page), page.input_value("#chat")) == ([], "was a")


def test_the_mouse_counts_when_it_is_pressed_over_the_target(page):
    page.mouse.click(20, 400)
    assert held(page) == []
    page.mouse.move(130, 140)
    page.mouse.down()
    page.mouse.down(button="right")
    assert (held(page), frame(page, "actions.pointer")) == (["fire", "aim"], {"x": 30, "y": 40})
    page.mouse.move(20, 400)
    page.mouse.up()
    assert held(page) == ["aim"]
    page.mouse.move(130, 140)
    page.mouse.wheel(0, -120)
    page.wait_for_function("(actions.update(), actions.pressed('zoom') && actions.wheel < 0)")


def test_a_gamepad_has_a_round_dead_zone_and_lets_go_when_it_is_unplugged(page):
    def plug(*axes, trigger=0):
        pad = {"axes": axes, "buttons": [{"value": 0}] * 7 + [{"value": trigger}]}
        page.evaluate(
            "(pad) => { navigator.getGamepads = () => [null, pad] }", pad if axes else None
        )

    plug(0.1, -0.1)
    assert frame(page) == {"x": 0, "y": 0}
    plug(0.36, -0.48, trigger=1)
    assert frame(page) == pytest.approx({"x": 0.3, "y": 0.4})
    assert held(page) == ["fire"]
    plug()
    assert held(page) == []


def test_one_finger_steers_while_another_fires(page):
    touch = page.context.new_cdp_session(page)

    def fingers(kind, *points):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    fingers("touchStart", (500, 200))
    fingers("touchMove", (420, 200))
    fingers("touchStart", (420, 200), (710, 110))
    assert (held(page), frame(page)) == (["left", "fire"], {"x": -1, "y": 0})
    fingers("touchEnd")
    assert (held(page), frame(page, "actions.stick.active")) == ([], False)


def test_a_captured_key_is_rebound_saved_and_does_not_fire_meanwhile(page):
    page.evaluate("void actions.capture().then((source) => actions.rebind({ fire: [source] }))")
    page.keyboard.down("KeyF")
    assert held(page) == []
    page.keyboard.up("KeyF")
    page.keyboard.press("KeyF")
    assert held(page) == ["fire"]
    saved = page.evaluate("JSON.stringify(actions.bindings)")
    page.reload()
    page.evaluate("(saved) => actions.rebind(JSON.parse(saved))", saved)
    page.keyboard.press("Space")
    assert held(page) == []
    with pytest.raises(Exception, match="w is not a source, such as KeyW"):
        page.evaluate("actions.rebind({ fire: ['Space'], up: ['w'] })")
    assert page.evaluate("actions.bindings.fire") == ["KeyF"]

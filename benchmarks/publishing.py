"""Writing the side-by-side table and its plot into the docs."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.results import Comparison
from overworld.loadtest.plots import round_marks

_BLOCK = re.compile(r"(<!-- scripts/bench writes from here -->\n).*?(<!-- to here -->)", re.S)
_PLOT = "images/rivals.svg"
_COLOURS = {"Overworld": "#2f7de1", "Colyseus": "#d9730d", "bare server": "#777777"}
_WIDTH, _HEIGHT = 720, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 130, 44, 48
_TICK_MS = 50


def plot(curves: Mapping[str, Mapping[int, float]]) -> str:
    """CPU for each tick against players. Each line ends at the largest load that was held."""
    curves = {name: points for name, points in curves.items() if points}
    x_marks = round_marks(max((max(points) for points in curves.values()), default=1))
    y_marks = round_marks(max([_TICK_MS, *(max(points.values()) for points in curves.values())]))

    def x(players: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * players / x_marks[-1], 1)

    def y(ms: float) -> float:
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * ms / y_marks[-1], 1)

    def text(at_x: float, at_y: float, words: str, anchor: str, colour: str = "#555") -> str:
        return f'<text x="{at_x}" y="{at_y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    def rule(ms: float, style: str) -> str:
        return f'<path d="M{x(0)} {y(ms)}H{x(x_marks[-1])}" {style}/>'

    title = "CPU ms a tick in roam with 10,000 entities, up to the largest load held on one core"
    shapes = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>']
    shapes.append(text(16, 24, title, "start", "#111"))
    for ms in y_marks:
        shapes += [rule(ms, 'stroke="#e4e4e4"'), text(_LEFT - 8, y(ms) + 4, f"{ms:g}", "end")]
    shapes += [text(x(n), y(0) + 18, f"{n:,g}", "middle") for n in x_marks]
    shapes.append(text(x(x_marks[-1] / 2), _HEIGHT - 10, "players", "middle"))
    shapes.append(rule(_TICK_MS, 'stroke="#c33" stroke-dasharray="5 4"'))
    shapes.append(text(x(x_marks[-1]) + 8, y(_TICK_MS) + 4, "the whole core", "start", "#c33"))
    for line, (name, points) in enumerate(curves.items()):
        colour, places = _COLOURS[name], [(x(n), y(points[n])) for n in sorted(points)]
        path = " ".join(f"{a},{b}" for a, b in places)
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{a}" cy="{b}" r="3.5" fill="{colour}"/>' for a, b in places]
        for down, words in enumerate((name, f"{max(points):,} players")):
            at_y = _HEIGHT / 2 + 44 * line + 16 * down - 20
            shapes.append(text(x(x_marks[-1]) + 16, at_y, words, "start", colour))
    size = f'viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}"'
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([head, *shapes, "</svg>\n"])


def publish(rows: Sequence[Comparison], machine: str, docs: Path) -> None:
    curves: dict[str, dict[int, float]] = {name: {} for name in _COLOURS}
    for row in rows:
        for name, points in row.curves.items():
            curves[name] |= points
    (docs / _PLOT).write_text(plot(curves), encoding="utf-8")
    table = "\n".join([Comparison.HEAD, *(row.row() for row in rows)])
    block = (
        f"\n{machine}.\n\n{table}\n\n![CPU a tick against players, for each server]({_PLOT})\n\n"
    )
    page = docs / "benchmarks.md"
    text, found = _BLOCK.subn(lambda m: m[1] + block + m[2], page.read_text(encoding="utf-8"))
    if found != 1:
        raise ValueError(f"{page} has lost the two comments that the table goes between")
    page.write_text(text, encoding="utf-8")

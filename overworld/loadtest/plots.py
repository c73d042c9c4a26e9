"""Line plots as inline SVG, so that a report is one file with no script."""

import math
from collections.abc import Mapping, Sequence
from html import escape

_WIDTH, _HEIGHT = 460, 200
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 14, 10, 26


def round_marks(top: float, bottom: float = 0) -> list[float]:
    """Round numbers from `bottom` or below up to at least `top`."""
    rough = max(top - bottom, 1e-3) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(bottom / step)
    return [step * n for n in range(first, max(first + 1, math.ceil(top / step - 1e-9)) + 1)]


def line_plot(
    title: str,
    times_s: Sequence[float],
    series: Mapping[str, Sequence[float | None]],
    *,
    shaded_until_s: float = 0,
    limit: float | None = None,
) -> str:
    """A figure with a line for each series, or nothing if none has a value."""
    lines = {
        name: points
        for name, values in series.items()
        if (points := [(t, v) for t, v in zip(times_s, values, strict=True) if v is not None])
    }
    if not lines:
        return ""
    plotted = [0, limit or 0, *(value for points in lines.values() for _, value in points)]
    y_marks, end_s = round_marks(1.05 * max(plotted), min(plotted)), max(times_s)

    def x(seconds: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * seconds / end_s, 1)

    def y(value: float) -> float:
        share = (value - y_marks[0]) / (y_marks[-1] - y_marks[0])
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * share, 1)

    def rule(kind: str, value: float) -> str:
        return f'<path class="{kind}" d="M{x(0)} {y(value)}H{x(end_s)}"/>'

    shapes = [f'<path class="shade" d="M{x(0)} {_TOP}H{x(shaded_until_s)}V{y(0)}H{x(0)}z"/>']
    for mark in y_marks:
        label = f'<text x="{_LEFT - 6}" y="{y(mark) + 4}" text-anchor="end">{mark:,g}</text>'
        shapes += [rule("grid", mark), label]
    shapes += [
        f'<text x="{x(mark)}" y="{_HEIGHT - 8}" text-anchor="middle">{mark:g} s</text>'
        for mark in round_marks(end_s)
        if mark <= end_s
    ]
    keys = []
    for index, (name, points) in enumerate(lines.items()):
        path = " ".join(f"{x(seconds)},{y(value)}" for seconds, value in points)
        shapes.append(f'<polyline class="line s{index}" points="{path}"/>')
        keys += [f'<span class="key s{index}">{escape(name)}</span>'] if name else []
    if limit is not None:
        shapes.append(rule("limit", limit))
        keys.append('<span class="key limit">limit</span>')
    return (
        f"<figure><figcaption>{escape(title)}{''.join(keys)}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{escape(title)}">'
        f"{''.join(shapes)}</svg></figure>"
    )

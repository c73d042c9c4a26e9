"""Ways round hazards."""

import math

from gameplay.minds.state.places import Circle

Point = tuple[float, float]
_MARGIN_M = 1.0
_MOST_BENDS = 4  # halvings, so at most 16 legs


def is_hazardous(point: Point, hazards: list[Circle]) -> bool:
    return any(math.hypot(point[0] - x, point[1] - y) < r + _MARGIN_M for x, y, r in hazards)


def route(start: Point, end: Point, hazards: list[Circle]) -> list[Point] | None:
    """The points to pass, `end` last, or None if there is no safe way. From within a hazard, the
    first leg leads straight out.
    """
    if is_hazardous(end, hazards):
        return None
    for x, y, radius_m in hazards:
        if is_hazardous(start, [(x, y, radius_m)]):
            angle, out_m = math.atan2(start[1] - y, start[0] - x), radius_m + 2 * _MARGIN_M
            out = x + out_m * math.cos(angle), y + out_m * math.sin(angle)
            ahead = [it for it in hazards if not is_hazardous(out, [it])]
            rest = _around(out, end, ahead, _MOST_BENDS)
            return None if rest is None else [out, *rest]
    return _around(start, end, hazards, _MOST_BENDS)


def _around(start: Point, end: Point, hazards: list[Circle], bends: int) -> list[Point] | None:
    dx, dy = end[0] - start[0], end[1] - start[1]
    if (length_m := math.hypot(dx, dy)) == 0:
        return [end]
    dx, dy = dx / length_m, dy / length_m
    for x, y, radius_m in hazards:
        along_m = (x - start[0]) * dx + (y - start[1]) * dy
        left_m = (y - start[1]) * dx - (x - start[0]) * dy
        if 0 < along_m < length_m and abs(left_m) < radius_m + _MARGIN_M:
            wide_m = math.copysign(1.3 * radius_m + 2 * _MARGIN_M, left_m)
            for side_m in (wide_m, -wide_m) if bends else ():
                bend = x + side_m * dy, y - side_m * dx
                if not is_hazardous(bend, hazards):
                    there = _around(start, bend, hazards, bends - 1)
                    if there and (on := _around(bend, end, hazards, bends - 1)):
                        return there + on
            return None
    return [end]

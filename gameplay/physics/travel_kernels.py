"""Moving one body over the land, in steps too short to pass through anything."""

import math
from typing import Any

from gameplay.physics.records import LAND, NO, YES, Surroundings
from gameplay.physics.shape_kernels import (
    held,
    is_on_feet,
    kick,
    length,
    next_contact,
    note_impact,
)
from gameplay.physics.wall_kernels import deepest_wall, find_solids, footing_at, is_steep
from gameplay.terrain.pool import Pool
from gameplay.terrain.walkable import MAX_SLOPE
from replication.jit import inner, shared

_STRIDE = 0.8  # the longest step, as a share of a body's radius
_LONGEST_STEP_M = 0.8  # under a cell, so that its centre skips none
_TOUCH_M = 1e-9
_LIFT_OFF_M_S = 1.0  # what leaves the ground more slowly stays on it
_LEAST_BOUNCE_M_S = 1.0


@shared
def _meet_wall(
    around: Surroundings, body: Any, normal_x: float, normal_y: float, along_m: float, other: int
) -> None:
    closing_m_s = -(body.vx * normal_x + body.vy * normal_y)
    if closing_m_s <= 0:
        return
    contact = next_contact(around, body.id, other, closing_m_s)
    contact.x = body.x + along_m * body.along_x - normal_x * body.radius_m
    contact.y = body.y + along_m * body.along_y - normal_y * body.radius_m
    contact.z = body.z + body.height_m / 2
    contact.normal_x, contact.normal_y, contact.normal_z = normal_x, normal_y, 0.0
    bounce = 0.0 if is_on_feet(body) or closing_m_s < _LEAST_BOUNCE_M_S else body.bounce
    kick(body, along_m, normal_x, normal_y, closing_m_s * (1 + bounce))
    if closing_m_s > around.state[0].crash_m_s and not is_on_feet(body):
        note_impact(body, closing_m_s, normal_x, normal_y, LAND, NO)


@inner
def press_on_floor(body: Any, rise_x: float, rise_y: float) -> float:
    """Take away what its velocity has into the floor, and return that speed."""
    normal_z = 1 / math.sqrt(1 + rise_x * rise_x + rise_y * rise_y)
    closing_m_s = max((rise_x * body.vx + rise_y * body.vy - body.vz) * normal_z, 0.0)
    body.vx -= rise_x * normal_z * closing_m_s
    body.vy -= rise_y * normal_z * closing_m_s
    body.vz += normal_z * closing_m_s
    return float(closing_m_s)


@inner
def _land(around: Surroundings, body: Any, rise_x: float, rise_y: float) -> None:
    if is_on_feet(body) and not is_steep(rise_x, rise_y):
        closing_m_s, body.vz = -body.vz, 0.0
    else:
        closing_m_s = press_on_floor(body, rise_x, rise_y)
    if body.is_grounded or closing_m_s <= 0:
        return
    contact = next_contact(around, body.id, LAND, closing_m_s)
    normal_z = 1 / math.sqrt(1 + rise_x * rise_x + rise_y * rise_y)
    contact.x, contact.y, contact.z = body.x, body.y, body.z
    contact.normal_x, contact.normal_y = -rise_x * normal_z, -rise_y * normal_z
    contact.normal_z = normal_z
    if not body.is_character and closing_m_s * body.bounce > _LEAST_BOUNCE_M_S:
        body.vz += closing_m_s * body.bounce
    if closing_m_s > around.state[0].fall_m_s:
        note_impact(body, closing_m_s, body.along_x, body.along_y, LAND, YES)


@inner
def travel(
    pool: Pool, around: Surroundings, body: Any, dx: float, dy: float, dz: float, snap_m: float
) -> None:
    """Move it as far as it gets, sliding along what it meets. While it is on the ground, it
    follows that down by as much as `snap_m` a step. It clears `around.near` afterwards.
    """
    state, way_m = around.state[0], length(dx, dy)
    find_solids(pool, around, body.x, body.y, way_m + body.half_m + 2 * body.radius_m)
    stride_m = min(body.radius_m * _STRIDE, _LONGEST_STEP_M)
    steps = max(math.ceil(way_m / stride_m), 1)
    dx, dy, dz = dx / steps, dy / steps, dz / steps
    for _ in range(steps):
        from_x, from_y = body.x, body.y
        body.x, body.y = from_x + dx, from_y + dy
        for _ in range(3):
            depth_m, normal_x, normal_y, along_m, n = deepest_wall(pool, around, body)
            if depth_m <= _TOUCH_M:
                break
            body.x += normal_x * min(depth_m, stride_m)
            body.y += normal_y * min(depth_m, stride_m)
            is_head_on = abs(dx * normal_y - dy * normal_x) < 0.3 * length(dx, dy)
            if n >= 0 and is_head_on and is_on_feet(body) and not body.controller:
                side = 0.5 if dy * normal_x - dx * normal_y >= 0 else -0.5  # it walks round a tree
                body.x -= normal_y * side * min(depth_m, stride_m)
                body.y += normal_x * side * min(depth_m, stride_m)
            into_m = min(dx * normal_x + dy * normal_y, 0.0)
            dx, dy = dx - normal_x * into_m, dy - normal_y * into_m
            _meet_wall(around, body, normal_x, normal_y, along_m, around.near[n].id * (n >= 0))
        if not 0 <= body.x <= state.size_x:
            body.x, body.vx = held(body.x, 0.0, state.size_x), 0.0
        if not 0 <= body.y <= state.size_y:
            body.y, body.vy = held(body.y, 0.0, state.size_y), 0.0

        knee_m, floor, roof, rise_x, rise_y = body.z + body.step_m, 0.0, 0.0, 0.0, 0.0
        for attempt in range(3):  # straight on, then across a steep slope, then where it was
            floor, roof, rise_x, rise_y, body.is_buried = footing_at(pool, body.x, body.y, knee_m)
            moved_x, moved_y = body.x - from_x, body.y - from_y
            climb_m = moved_x * rise_x + moved_y * rise_y
            if attempt == 0 and floor > body.z + dz and climb_m > 0 and is_steep(rise_x, rise_y):
                slope = length(rise_x, rise_y)
                normal_x, normal_y = -rise_x / slope, -rise_y / slope
                body.x += normal_x * climb_m / slope
                body.y += normal_y * climb_m / slope
                _meet_wall(around, body, normal_x, normal_y, 0.0, LAND)
            elif attempt < 2 and floor > knee_m + length(moved_x, moved_y) * MAX_SLOPE:
                body.x, body.y, body.vx, body.vy = from_x, from_y, 0.0, 0.0
            else:
                break

        body.z += dz
        if body.z + body.height_m > roof:
            body.z, body.vz = roof - body.height_m, min(body.vz, 0.0)
        leaving_m_s = body.vz - (rise_x * body.vx + rise_y * body.vy)
        holds_on = not is_steep(rise_x, rise_y) and (
            is_on_feet(body) or leaving_m_s < _LIFT_OFF_M_S
        )
        if body.z <= floor:
            body.z = floor
            _land(around, body, rise_x, rise_y)
            body.is_grounded = 1
        elif body.is_grounded and holds_on and body.z - floor <= snap_m:
            body.z = floor
        else:
            body.is_grounded = 0
    state.near = 0

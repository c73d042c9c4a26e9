"""Where everything stands: three districts round a tavern, a fairground and a furnace."""

import math

from overworld.kits.minds import Place

SIZE_M = 240
MIDDLE = (120.0, 112.0)
DISTRICTS = {"Hilltop": 90, "Millside": 210, "Tanyard": 330}  # degrees round the middle
_OUT_M = 62
_HOMES, _HOME_RING_M = 10, 25


def _from(point: tuple[float, float], degrees: float, far_m: float) -> tuple[float, float]:
    angle = math.radians(degrees)
    return point[0] + far_m * math.cos(angle), point[1] + far_m * math.sin(angle)


GREENS = {name: _from(MIDDLE, degrees, _OUT_M) for name, degrees in DISTRICTS.items()}


def _district(name: str, outwards: float) -> list[Place]:
    def place(title: str, kind: str, degrees: float, far_m: float, radius_m: float) -> Place:
        return Place(title, kind, _from(GREENS[name], outwards + degrees, far_m), radius_m, name)

    homes = [
        place(f"{n + 1} {name}", "home", -130 + n * 260 / (_HOMES - 1), _HOME_RING_M, 3)
        for n in range(_HOMES)
    ]
    return [
        place(f"{name} green", "square", 0, 0, 10),
        place(f"{name} market", "market", 155, 21, 5),
        place(f"{name} workshop", "workshop", -157, 23, 6),
        place(f"{name} field", "field", 62, 46, 13),
        place(f"{name} wood", "woods", -58, 47, 14),
        place(f"{name} gate", "street", 180, 32, 2),
        place(f"{name} well", "street", 0, 16, 2),
        *homes,
    ]


_TAVERN = _from(MIDDLE, 150, 15)
PLACES = (
    Place("the tavern", "tavern", _TAVERN, 8, "the middle", {"switch": _from(_TAVERN, 45, 8)}),
    Place("the fairground", "fairground", _from(MIDDLE, 270, 22), 13, "the middle"),
    Place("the furnace", "furnace", _from(MIDDLE, 30, 14), 4, "the middle", stocks={"hazard": 1}),
    *(place for name, degrees in DISTRICTS.items() for place in _district(name, degrees)),
)

"""Cars, boats, helicopters, planes and submarines, for players and tasks to drive."""

from gameplay.vehicles.boarding import GetIn, GetOut
from gameplay.vehicles.executors import Executor, VehicleKind
from gameplay.vehicles.fleet import Fleet
from gameplay.vehicles.kit import Vehicles
from gameplay.vehicles.nodes import Alighted, Boarded, Rider, Vehicle
from gameplay.vehicles.tasks import Drive

__all__ = [
    "Alighted", "Boarded", "Drive", "Executor", "Fleet", "GetIn", "GetOut", "Rider", "Vehicle",
    "VehicleKind", "Vehicles",
]  # fmt: skip

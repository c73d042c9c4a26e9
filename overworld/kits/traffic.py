"""Ambient cars that keep the rules of the road, parked cars and traffic lights."""

from gameplay.traffic.kit import Traffic
from gameplay.traffic.lights import TrafficLight

__all__ = ["Traffic", "TrafficLight"]

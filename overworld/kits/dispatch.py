"""Sending units to incidents, for the police or any other service."""

from gameplay.dispatch.incidents import Incident, Responder, Unit
from gameplay.dispatch.kit import Dispatch
from gameplay.dispatch.roles import attend

__all__ = ["Dispatch", "Incident", "Responder", "Unit", "attend"]

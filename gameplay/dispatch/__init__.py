"""Sending units to incidents, for the police or any other service.

It imports `vehicles`, `combat`, `reactions`, `navigation` and what they import.
"""

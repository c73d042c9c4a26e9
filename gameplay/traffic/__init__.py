"""Ambient cars round the players, parked cars, and traffic lights for the viewer.

It imports `terrain`, `senses`, `sky` and `vehicles`, which has the rules of the road.
"""

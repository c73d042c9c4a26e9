"""Pedestrians, and the scenario points that keep people busy.

It imports `datafiles`, `terrain`, `senses`, `sky`, `population`, `navigation` and `reactions`.
"""

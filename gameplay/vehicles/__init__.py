"""Vehicles: their models, seats, ways of moving, and the executors that carry out an intent.

It imports `datafiles`, `terrain`, `senses`, `population`, `damage` and `physics`.
"""

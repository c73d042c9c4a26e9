"""Baked props: dummies while nobody is near, and entities while somebody is.

It imports the engine, `datafiles`, `terrain`, `senses`, `population` and `damage`.
"""

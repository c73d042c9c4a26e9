"""Tasks: behaviour that sleeps, replicates, and goes on when its entity changes hands.

All state is in the lanes of an entity's `Tasks` node; the Python objects are a cache of them.
This package uses a world only through its public API, so it runs on a server and on a client.
"""

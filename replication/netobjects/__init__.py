"""Entities as objects on the network: creation and removal, scope, priority, budget, snapshots
and the mirror that a client builds from them. It imports `synctree`, `authority` and `netcore`.
"""

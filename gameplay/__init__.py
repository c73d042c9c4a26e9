"""The shared simulation: the engine, and the kits that plug into it.

It opens no socket, reads no clock and keeps no global random state; those are passed in. It imports
`replication` and `netcore`.
"""

_IS_OVERWORLDS = True  # overworld.namesakes looks for this

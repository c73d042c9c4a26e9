"""The three replication layers: authority, the sync tree and net objects.

The same code runs in a server, a client and a simulation, so it opens no socket, reads no clock and
keeps no random state. It imports only `netcore`.
"""

_IS_OVERWORLDS = True  # overworld.namesakes looks for this

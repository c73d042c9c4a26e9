"""The Python client and bots. It imports `gameplay`, `replication` and `netcore`."""

_IS_OVERWORLDS = True  # overworld.namesakes looks for this

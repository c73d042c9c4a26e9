"""The Python client and bots. It imports `gameplay`, `replication` and `netcore`."""

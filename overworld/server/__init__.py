"""The dedicated server. `host` is all of it that needs no socket, so `Simulation` runs that too."""

"""One game on many processes. docs/cluster.md has the design.

`Shard` and all that it is made of do no I/O and read no clock: they are given a `Broker` and the
time. `serving` puts that on real sockets and NATS, and `simulated` in a `Simulation`. A server that
is no shard imports none of this.
"""

"""What a shard needs of NATS, on the real one and on its twin, and how it waits for an answer."""

"""Load tests: a server and bots in separate processes, what they measure, and the verdict."""

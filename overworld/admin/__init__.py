"""The operator's side of a server: its admin port, metrics, logs, crash reports and tunables file.

Nothing is imported here, so a server loads only the parts that it uses.
"""

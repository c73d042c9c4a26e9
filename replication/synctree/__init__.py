"""State, declared once as fields in nodes, and all that follows from the declaration: columns,
the wire layout, dirty tracking and delta coding. It imports `authority` and `netcore`.
"""

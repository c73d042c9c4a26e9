"""`overworld simulate`: seeded runs that inject faults, heal, and check what must hold."""

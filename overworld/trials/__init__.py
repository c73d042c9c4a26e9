"""`overworld simulate`: a seeded run that injects faults, heals, and checks what must always hold."""

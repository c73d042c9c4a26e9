"""How characters notice things and respond: scanners, arbitration, a decision and a factory.

It imports `datafiles`, `terrain`, `senses`, `sky`, `population` and `damage`.
"""

"""The calendar, the sun and the weather.

It imports the engine and `datafiles`.
"""

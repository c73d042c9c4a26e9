"""Residents whose lives come from rules: needs, memory, choices, relationships and customs.

`authoring` reads the files, and `state`, `memory` and `social` hold what each mind is. The stages
`perception`, `cognition`, `decision` and `execution` run in that order, and pass `messages`.

It imports the engine, `datafiles`, `terrain`, `senses`, `sky`, `population` and `damage`.
"""

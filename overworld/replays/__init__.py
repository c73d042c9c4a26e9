"""Recording a world to a file, and reading, cutting, exporting and serving that file.

A picture is a world at one tick, and a frame is the difference between two. Frames go in blocks.
Nothing here is imported until something is recorded or played. docs/replays.md has the format.
"""

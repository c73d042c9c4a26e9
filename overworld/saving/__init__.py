"""Keeping a server's worlds and profiles across restarts. Only a server that saves imports this.

`saver` decides when, `shelf` which worlds, `archive` in what form, and a `store` where.
"""

"""Who gets in: tokens, TLS, origins, caps, bans and the cheat guard.

`gate` is what a host holds. `tokens`, `tls` and `hook_runner` load only for a server that uses
them, and `policy` and `settings` load no numba.
"""

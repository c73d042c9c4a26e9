"""Compiling kernels with bounds checks, under cache names of their own."""

import numba

from replication import compiler

# The modules whose kernels index by what a peer or a file says
READERS = ("input_kernels", "decode_kernels", "column_kernels", "socket_kernels")


def check_bounds(*, everywhere):
    """Call this before any kernel is imported. Unless `everywhere`, a kernel that is no reader's
    comes from the ordinary cache if it is there, which saves a minute of compiling.
    """
    cache_on_disk = compiler.cache_on_disk
    numba.config.BOUNDSCHECK = 1

    def cache_apart(dispatcher):
        function = dispatcher.py_func
        ordinary = compiler._Cache(function)
        function.__qualname__ += "_checked"
        cache_on_disk(dispatcher)
        if not (everywhere or function.__module__.endswith(READERS)):
            checked = dispatcher._cache.load_overload
            dispatcher._cache.load_overload = lambda *key: ordinary._load(*key) or checked(*key)

    compiler.cache_on_disk = cache_apart

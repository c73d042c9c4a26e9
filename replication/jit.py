"""How kernels are compiled and cached."""

import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt

from replication import compiler

Array: TypeAlias = npt.NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(r"^from ((?:replication|netcore|gameplay)\.[\w.]+) import", re.MULTILINE)

# Kernels allocate nothing, so they can do without numba's reference counting, which would
# otherwise cost two atomic operations for each array in each inner call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

KERNELS: list[Any] = []


@functools.cache
def _source_digest(module: str) -> str:
    """A digest of a module and of all that it imports from Overworld."""
    path = _ROOT / f"{module.replace('.', '/')}.py"
    source = path.read_text(encoding="utf-8") if path.is_file() else module
    imported = "".join(map(_source_digest, _IMPORT.findall(source)))
    return hashlib.sha256((source + imported).encode()).hexdigest()[:12]


def plain(values: npt.ArrayLike, dtype: npt.DTypeLike = np.float64) -> Array:
    """Values as the one kind of array that a kernel is compiled for. It copies only if it must."""
    return np.require(values, dtype, ("C", "W", "E"))


def kernel(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk where a folder is writable."""
    # numba notices edits only in a kernel's own file. It names the cache after the function, so
    # a digest in the name covers the constants and inner functions that come from other files.
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    compiled = numba.njit(**_OPTIONS)(function)
    compiler.cache_on_disk(compiled)
    KERNELS.append(compiled)
    return cast(F, compiled)


def inner(function: F) -> F:
    """Compile a function that only kernels call."""
    return _for_kernels(function, forceinline=True)


def shared(function: F) -> F:
    """As `inner`, for a large function with many callers: it is not copied into each."""
    return _for_kernels(function, forceinline=False)


def _for_kernels(function: F, *, forceinline: bool) -> F:
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    compiler.ignore_constants(compiled)
    return cast(F, compiled)

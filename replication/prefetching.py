"""Asking for memory before it is needed.

A world's arrays leave the processor's caches between ticks, and most of a kernel's time would go
in waiting for one record after another.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from replication.jit import Array

_LINE_BYTES = 64
_READ, _KEEP_CLOSE, _DATA = 0, 3, 1  # the arguments of llvm.prefetch


def prefetch(array: Array, index: int, size_bytes: int) -> None:
    """Start to load this many bytes from `array[index]` on. The index may be out of range."""


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_line(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, *map(cgutils.int32_t, (_READ, _KEEP_CLOSE, _DATA))])

    return types.void(types.intp), emit


@overload(prefetch, jit_options={"_nrt": False, "forceinline": True})
def _compiled_prefetch(array, index, size_bytes):  # type: ignore[no-untyped-def]
    def compiled(array, index, size_bytes):  # type: ignore[no-untyped-def]
        first = types.intp(array.ctypes.data) + index * array.strides[0]
        for offset in range(0, size_bytes + _LINE_BYTES - 1, _LINE_BYTES):
            _prefetch_line(first + offset)

    return compiled

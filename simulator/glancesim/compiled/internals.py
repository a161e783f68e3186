"""Asking the processor for a record before it is needed. It changes no result.

A thousand vehicles outgrow the nearest caches, and their stride is too long for the hardware to foresee.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

_LINE_BYTES = 64


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def prefetch(_typing: Any, records: Any, index: Any, size_bytes: Any) -> Any:
    """Fetch the first `size_bytes` of `records[index]`. An index past the end is harmless."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        data = context.make_array(records)(context, builder, arguments[0]).data
        first = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for offset in range(0, size_bytes.literal_value, _LINE_BYTES):
            address = builder.gep(first, [cgutils.intp_t(offset)])
            builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep close, data
        return context.get_dummy_value()

    return types.none(records, types.intp, size_bytes), generate

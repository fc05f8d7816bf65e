"""How hot loops are compiled."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def _compile(function: Function, **options: object) -> Function:
    njit = functools.partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return cast(Function, njit(cache=True)(function))
    except RuntimeError:
        _warn_of_no_cache()
        return cast(Function, njit(cache=False)(function))


@functools.cache
def _warn_of_no_cache() -> None:
    advice = "Set NUMBA_CACHE_DIR to a folder that this user can write."
    print(f"gont: No cache folder is writable, so each start is slow. {advice}", file=sys.stderr)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk: beside the source, else in the user's cache.

    It may make no array, and so counts no references, which would cost more than a small call.
    """
    return _compile(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    return _compile(function, _nrt=True)


def summing_kernel(function: Function) -> Function:
    """A `kernel` that may add floats in any order, and so several at once."""
    return _compile(function, _nrt=False, fastmath={"reassoc", "contract"})


def _type_prefetch(_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, index), generate


prefetch: Callable[[Any, Any], None] = intrinsic(_type_prefetch)
"""In a kernel: start loading an array's element, by flat index, that will be needed soon."""


def _start_without_blas() -> None:
    """numba imports `scipy.linalg` just to see if it could, which is a tenth of a short command."""
    probed = "scipy.linalg.cython_blas"
    if probed not in sys.modules:
        sys.modules[probed] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[probed]


_start_without_blas()

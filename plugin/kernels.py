"""Compiles hot loops, once for each installation."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., object])


class _MachineCodeCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first readies the whole compiler, and SciPy with it, which takes half a second of every start.

    Compiled loops over numbers and arrays need only the runtime. A kernel that hashes text would need more.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):  # unreadable, so compile it again
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk where a folder allows that."""
    compiled: Any = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # numba found no writable folder
        compiled._cache = _MachineCodeCache(function)
    return cast(Function, compiled)

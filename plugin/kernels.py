"""Compiles hot loops, once for each installation."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.extending import overload

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _explain_the_wait(remark: str) -> None:
    """Not one of the run's notes, since it has no bearing on the result."""
    logging.getLogger("elute").warning(f"compiling for this machine, which can take half a minute; {remark}")


class _MachineCodeCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache first readies the whole compiler, and SciPy with it, which takes half a second of every start.

    Compiled loops over numbers and arrays need only the runtime. A kernel that hashes text would need more.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):  # unreadable, so compile it again
            if loaded := self._load_overload(sig, target_context):
                return loaded
        _explain_the_wait("later runs of this command start at once")
        return None


class _NoCache(NullCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _explain_the_wait("to do that only once, set NUMBA_CACHE_DIR to a folder that you can write")


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk where a folder allows that."""
    compiled: Any = numba.njit(function, nogil=True, **_OPTIONS)
    try:
        compiled._cache = _MachineCodeCache(function)
    except RuntimeError:  # numba found no writable folder
        compiled._cache = _NoCache()

    @wraps(function)
    def from_python(*arguments: object) -> object:
        return compiled(*arguments)

    # Other kernels call it as an overload, which needs no bridge to Python and no version for each constant argument.
    overload(from_python, jit_options=_OPTIONS, strict=False)(lambda *arguments: function)
    return cast(Function, from_python)

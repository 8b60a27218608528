"""Compiles hot loops, once for each installation."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk where a folder allows that."""
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, error_model="numpy"))
    except RuntimeError:  # numba found no writable folder
        return cast(Function, numba.njit(function, nogil=True, error_model="numpy"))

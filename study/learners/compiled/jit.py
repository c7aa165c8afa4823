"""The decorators that compile our numerical code with Numba.

A *kernel* is called from Python, and a *helper* only from other compiled code. Where the overrides
in `numba_internals` do not fit the installed Numba, both use its public decorator alone. The
results are the same, but each process then compiles anew: Numba's own cache watches only a kernel's
file, and after an upgrade could load the old code of its helpers.
"""

from collections.abc import Callable
from typing import Any

import numba

try:
    from study.learners.compiled import numba_internals

    USES_INTERNALS = numba_internals.fit_this_numba()
except ImportError:  # Numba has moved or dropped a private class
    USES_INTERNALS = False

_OPTIONS = {"nogil": True, "error_model": "numpy"}  # without fastmath, so that ties stay exact


def kernel(function: Callable[..., Any], allocates: bool = False, **options: Any) -> Any:
    """Compile a function that Python calls. It may make arrays only if `allocates` is set."""
    if USES_INTERNALS:
        return numba_internals.compile_kernel(function, allocates, **_OPTIONS, **options)
    return numba.njit(**_OPTIONS, **options)(function)


def allocating_kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and that makes arrays of its own."""
    return kernel(function, allocates=True)


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that only compiled code calls."""
    if USES_INTERNALS:
        return numba_internals.compile_helper(function, **_OPTIONS, **options)
    return numba.njit(**_OPTIONS, **options)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper whose code is copied into each of its callers."""
    return helper(function, forceinline=True)

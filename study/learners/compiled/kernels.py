"""Describes the compiled code that a search needs, without importing Numba."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LEARNERS_FOLDER = Path(__file__).parent.parent
USERS_CACHE = Path(os.path.expanduser("~/.cache/numba"))  # noqa: PTH111 (it never raises)


class Kernel(NamedTuple):
    """A piece of compiled code, which a run compiles first and counts in its time estimate."""

    module: str  # such as "forest/trees"
    seconds: float  # to compile it
    call: Callable[..., object]  # with `arguments`, runs it on a tiny table
    arguments: tuple[object, ...] = ()

    @property
    def seems_cached(self) -> bool:
        """Whether it was compiled before, by the names of Numba's files. Importing is slow."""
        source = LEARNERS_FOLDER / self.module
        places = [source.parent / "__pycache__", *USERS_CACHE.glob("*")]
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            places = list(Path(chosen).glob("*"))
        return any(any(place.glob(f"{source.name}.*.nbi")) for place in places)

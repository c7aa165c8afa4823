"""Tuning Python's garbage collector, in the processes that are study's own."""

import atexit
import gc

NEW_OBJECTS = 200_000  # between collections, in place of 700


def collect_seldom() -> None:
    """Make garbage collection rare, to save time.

    Importing and compiling make many lasting objects, which it would scan again and again.
    """
    gc.set_threshold(NEW_OBJECTS)
    atexit.register(gc.freeze)

"""One progress bar in a notebook's cell, redrawn in place. It needs no widget extension."""

import sys
import time
from collections.abc import Callable
from html import escape
from typing import Any

REDRAW_EVERY_SECONDS = 0.5  # Jupyter drops output that comes too fast


def in_notebook() -> bool:
    """IPython is never imported for this: a notebook has done so already."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def notebook_bar(total: int) -> Callable[[int, str], None]:
    """Shows the bar, and gives the function that moves it."""

    def content(done: int, text: str) -> dict[str, Any]:
        bar = f'<progress value="{done}" max="{total}"></progress> {escape(text)}'
        return {"text/html": bar, "text/plain": text}

    display = sys.modules["IPython"].display.display
    handle = display(content(0, "starting"), raw=True, display_id=True)
    last = time.monotonic()

    def redraw(done: int, text: str) -> None:
        nonlocal last
        if done == total or time.monotonic() - last >= REDRAW_EVERY_SECONDS:
            last = time.monotonic()
            handle.update(content(done, text), raw=True)

    return redraw

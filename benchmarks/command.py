"""The wall time of a command, and the peak memory of its largest process.

    python benchmarks/command.py all --quick
    python benchmarks/command.py run --repeats 2 --jobs 1

It runs `python -m study ...` in an empty folder. With --cold first, the sweeps are compiled anew.
"""

import os
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil


def main(arguments):
    with TemporaryDirectory() as folder:
        environment = dict(os.environ)
        if arguments[0] == "--cold":
            arguments, environment["NUMBA_CACHE_DIR"] = arguments[1:], folder
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-m", "study", *arguments], cwd=folder, env=environment
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max([peak, *(child.memory_info().rss for child in process.children())])
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25)
    print(f"{time.perf_counter() - start:.1f} s, largest worker {peak / 1e6:.0f} MB")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

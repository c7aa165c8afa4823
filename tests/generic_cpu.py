"""`pytest -p generic_cpu -m kernels` compiles for a processor without AVX2 or AVX-512.

Otherwise only the host's own branch of the compiled code would ever run. This is a plugin because
tox cannot set a variable for one command, and Numba reads it on being imported. Numba's cache is
keyed by the processor, so neither pass can load the other's code.
"""

import os

import pytest

os.environ["NUMBA_CPU_NAME"] = "generic"
os.environ.pop("NUMBA_CPU_FEATURES", None)


def pytest_configure():
    from study.learners.compiled.lanes import INSTRUCTIONS

    if INSTRUCTIONS != "other":
        raise pytest.UsageError(f"Numba still compiles for {INSTRUCTIONS}.")

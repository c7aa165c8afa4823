"""Compiled code still works, and gives the same, when Numba's private parts change."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary

from study.learners.compiled import numba_internals

pytestmark = pytest.mark.kernels

# Of the large kernels, the SVM's is the quickest to compile. It has helpers and vector code too.
SWEEP = """
import numpy as np
from study.learners.svm.sweep import sweep_svm

X = np.random.default_rng(0).normal(size=(80, 3))
y = (X[:, 0] * X[:, 1] > 0).astype(int)
decisions = sweep_svm(X[:60], y[:60], X[60:], [1.0, 512.0], [0.25, 1.0], max_steps=10**6)[1]
"""


def test_the_overrides_fit_the_installed_numba_and_notice_a_change(monkeypatch):
    assert numba_internals.fit_this_numba()
    monkeypatch.setattr(JITCodeLibrary, "_optimize_final_module", lambda self, level: None)
    assert not numba_internals.fit_this_numba()
    monkeypatch.undo()
    monkeypatch.delattr(numba_internals.IndexDataCacheFile, "flush")
    assert not numba_internals.fit_this_numba()


@pytest.mark.slow
def test_the_public_decorator_gives_the_same_bits(tmp_path):
    script = f"""
import numba.core.caching
del numba.core.caching.IndexDataCacheFile  # as if a release had renamed it
{SWEEP}
from study.learners.compiled.jit import USES_INTERNALS
assert not USES_INTERNALS
np.save({str(tmp_path / "decisions.npy")!r}, decisions)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    usual = {}
    exec(SWEEP, usual)
    np.testing.assert_array_equal(np.load(tmp_path / "decisions.npy"), usual["decisions"])
    assert np.ptp(usual["decisions"]) > 1 and not list(tmp_path.rglob("*.nbi"))

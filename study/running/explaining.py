"""Explains any number of rows, a few at a time and on several cores, and shows its progress."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from loky import cpu_count

from study.core.dataset import Array
from study.core.wording import duration
from study.running.progress import progress_display
from study.shapley.values import Explainer, ShapleyValues

CELLS_AT_ONCE, FEWEST_ROWS, MOST_ROWS = 30_000, 10, 1_000
SAMPLED_ROWS_AT_ONCE = 20


def explain_rows(explainer: Explainer, X: Array, jobs: int | None, verbose: bool) -> ShapleyValues:
    """The Shapley values of all the coded rows. They do not depend on the number of `jobs`."""
    step = int(np.clip(CELLS_AT_ONCE // X.shape[1], FEWEST_ROWS, MOST_ROWS))
    if not explainer.is_exact:
        step, jobs = SAMPLED_ROWS_AT_ONCE, 1  # a user's estimator may not be safe in threads
    parts = [slice(start, min(start + step, len(X))) for start in range(0, len(X), step)]
    outputs = explainer.outputs(X[:1]).shape[1]
    values, output = np.empty((*X.shape, outputs)), np.empty((len(X), outputs))
    errors = None if explainer.is_exact else np.empty_like(values)
    threads, start = ThreadPoolExecutor(jobs or cpu_count()), time.monotonic()
    try:
        with progress_display(len(X), verbose) as show:
            answers = threads.map(lambda part: explainer.explain(X[part]), parts)
            for part, found in zip(parts, answers, strict=True):
                values[part], output[part] = found.values, found.output
                if errors is not None:
                    errors[part] = found.errors
                done, text = part.stop, f"{part.stop:,}/{len(X):,} rows explained"
                left = (time.monotonic() - start) * (len(X) - done) / done
                show(done, text + f", about {duration(left)} left" * (done < len(X)))
    finally:
        threads.shutdown(cancel_futures=True)
    return ShapleyValues(values, found.base, output, errors, found.scale)

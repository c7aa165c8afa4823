"""Both tests on the committed reference run: the forest's test error minus the SVM's."""

from pathlib import Path

import numpy as np
from calibration_trials import Pair

from study.analysis.evidence import Evidence
from study.analysis.held_out import HeldOut
from study.metrics.registry import METRICS
from study.running.stored_runs import load_run

ROOT = Path(__file__).parent.parent
EXPERIMENT = "generalisation"


def reference_pairs() -> dict[str, Pair]:
    evidence, pairs = Evidence(load_run(ROOT, "reference")), {}
    for name in evidence.datasets(EXPERIMENT):
        resampling = evidence.resampling(name)
        forest, svm = (
            [
                HeldOut(np.array(record.rows), np.array(record.predictions))
                for record in evidence.sample(evidence.arm(EXPERIMENT, key), name).records.values()
            ]
            for key in ("rf", "svm")
        )
        train, test = resampling.split(0, 0)
        pairs[name] = Pair(forest, svm, METRICS["error"], resampling, len(test) / len(train))
    return pairs


def measure_reference() -> dict[str, dict[str, float]]:
    """For each dataset. Differences, standard errors and half-widths are in points."""
    found = {}
    for name, pair in reference_pairs().items():
        found[name] = {"difference": 100 * pair.by_clusters().mean}
        for label, estimate in (
            ("corrected t", pair.by_corrected_t()),
            ("units", pair.by_clusters()),
        ):
            found[name] |= {
                f"{label}: SE": 100 * estimate.standard_error,
                f"{label}: half-width": 100 * (estimate.high - estimate.mean),
                f"{label}: p": estimate.p,
            }
    return found

"""The two readable files beside a store: scores.csv and manifest.json."""

import json

import pandas as pd

from study.core.csv_text import frame_as_csv
from study.core.trial import Record
from study.running.store import FORMAT
from study.studies.run import Run

READABLE_FILES = ("scores.csv", "manifest.json")
LAST_COLUMNS = ("variant", "fold")  # so that the other fixed columns keep their places


def scores_frame(run: Run) -> pd.DataFrame:
    """One row a planned trial. Further measures follow the fixed columns."""
    rows, measures = [], []
    for cell, trial in run.plan.items():
        record = run.record(cell) or Record(trial.key, float("nan"))
        rows.append(
            {name: value for name, value in vars(cell).items() if name not in LAST_COLUMNS}
            | {
                "metric": trial.metric,
                "cv_score": record.cv_score,
                "test_score": record.test_score,
                "params": json.dumps(record.params, default=repr),
                "seconds": record.seconds,
                "engine": record.engine or trial.protocol.engine,
                "status": run.status(cell),
                "key": trial.key,
                "reason": record.error or "",
            }
            | {name: getattr(cell, name) for name in LAST_COLUMNS}
        )
        measures.append(record.measures)
    frame = pd.DataFrame(rows).astype({"cv_score": float, "test_score": float})
    return frame.join(pd.DataFrame(measures).sort_index(axis=1))


def run_files(run: Run) -> dict[str, str]:
    manifest = {
        "format": FORMAT,
        "name": run.name,
        "quick": run.quick,
        "trials": run.trial_counts(),
        "study": run.study.model_dump(mode="json"),
        "learners": {name: info.settings for name, info in run.learners.items()},
        "fingerprints": {name: dataset.fingerprint for name, dataset in run.datasets.items()},
        "invocations": run.invocations,
    }
    return {
        "scores.csv": frame_as_csv(scores_frame(run)),
        "manifest.json": json.dumps(manifest, indent=1) + "\n",
    }

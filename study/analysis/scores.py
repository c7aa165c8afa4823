"""A run's records as one tidy table."""

import json

import pandas as pd

from study.running.run import Run
from study.trial import Record


def scores_frame(run: Run) -> pd.DataFrame:
    """One row a planned trial. Further measures follow the fixed columns."""
    rows, measures = [], []
    for slot, trial in run.plan.items():
        record = run.record(slot) or Record(trial.key, float("nan"))
        rows.append(
            vars(slot)
            | {
                "metric": trial.metric,
                "cv_score": record.cv_score,
                "test_score": record.test_score,
                "params": json.dumps(record.params, default=repr),
                "seconds": record.seconds,
                "engine": record.engine or trial.engine,
                "status": run.status(slot),
                "key": trial.key,
                "reason": record.error or "",
            }
        )
        measures.append(record.measures)
    frame = pd.DataFrame(rows).astype({"cv_score": float, "test_score": float})
    return frame.join(pd.DataFrame(measures).sort_index(axis=1))

"""Every held-out prediction of a run, with its row in the user's file."""

from pathlib import Path

import numpy as np
import pandas as pd

from study.core.csv_text import frame_as_csv
from study.core.dataset import Dataset
from study.core.files import OUTPUTS, update_files
from study.core.trial import Record
from study.studies.run import Run

CONDITION = ("preprocessing", "level", "remedy", "variant")
PLACE = ("experiment", "dataset", "learner", *CONDITION, "repeat", "fold")


def predictions_frame(run: Run) -> pd.DataFrame:
    """A frame with one row for each held-out prediction of each finished trial."""
    frames = []
    for cell in run.plan:
        record = run.record(cell)
        if record and record.status == "ok" and record.rows:
            place = {name: getattr(cell, name) for name in PLACE}
            frame = pd.DataFrame(place | _columns(record, run.datasets[cell.dataset]))
            frames.append(frame.sort_values("row"))
    if not frames:
        return pd.DataFrame(columns=[*PLACE, "row", "truth", "prediction"])
    # Beside a dataset with weights, each row of one without them has a weight of 1.
    return pd.concat(frames, ignore_index=True).fillna({"weight": 1.0})


def _columns(record: Record, dataset: Dataset) -> dict[str, np.ndarray]:
    truth, predicted = np.array(record.truth), np.array(record.predictions)
    if dataset.classes:
        labels = pd.Series(dataset.labels or dataset.classes).to_numpy()
        truth, predicted = labels[truth.astype(int)], labels[predicted.astype(int)]
    columns = {"row": dataset.source_rows[record.rows], "truth": truth, "prediction": predicted}
    if dataset.weights is not None:
        columns["weight"] = dataset.weights[record.rows]
    if record.scores:
        columns["score"] = np.array(record.scores)
    if record.probabilities:
        names = [f"p_{name}" for name in dataset.classes]
        columns |= dict(zip(names, np.array(record.probabilities).T, strict=True))
    return columns


def export_predictions(run: Run, out: Path) -> Path:
    """Write predictions.csv to the run's report folder, and give its path."""
    folder = out / "reports" / run.name
    update_files(folder, {"predictions.csv": frame_as_csv(predictions_frame(run))}, OUTPUTS)
    return folder / "predictions.csv"

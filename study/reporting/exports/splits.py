"""A run's data and splits as CSV files, for rerunning the same trials in another tool."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from study.core.csv_text import frame_as_csv
from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.files import file_stem, replace_files
from study.evaluation.resampling import Resampling, resampling_of
from study.evaluation.treatments import Split, make_split
from study.studies.run import Run


def export_splits(run: Run, out: Path) -> Path:
    """Write each dataset, each split and an index of the trials as CSV, and give their folder."""
    stems = {name: f"{place:02}-{file_stem(name)}" for place, name in enumerate(run.datasets, 1)}
    files = {
        f"data/{stems[name]}.csv": _dataset_csv(dataset) for name, dataset in run.datasets.items()
    }
    splits: dict[tuple[object, ...], tuple[str, str]] = {}
    index = []
    for cell, trial in run.plan.items():
        variant = "" if trial.withheld else cell.variant  # fewer columns, in the same splits
        place = cell.dataset, cell.experiment, cell.level, variant, cell.repeat, cell.fold
        if place not in splits:
            dataset = run.datasets[cell.dataset]
            split = make_split(dataset, trial)
            condition = f"{file_stem(cell.experiment)}-{cell.level:g}"
            if variant:
                condition += f"-variant{list(run.study.variant).index(variant) + 1}"
            resampling = resampling_of(trial.protocol, dataset)
            number = f"{cell.repeat}-{cell.fold}" if resampling.folds > 1 else cell.repeat
            name = f"{stems[cell.dataset]}/{condition}-{number}.csv"
            files[name], splits[place] = _split_csv(resampling, split), (name, split.digest)
        record = run.record(cell)
        if record and record.status == "ok" and record.split != splits[place][1]:
            raise StudyError(
                f"This release no longer draws the splits of the run {run.name!r}. "
                "Export it with the versions in its manifest.json."
            )
        about = {"params": json.dumps(record.params if record else {}), "key": trial.key}
        paths = {"data_file": f"data/{stems[cell.dataset]}.csv", "split_file": splits[place][0]}
        index.append(vars(cell) | paths | about)
    folder = out / "reports" / run.name / "splits"
    replace_files(folder, files | {"trials.csv": frame_as_csv(pd.DataFrame(index))})
    return folder


def _labels(dataset: Dataset, y: np.ndarray) -> np.ndarray:
    return np.array(dataset.classes, object)[y] if dataset.classes else y


def _dataset_csv(dataset: Dataset) -> str:
    columns = [np.arange(1, len(dataset.y) + 1), dataset.source_rows]
    for column, values in zip(dataset.columns, dataset.X.T, strict=True):
        levels = np.array([*(column.levels or ()), None], object)
        columns.append(
            values if column.levels is None else levels[np.nan_to_num(values, nan=-1).astype(int)]
        )
    names = ["row", "source_row", *(column.name for column in dataset.columns), dataset.target]
    frame = pd.DataFrame(dict(enumerate([*columns, _labels(dataset, dataset.y)])))
    return frame_as_csv(frame.set_axis(names, axis=1))


def _split_csv(resampling: Resampling, split: Split) -> str:
    """One split as CSV text: each row's part and label, and each training row's tuning fold."""
    dataset = resampling.dataset
    blanked = np.isnan(split.X) & ~np.isnan(dataset.X[split.train])
    training = {
        "row": split.train + 1,
        "part": "train",
        "label": _labels(dataset, split.y),
        "fold": np.where(split.folds >= 0, (split.folds + 1).astype(object), ""),
    }
    if resampling.tunes_in_blocks:
        training["trains"] = [
            " ".join(str(fold + 1) for fold, rows in split.fold_training.items() if rows[i])
            for i in range(len(split.train))
        ]
    if blanked.any():
        training["blanked"] = [" ".join(map(str, np.flatnonzero(row) + 1)) for row in blanked]
    test = {"row": split.test + 1, "part": "test", "label": _labels(dataset, dataset.y[split.test])}
    return frame_as_csv(pd.concat([pd.DataFrame(training), pd.DataFrame(test)]))

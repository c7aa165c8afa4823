"""A model's training subjects, which are kept beside its file and never in it.

Even a digest gives away an ID such as P0042, since all such IDs can be tried. So the model holds
only the names of the ID columns, and one digest of the whole file of subjects.
"""

from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from study.core.dataset import Dataset
from study.core.files import write_outputs
from study.data.new_rows.training_subjects import Subjects, subjects_of
from study.models.trained_model import TrainedModel

# It is no attribute, so that no way of saving a model takes it along. Its key is the model's
# preprocessor, which a copy with another threshold shares.
_FILE_OF: WeakKeyDictionary[Any, bytes] = WeakKeyDictionary()


def subjects_path(model_path: Path) -> Path:
    """Give the path of the file of subjects that belongs beside a model's file."""
    return model_path.with_suffix(".subjects.npz")


def remember_subjects(model: TrainedModel, dataset: Dataset, fuller: Dataset | None) -> None:
    """Puts what a model may hold in place of the IDs that its dataset's reading has.

    `dataset` has the model's columns. If those are not all, `fuller` has some more.
    """
    if "subjects" not in dataset.reading:  # a packaged table, or a run stored without them
        return
    found, file = subjects_of(dataset), BytesIO()
    arrays: dict[str, Any] = {}
    for place, own in enumerate(found):
        arrays |= {f"digests {place}": own.digests, f"rows {place}": own.typical_rows}
    for place, own in enumerate(subjects_of(fuller) if fuller else ()):
        arrays[f"fuller rows {place}"] = own.typical_rows
    np.savez_compressed(file, **arrays)
    model.reading["subjects"] = {
        "columns": {own.column: own.part for own in found},
        "groups": [role.name for role in dataset.roles if role.role == "group"],
        "file": sha256(file.getvalue()).hexdigest(),
    }
    if found:
        _FILE_OF[model.preprocessor] = file.getvalue()


def save_subjects(model: TrainedModel, model_path: Path) -> Path | None:
    """Write the model's subjects beside its file, and give the path, or None if it has none."""
    if model.preprocessor not in _FILE_OF:
        return None
    path = subjects_path(model_path)
    write_outputs(path.parent, {path.name: _FILE_OF[model.preprocessor]})
    return path


def load_subjects(model: TrainedModel, model_path: Path) -> None:
    """Read the file of subjects beside a model, if it is the one that was saved with it."""
    path = subjects_path(model_path.expanduser())
    if "subjects" in model.reading and path.is_file():
        content = path.read_bytes()
        if sha256(content).hexdigest() == model.reading["subjects"]["file"]:
            _FILE_OF[model.preprocessor] = content


def training_subjects(model: TrainedModel) -> list[Subjects]:
    """List the subjects that the model was trained on. Without their file, there are none."""
    if model.preprocessor not in _FILE_OF:
        return []
    width = len(model.reading["fuller"]["columns"]) if "fuller" in model.reading else 0
    with np.load(BytesIO(_FILE_OF[model.preprocessor]), allow_pickle=False) as arrays:
        return [
            Subjects(
                column,
                part,
                arrays[f"digests {place}"],
                arrays[f"rows {place}"],
                (width, arrays[f"fuller rows {place}"]) if width else None,
            )
            for place, (column, part) in enumerate(model.reading["subjects"]["columns"].items())
        ]

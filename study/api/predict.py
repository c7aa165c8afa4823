"""From a model to predictions."""

from pathlib import Path
from typing import Any

import pandas as pd

from study.api.with_options import with_options
from study.core.console_text import printer
from study.core.csv_text import frame_as_csv
from study.core.errors import StudyError
from study.core.files import write_files
from study.core.option_names import option
from study.models.model_files import read_model
from study.models.trained_model import TrainedModel
from study.options.models import PredictOptions


@with_options()
def predict(model: TrainedModel | str | Path, data: Any, options: PredictOptions) -> pd.DataFrame:
    """Predict new rows, in their order: their IDs, `prediction`, and a `p_CLASS` for each class.

    Parameters
    ----------
    model
        What `fit` gave, or the file that it saved.
    data
        A DataFrame or a file's path, with the training table's columns in any order.

    Examples
    --------
    >>> study.predict("model.skops", "new.csv")
    """
    output = options.output
    inputs = [Path(given).resolve() for given in (model, data) if isinstance(given, str | Path)]
    if output is not None and output.resolve() in inputs:
        raise StudyError(
            f"The predictions would overwrite {output}. Choose another {option('output')}."
        )
    model = model if isinstance(model, TrainedModel) else read_model(Path(model), options.trust)
    table, notes = model.predictions(data, options.rows)
    for note in notes:
        printer(options.verbose)(note)
    if output is not None:
        write_files(output.parent, {output.name: frame_as_csv(table)})
    return table

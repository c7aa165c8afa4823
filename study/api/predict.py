"""`study.predict`: applies a fitted model to new rows."""

from pathlib import Path

import pandas as pd

from study.api.with_options import with_options
from study.core.console_text import printer
from study.core.files import require_replaceable, write_outputs
from study.models.model_files import read_model
from study.models.trained_model import TrainedModel
from study.options.argument_types import Table
from study.options.models import PredictOptions
from study.reporting.exports.table_formats import format_named_by


@with_options()
def predict(model: TrainedModel | str | Path, data: Table, options: PredictOptions) -> pd.DataFrame:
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
    output = options.output and options.output.expanduser()
    if output is not None:
        inputs = [Path(p).expanduser() for p in (model, data) if isinstance(p, str | Path)]
        require_replaceable([output], options.overwrite, inputs)
        as_file = format_named_by(output)
    model = model if isinstance(model, TrainedModel) else read_model(Path(model), options.trust)
    table, notes = model.with_threshold(options.threshold).predictions(data, options.rows)
    if output is not None:
        write_outputs(output.parent, {output.name: as_file(table)})
    for note in notes:
        printer(options.verbose)(note)
    return table

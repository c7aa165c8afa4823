"""For a model that uses few columns, reads the further ones that help to recognise its rows.

Many people share their values in a few columns, so a match in those alone proves little.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.frame_columns import frame_of
from study.data.formats.cells import Cells, as_written
from study.data.new_rows.coding import RowEncoder
from study.data.new_rows.names import match_columns
from study.data.schema.saved_schema import other_columns
from study.data.schema.texts import comparable_codes
from study.options.reading import RowOptions


@dataclass(frozen=True, eq=False)
class ComparedRows:
    """A new table's rows in the columns by which they are compared with the training rows."""

    reading: dict[str, Any]  # with these columns, and the training rows' digests in them
    X: Array
    names: dict[str, str]  # the table's name for each column

    @property
    def frame(self) -> pd.DataFrame:
        """The rows under the table's names, with the codes of categories as objects."""
        names, columns = self.names, self.reading["columns"]
        found = {names[c["name"]]: values for c, values in zip(columns, self.X.T, strict=True)}
        for name in (names[c["name"]] for c in columns if c["kind"] in ("category", "text")):
            places, levels = pd.factorize(found[name], use_na_sentinel=False)
            found[name] = levels.astype(object)[places]  # one object a level, and not one a cell
        return frame_of(found, pd.RangeIndex(len(self.X)))

    def with_comparable_texts(self, cells: Cells) -> "ComparedRows":
        """The rows with their texts coded as in the digests of the training rows."""
        if all(column["kind"] != "text" for column in self.reading["columns"]):
            return self
        X = self.X.copy()
        for place, column in enumerate(self.reading["columns"]):
            if column["kind"] == "text":
                codes = comparable_codes(map(as_written, cells.column(self.names[column["name"]])))
                X[:, place] = np.where(np.isnan(X[:, place]), np.nan, codes)
        return replace(self, X=X)


def fullest_rows(own: ComparedRows, cells: Cells, options: RowOptions) -> ComparedRows:
    """The rows in the model's fuller set of columns if the table has that, or else `own`."""
    if "fuller" not in own.reading:
        return own
    reading = own.reading | own.reading["fuller"]
    wanted = [column["name"] for column in reading["columns"]]
    names = match_columns(wanted, cells.names, other_columns(reading))
    if len(names) < len(wanted):
        return own
    try:
        X = RowEncoder(reading, options).code(cells, names)
    except StudyError:  # a slip in a column that the model does not use must stop nothing
        return own
    are_blank = np.isnan(X[:, [name not in own.names for name in wanted]]).all()
    return own if are_blank else ComparedRows(reading, X, names)

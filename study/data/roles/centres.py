"""Finds a table's centres."""

import pandas as pd

from study.data.roles.found_role import FoundRole
from study.data.schema.attributes import Attributes
from study.data.schema.column_types import ColumnReader


def find_centres(reader: ColumnReader, target: pd.Series, attributes: Attributes) -> FoundRole:
    return FoundRole()

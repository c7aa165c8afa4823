"""What the search for one role gives, and how the words of a column's name are read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd

from study.core.checks import Check
from study.core.dataset import Dataset
from study.data.limits import LIMITS

# Takes a column of the table, and gives its values for the dataset's rows, in their order.
Align = Callable[[pd.Series], pd.Series]


@dataclass(frozen=True)
class FoundRole:
    """The checks on a role, and the step that adds it to the dataset once that has been made."""

    checks: list[Check] = field(default_factory=list)
    attach: Callable[[Dataset, Align], Dataset] = lambda dataset, _: dataset


@lru_cache(maxsize=LIMITS["columns"])  # each role asks about every column
def words_of(name: str) -> str:
    """Write a column's name in lower case with spaces: `followUp_Days2` as `follow up days 2`."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)).lower()

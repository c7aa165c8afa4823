"""Columns that would make a result look better than it is."""

import re

import numpy as np
import pandas as pd

from study.data.dataset import Array

ID_NAME = re.compile(
    r"(?i:unnamed: ?\d+|index|level_0|idx|row ?(n(o|um(ber)?)?|names?)?|#|no\.?|nr\.?|序号|编号"
    r"|(.*[\W_])?(id|uuid|key)|id[\W_].*|(row|sample|patient|case|record|user|subject)id)"
    r"|.*[a-z](Id|ID)"
)
TIME_NAME = re.compile(r"(?i)(.*[\W_])?(timestamp|ts|epoch|datetime|unixtime)([\W_].*)?")
FEW_ROWS = 12  # below this, real measurements fall in order by chance
FEW_LEVELS = 20


def suspicion(values: pd.Series, target: pd.Series, unnamed: bool) -> str | None:
    """What the column seems to be, if not an attribute. Both series are in the file's order."""
    name, present = str(values.name), values.dropna()
    distinct, numeric = present.nunique(), values.dtype != object
    if _copies(values, target):
        return "a copy of the target"
    whole = numeric and bool((present % 1 == 0).all())
    many = distinct > min(FEW_LEVELS, len(present) / 2)
    if (unnamed or ID_NAME.fullmatch(name)) and many and (whole or not numeric):
        return "a row index or ID" + ("" if distinct == len(present) else " (see also --group)")
    if not numeric:
        return "free text or an ID" if distinct > max(FEW_LEVELS, len(present) / 2) else None
    if len(present) < FEW_ROWS:
        return None
    steps = np.diff(present.to_numpy())
    ordered = max(np.mean(steps > 0), np.mean(steps < 0)) > 0.97
    if present.min() > 1e8 and (ordered or TIME_NAME.fullmatch(name)):
        return "a timestamp or serial number"
    if whole and _counts_rows(present, target[values.notna()], steps, ordered):
        return "a row index or ID"
    return None


def _counts_rows(present: pd.Series, target: pd.Series, steps: Array, ordered: bool) -> bool:
    if (
        np.mean(steps == 1) > 0.85 and present.nunique() > FEW_LEVELS
    ):  # it may restart in each class
        return True
    if not present.is_unique:
        return False
    dense = np.ptp(present.to_numpy()) < 1.5 * len(present)
    labels = target.to_numpy()[np.argsort(present.to_numpy())]
    in_class_blocks = (
        target.dtype == object and (labels[1:] != labels[:-1]).sum() < target.nunique()
    )
    return bool(ordered or dense or in_class_blocks)


def _copies(values: pd.Series, target: pd.Series) -> bool:
    """Under any renaming of the classes, or in regression any change of units."""
    known = values.notna().to_numpy()
    values, target = values[known], target[known]
    if known.mean() < 0.5 or values.nunique() < 2:
        return False
    if target.dtype != object:
        return values.dtype != object and abs(np.corrcoef(values, target)[0, 1]) > 0.99999
    pairs = (
        len(set(zip(values, target, strict=True))) if values.nunique() == target.nunique() else 0
    )
    return pairs == values.nunique()


def gives_away(values: pd.Series, target: pd.Series) -> bool:
    """Whether a column of few levels alone settles nearly every label. That can be genuine."""
    if target.dtype != object or not 2 <= values.nunique() <= len(values) / 10:
        return False
    counts = pd.crosstab(pd.factorize(values)[0], target.to_numpy()).to_numpy()
    return len(target) - counts.max(axis=1).sum() < 0.05 * (len(target) - counts.sum(axis=0).max())

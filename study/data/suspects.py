"""Columns that would make a result look better than it is."""

import re

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from study.model.dataset import Array

ID_NAME = re.compile(
    r"(?i:unnamed: ?\d+|index|level_0|idx|row ?(n(o|um(ber)?)?|names?)?|#|no\.?|nr\.?|序号|编号"
    r"|(.*[\W_])?(id|uuid|key)|id[\W_].*|(row|sample|patient|case|record|user|subject)id)"
    r"|.*[a-z](Id|ID)"
)
SUBJECT_NAME = re.compile(r"(?i)(patient|subject|participant|person|speaker|user)[\W_]?(no|nr)?")
TIME_NAME = re.compile(r"(?i)(.*[\W_])?(timestamp|datetime|unixtime)([\W_].*)?")
SHORT_TIME_NAME = re.compile(r"(?i)(.*[\W_])?(ts|epoch|time|date)([\W_].*)?")
FEW_ROWS = 12  # below this, real measurements fall in order by chance
FEW_LEVELS = 20
FEW_SUBJECTS = 6
A_COPY = "a copy of the target"
A_DATE = "a date or time"
A_TIMESTAMP = "a timestamp or serial number"


def suspicion(values: pd.Series, target: pd.Series, unnamed: bool) -> str | None:
    """What the column seems to be, if not an attribute. Both series are in the file's order."""
    name, present = str(values.name), values.dropna()
    distinct, numeric = present.nunique(), values.dtype != object
    if _copies(values, target):
        return A_COPY
    whole = numeric and bool((present % 1 == 0).all())
    many = distinct > min(FEW_LEVELS, len(present) / 2)
    if (unnamed or ID_NAME.fullmatch(name)) and many and (whole or not numeric):
        return "a row index or ID"
    if (whole or not numeric) and _is_subject_id(present, target[values.notna()]):
        return "the ID of subjects that each have one label"
    if not numeric:
        return "free text or an ID" if distinct > max(FEW_LEVELS, len(present) / 2) else None
    if len(present) < FEW_ROWS:
        return None
    return _clock_or_counter(present, target[values.notna()], whole)


def may_name_subjects(values: pd.Series) -> bool:
    name = str(values.name)
    is_named_so = ID_NAME.fullmatch(name) or SUBJECT_NAME.fullmatch(name)
    return bool(is_named_so) and FEW_SUBJECTS <= values.nunique() < values.count()


def _runs(values: Array) -> int:
    return 1 + int((values[1:] != values[:-1]).sum())


def _is_subject_id(present: pd.Series, target: pd.Series) -> bool:
    distinct = present.nunique()
    if not FEW_SUBJECTS <= distinct <= 0.6 * len(present):
        return False
    in_blocks = _runs(present.to_numpy()) == distinct and distinct > 3 * target.nunique()
    has_one_label = target.groupby(present.to_numpy()).nunique().max() == 1
    return has_one_label and (in_blocks or may_name_subjects(present))


def _clock_or_counter(present: pd.Series, target: pd.Series, whole: bool) -> str | None:
    name, steps = str(present.name), np.diff(present.to_numpy())
    strictly_ordered = _is_ordered(present) and np.mean(steps != 0) > 0.97
    is_huge = present.min() > 1e8 and (strictly_ordered or SHORT_TIME_NAME.fullmatch(name))
    if is_huge or (TIME_NAME.fullmatch(name) and present.nunique() > FEW_LEVELS):
        return A_TIMESTAMP
    if whole and present.between(19000101, 21001231).all() and _are_days(present):
        return A_DATE
    if whole and _counts_rows(present, target, steps):
        return "a row index or ID"
    if _is_ordered(present) and present.nunique() > FEW_ROWS and _is_sorted_by(target):
        return "a row index or a clock, in a file that is sorted by the target"
    return None


def _is_ordered(values: pd.Series) -> bool:
    steps = np.diff(values.to_numpy())
    fewer, more = sorted([np.sum(steps > 0), np.sum(steps < 0)])
    return bool(fewer <= 0.03 * more)


def _are_days(present: pd.Series) -> bool:
    days = pd.to_datetime(present.astype("int64").astype(str), format="%Y%m%d", errors="coerce")
    return bool(days.notna().all())


def _is_sorted_by(target: pd.Series) -> bool:
    """Roughly: a file pasted together from a few sorted ones counts."""
    if target.dtype != object:
        return _is_ordered(target)
    labels = target.to_numpy()
    by_chance = len(labels) * (1 - (target.value_counts(normalize=True) ** 2).sum())
    return _runs(labels) <= max(target.nunique(), by_chance / 4)


def _counts_rows(present: pd.Series, target: pd.Series, steps: Array) -> bool:
    if np.mean(steps == 1) > 0.85 and present.nunique() > FEW_LEVELS:
        return True  # it may restart in each class
    if not present.is_unique:
        return False
    dense = np.ptp(present.to_numpy()) < 1.5 * len(present)
    labels = target.to_numpy()[np.argsort(present.to_numpy())]
    return bool(dense or (target.dtype == object and _runs(labels) <= target.nunique()))


def _copies(values: pd.Series, target: pd.Series) -> bool:
    """Under any renaming of the classes, or in regression any change of scale, such as a log."""
    known = values.notna().to_numpy()
    values, target = values[known], target[known]
    if known.mean() < 0.5 or values.nunique() < 2:
        return False
    if target.dtype != object:
        return values.dtype != object and abs(stats.spearmanr(values, target).statistic) > 0.99999
    pairs = (
        len(set(zip(values, target, strict=True))) if values.nunique() == target.nunique() else 0
    )
    return pairs == values.nunique()


def gives_away(values: pd.Series, target: pd.Series) -> bool:
    """Whether a column alone settles nearly every label. That can be genuine."""
    if target.dtype != object or len(target) < FEW_LEVELS:
        return False
    bins = pd.factorize(values)[0]
    if values.dtype != object and values.nunique() > len(values) / 10:
        tree = DecisionTreeClassifier(max_leaf_nodes=target.nunique() + 1, random_state=0)
        bins = tree.fit(values.to_numpy()[:, None], target).apply(values.to_numpy()[:, None])
    counts = pd.crosstab(bins, target.to_numpy()).to_numpy()
    wrong, guessed_wrong = (
        counts.sum() - counts.max(axis=1).sum(),
        len(target) - counts.sum(0).max(),
    )
    return len(counts) <= len(target) / 3 and wrong < 0.05 * guessed_wrong

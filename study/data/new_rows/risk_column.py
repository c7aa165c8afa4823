"""Reads a column of risks, and decides if it holds fractions, percentages or points."""

import re
from dataclasses import dataclass

import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import as_text
from study.data.formats.numbers import missing_code_among
from study.data.schema.column_types import ColumnReader

USUALLY_ABOVE_ONE = 0.2  # with fewer such risks, they may be slips and not percentages
# Events per expected one, as fractions. Percentages give 0.01, and sound fractions 1.
NEARER_TO_PERCENT, ONLY_IN_PERCENT = 0.1, 0.03
_PERCENT = re.compile(r"%|percent|pct|prozent", re.IGNORECASE)
_RISK = re.compile(r"risk|prob|pred|chance|^p($|[\W_])", re.IGNORECASE)
_SCORE = re.compile(r"score|points?|pts|index|odds", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class RiskColumn:
    """A column of predicted risks, or of a score's points, with the checks on its scale."""

    values: Array  # from 0 to 1 unless they are points, and NaN for none
    are_points: bool
    checks: list[Check]


def read_risks(
    reader: ColumnReader, name: str, scale: str | None, events: Array, weights: Array
) -> RiskColumn:
    """Read a column of risks as fractions, or as points if it is a score.

    `scale` is the user's, if any. `weights` are 0 for the rows that are not scored.
    """
    risks, check = reader.numbers(name), None
    has_signs = any(as_text(cell).endswith("%") for cell in reader.cells.column(name))
    if has_signs and scale != "points":
        scale = "fraction"  # as they have been read
    elif scale is None and ((risks < 0) | (risks > 1)).any():
        scale, check = _scale_beyond_one(risks)
    elif scale is None:
        scale, check = _scale_up_to_one(risks, events, weights, reader.cells.origin)
    if scale == "points" and check:
        _refuse_missing_code(reader, risks)
    elif scale != "points":
        _refuse_outside(reader, risks, 100 if scale == "percent" else 1)
    # Rounded, so that 12.3 meets a threshold of 0.123.
    values = (risks / 100).round(15) if scale == "percent" else risks
    return RiskColumn(values.to_numpy(), scale == "points", [check] if check else [])


def _scale_beyond_one(risks: pd.Series) -> tuple[str, Check | None]:
    """Guess the scale of a column that has values outside 0 to 1."""
    name, given = str(risks.name), risks.dropna()
    is_usual = (given > 1).sum() >= USUALLY_ABOVE_ONE * (given > 0).sum()
    is_in_steps = bool((given % 0.5 == 0).all())  # some scores give half points
    if not (_PERCENT.search(name) or is_usual or is_in_steps):
        return "fraction", None
    is_named_risk = _RISK.search(name) and not _SCORE.search(name)
    if _PERCENT.search(name) or (is_named_risk and not is_in_steps):
        return "percent", Check("risks-as-percentages", column=name, high=given.max())
    return "points", Check("risks-as-points", column=name, low=given.min(), high=given.max())


def _scale_up_to_one(
    risks: pd.Series, events: Array, weights: Array, origin: str
) -> tuple[str, Check | None]:
    """Decide whether values from 0 to 1 are fractions or small percentages.

    The two readings lie a hundredfold apart, so the number of events tells which can be meant. A
    name is not enough, since a spreadsheet stores a cell that shows 12% as 0.12.
    """
    name, scored = str(risks.name), weights > 0
    observed, expected = weights[scored] @ events[scored], weights[scored] @ risks[scored]
    if _PERCENT.search(name):
        if observed < NEARER_TO_PERCENT * expected:
            return "percent", Check("risks-as-small-percentages", column=name)
        return "fraction", Check("risks-as-fractions", column=name)
    if 0 < observed < ONLY_IN_PERCENT * expected:
        raise StudyError(
            f"{origin}: as fractions, the risks in {name!r} expect {expected:,.0f} events, and "
            f"there are {observed:,.0f}. They may be percentages under 1. Say which they are, with "
            f"{option('risk_scale', 'percent')} or {option('risk_scale', 'fraction')}."
        )
    return "fraction", None


def _refuse_missing_code(reader: ColumnReader, points: pd.Series) -> None:
    name, code = str(points.name), missing_code_among(points.to_numpy())
    if code is not None:
        raise StudyError(
            f"{reader.place(name, points == code)}: {code} lies far from the other points, and "
            f"looks like a code for none. Pass {option('missing', f'{name}={code}')} to leave "
            f"those rows out, or {option('risk_scale', 'points')} if it is real."
        )


def _refuse_outside(reader: ColumnReader, risks: pd.Series, highest: int) -> None:
    if (outside := (risks < 0) | (risks > highest)).any():
        value, name = risks[outside].iloc[0], str(risks.name)
        raise StudyError(
            f"{reader.place(name, outside)}: {value:.10g} is no risk. Write all risks from 0 to 1, "
            "or all as percentages, such as 12%. If it means a missing cell, pass "
            f"{option('missing', f'{name}={value:.10g}')}. For a score, pass "
            f"{option('risk_scale', 'points')}, and for predicted quantities "
            f"{option('task', 'regression')}."
        )

"""How good a learner will be on new rows, for a report and for a model's card."""

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.corrected_score import corrected_score
from study.reporting.text.notation import notation_of


def expected_score(comparison: Comparison, dataset: str, learner: int) -> str:
    notation, own = notation_of(comparison.measure), comparison.own(dataset)[learner]
    text = f"Expected {notation.label} on new rows like these: {notation.score(own.mean)}"
    if own.low is not None:
        text += f" (95% interval {notation.number(own.low)} to {notation.number(own.high)})"
    return f"{text}. For the baseline it is {notation.score(comparison.baseline(dataset))}."


def score_after_choice(comparison: Comparison, dataset: str, learner: int) -> str:
    """Empty unless the learner had the best of several scores."""
    scored = int(np.isfinite(comparison.scores[comparison.datasets.index(dataset)]).sum())
    if scored < 2 or learner != comparison.leader(dataset):
        return ""
    opening = f"It had the best of {scored} scores, which can make that score optimistic."
    if (corrected := corrected_score(comparison, dataset)) is None:
        return f"{opening} Too few independent units were scored to correct for that."
    notation = notation_of(comparison.measure)
    return (
        f"{opening} Corrected for the choice (BBC-CV), the {notation.label} is "
        f"{notation.score(corrected.mean)} (95% interval {notation.number(corrected.low)} to "
        f"{notation.number(corrected.high)})."
    )

"""Which rows of a new table the model was trained on."""

from typing import Any

import numpy as np
from scipy.stats import fisher_exact

from study.core.dataset import Array
from study.core.errors import StudyError
from study.data.schema.row_digests import row_digests
from study.data.units.repeated_rows import CHANCE

RARE_TWINS = 0.01  # up to this share of training rows with a twin, a match is taken as no chance


def find_training_rows(
    reading: dict[str, Any], X: Array, lines: Array, origin: str
) -> tuple[Array, list[str]]:
    """The rows to leave out, and cautions. Outcomes play no part, so the rest are not biased."""
    none = np.zeros(len(X), bool)
    if "seen" not in reading:
        return none, [
            "This model was saved without digests of its training rows, so they cannot be "
            "recognised. Any that are in this file flatter the results."
        ]
    known, twins, digests = reading["seen"]["digests"], reading["seen"]["twins"], row_digests(X)
    matches = np.isin(digests, known)
    if not (count := int(matches.sum())):
        return none, []
    table = [[count, len(X) - count], [twins, len(known) - twins]]
    is_whole_table = np.array_equal(np.sort(digests), known)
    is_chance = twins > RARE_TWINS * len(known) and (
        fisher_exact(table, alternative="greater").pvalue >= CHANCE
    )
    if is_chance and not is_whole_table:
        return none, [
            f"{count:,} of the {len(X):,} rows have the attributes of a training row. That is "
            "as common among the training rows themselves, so they are kept. Only you can tell "
            "whether they are new."
        ]
    if matches.all():
        raise StudyError(
            f"{origin}: all {count:,} rows are rows that the model was trained on, so they cannot "
            "validate it. Use rows that it has not seen. Its card gives the score to expect."
        )
    return matches, [
        f"Left out {count:,} of the {len(X):,} rows, the first on line {lines[matches][0]}: the "
        "model was trained on rows with just these attributes, which would flatter it."
    ]

"""Which of two classes is the event, where the user names none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from study.core.yes_or_no import place_of_yes

DEFAULT_IN_WORDS = "1, true, yes or the like, and otherwise the rarer class"


def default_positive(classes: Sequence[str], codes: ArrayLike) -> int:
    """The place of the class that says yes, or else of the rarer one. `codes` are the rows'."""
    yes = place_of_yes(classes)
    return rarer_class(codes) if yes is None else yes


def rarer_class(codes: ArrayLike) -> int:
    """The second one on a tie."""
    return int(np.sum(np.equal(codes, 1)) <= np.sum(np.equal(codes, 0)))

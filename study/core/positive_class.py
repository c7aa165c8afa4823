"""Which of two classes is the positive one, where the user names none."""

from collections import Counter
from collections.abc import Iterable, Sequence

from study.core.yes_or_no import place_of_yes

DEFAULT_IN_WORDS = "1, true, yes or the like, and otherwise the rarer class"


def default_positive(classes: Sequence[str], codes: Iterable[float]) -> int:
    """The place of the class that says yes, or else of the rarer one. `codes` are the rows'."""
    yes = place_of_yes(classes)
    return rarer_class(codes) if yes is None else yes


def rarer_class(codes: Iterable[float]) -> int:
    """The code of the rarer of two classes, or of the second on a tie."""
    counts = Counter(codes)
    return int(counts[1] <= counts[0])

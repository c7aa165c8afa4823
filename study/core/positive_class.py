"""Which of two classes is the positive one by default, and how tables write yes and no."""

from collections import Counter
from collections.abc import Iterable, Sequence

# Each pair is a yes and its no. These say nothing else, wherever they stand.
PLAIN_PAIRS = (("1", "0"), ("true", "false"), ("t", "f"), ("yes", "no"), ("y", "n"))
# These may be steps of a scale, as in -1, 0 and 1. They are answers only where there are two.
OTHER_PAIRS = (
    *(("1", "-1"), ("+1", "-1"), ("+", "-"), ("positive", "negative"), ("pos", "neg")),
    *(("present", "absent"), ("case", "control"), ("detected", "not detected")),
    *(("ja", "nein"), ("oui", "non"), ("sí", "no"), ("si", "no"), ("sim", "não"), ("是", "否")),
    *(("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso")),
)

DEFAULT_IN_WORDS = "1, true, yes or the like, and otherwise the rarer class"


def _answers(pairs: Sequence[tuple[str, str]]) -> dict[str, bool]:
    return {yes: True for yes, _ in pairs} | {no: False for _, no in pairs}


_PLAIN, _ALL = _answers(PLAIN_PAIRS), _answers(PLAIN_PAIRS + OTHER_PAIRS)


def _spelling(label: str) -> str:
    return label.strip().casefold().removesuffix(".0")


def answer_of(label: str) -> bool | None:
    """True for a yes, False for a no, and None for any other label."""
    return _ALL.get(_spelling(label))


def plain_answer_of(label: str) -> bool | None:
    """Like `answer_of`, but only by PLAIN_PAIRS, for a column that may have more labels."""
    return _PLAIN.get(_spelling(label))


def opposite_of(label: str) -> str | None:
    """The no that goes with a yes, or the yes that goes with a no."""
    for pair in PLAIN_PAIRS + OTHER_PAIRS:
        if _spelling(label) in pair:
            return pair[1 - pair.index(_spelling(label))]
    return None


def place_of_yes(labels: Sequence[str]) -> int | None:
    """The place of the label that says yes. None unless they are just one yes and one no."""
    answers = [answer_of(label) for label in labels]
    return answers.index(True) if answers in ([True, False], [False, True]) else None


def default_positive(classes: Sequence[str], codes: Iterable[float]) -> int:
    """The place of the class that says yes, or else of the rarer one. `codes` are the rows'."""
    yes = place_of_yes(classes)
    return rarer_class(codes) if yes is None else yes


def rarer_class(codes: Iterable[float]) -> int:
    """The code of the rarer of two classes, or of the second on a tie."""
    counts = Counter(codes)
    return int(counts[1] <= counts[0])

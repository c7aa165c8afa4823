"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class StudyError(Exception):
    """Bad input or an unusable resource. The message names the cause, and the way out."""


def unknown(kind: str, name: str, known: Iterable[str]) -> StudyError:
    """The error for a name that is not among the known ones."""
    names = list(known)
    close = get_close_matches(name, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    shown = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return StudyError(f"Unknown {kind} {name!r}.{hint} Known: {shown or 'none'}.")


class NoProbabilitiesWarning(UserWarning):
    """A user's estimator gave rows from `predict_proba` that are no probabilities."""

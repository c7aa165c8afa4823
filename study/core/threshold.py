"""A threshold as users give it: a risk, or a sensitivity or specificity to reach."""

from typing import Annotated, Any

from pydantic import BeforeValidator

TARGETS = ("sensitivity", "specificity")
METAVAR = "0.2|sensitivity=0.9|specificity=0.9"


def split_threshold(given: float | str) -> tuple[str, float]:
    """Split "sensitivity=0.9" into ("sensitivity", 0.9). A risk such as 0.2 gives ("", 0.2)."""
    target, _, number = str(given).rpartition("=")
    return target.strip().lower(), float(number)


def checked_threshold(given: Any) -> float | str | None:
    """Validate a threshold, and give it as a risk or as text such as "sensitivity=0.9"."""
    if given is None:
        return None
    try:
        target, value = split_threshold(given)
    except ValueError:
        target, value = "", -1.0
    if not (target in ("", *TARGETS) and (0 < value < 1 or (target and value == 1))):
        raise ValueError(
            "give a risk between 0 and 1, such as 0.2, or a target such as sensitivity=0.9 or "
            f"specificity=0.9, not {given!r}"
        )
    return f"{target}={value:g}" if target else value


Threshold = Annotated[str | float | None, BeforeValidator(checked_threshold)]

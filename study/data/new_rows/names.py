"""Matches the column names of a new table to those that a model was trained on."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from study.core.errors import StudyError
from study.core.wording import some

_REPEATED = re.compile(r"(.*) \(column \d+\)")  # as `Cells` names a column that comes again


def normalised_name(name: str) -> str:
    """A name without the case and separators that retyping or another program may change."""
    return re.sub(r"[\s_.-]+", " ", name).casefold()


def match_columns(
    wanted: Sequence[str], given: Collection[str], others: Collection[str]
) -> dict[str, str]:
    """Map each wanted name to its only match among the given. `others` mean something else."""
    exact, taken = set(given), {*wanted, *others}
    free, sought = defaultdict(list), defaultdict(list)
    for name in exact - taken:
        free[normalised_name(name)].append(name)
    for name in set(wanted) - exact:
        sought[normalised_name(name)].append(name)
    found = {name: name for name in wanted if name in exact}
    return found | {
        names[0]: free[key][0] for key, names in sought.items() if len(names) == len(free[key]) == 1
    }


def require_columns(
    origin: str, wanted: Sequence[str], given: Collection[str], others: Collection[str]
) -> dict[str, str]:
    """Match the model's columns, and raise if one is absent, ambiguous or there twice."""
    found, taken = match_columns(wanted, given, others), {*wanted, *others}
    absent = [name for name in wanted if name not in found]
    keys, used = set(map(normalised_name, absent)), set(found.values())
    if alike := [name for name in given if normalised_name(name) in keys and name not in taken]:
        raise StudyError(
            f"{origin}: it is unclear which of the model's columns {some(absent)} is meant by "
            f"{some(alike)}. Spell the names as in training."
        )
    if absent:
        raise StudyError(
            f"{origin} lacks {len(absent)} column(s) that the model was trained on: {some(absent)}."
        )
    for name in given:
        if (again := _REPEATED.fullmatch(name)) and again[1] in used and name not in taken:
            raise StudyError(
                f"{origin} has the column {again[1]!r} twice. Remove or rename the one that the "
                "model should not use."
            )
    return found

"""Which column of a new table is which of the model's."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from study.core.errors import StudyError
from study.core.wording import some

_REPEATED = re.compile(r"(.*) \(column \d+\)")  # as `Cells` names a column that comes again


def loosely(name: str) -> str:
    """What stays when a name is typed again, or tidied by another program."""
    return re.sub(r"[\s_.-]+", " ", name).casefold()


def match(wanted: Sequence[str], given: Collection[str], others: Collection[str]) -> dict[str, str]:
    """The given name for each wanted one that has exactly one. `others` mean something else."""
    exact, taken = set(given), {*wanted, *others}
    free, sought = defaultdict(list), defaultdict(list)
    for name in exact - taken:
        free[loosely(name)].append(name)
    for name in set(wanted) - exact:
        sought[loosely(name)].append(name)
    found = {name: name for name in wanted if name in exact}
    return found | {
        names[0]: free[key][0] for key, names in sought.items() if len(names) == len(free[key]) == 1
    }


def require_columns(
    origin: str, wanted: Sequence[str], given: Collection[str], others: Collection[str]
) -> dict[str, str]:
    found, taken = match(wanted, given, others), {*wanted, *others}
    absent = [name for name in wanted if name not in found]
    keys, used = set(map(loosely, absent)), set(found.values())
    if alike := [name for name in given if loosely(name) in keys and name not in taken]:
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

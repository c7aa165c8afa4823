"""Which of a dataset's columns `added_value` names."""

from collections.abc import Sequence

from study.core.dataset import Dataset
from study.core.errors import StudyError, unknown
from study.core.option_names import option


def added_columns(names: Sequence[str], dataset: Dataset) -> tuple[int, ...]:
    """Their places among the dataset's columns, rising."""
    places = {column.name: place for place, column in enumerate(dataset.columns)}
    known = list(dict.fromkeys([*places, *(role.name for role in dataset.roles), dataset.target]))
    parts = [part for text in names for part in ([text] if text in known else text.split(","))]
    found = [_as_spelt(part, known, dataset) for part in parts if part.strip()]
    if not found:
        raise StudyError(f"{option('added_value')} needs the name of at least one column.")
    for name in found:
        if name not in places:
            raise StudyError(f"{dataset.name}: {_why_unusable(name, dataset)}")
    if set(found) == set(places):
        raise StudyError(
            f"{dataset.name}: {option('added_value')} names every column, which leaves none to "
            "add them to. Name fewer. The comparison with the baseline shows what all of them add."
        )
    return tuple(sorted({places[name] for name in found}))


def _as_spelt(given: str, known: list[str], dataset: Dataset) -> str:
    name = " ".join(given.split())
    alike = [other for other in known if other.casefold() == name.casefold()]
    if name not in known and len(alike) != 1:
        error = unknown("column", name, [column.name for column in dataset.columns])
        raise StudyError(f"{dataset.name}, {option('added_value')}: {error}")
    return name if name in known else alike[0]


def _why_unusable(name: str, dataset: Dataset) -> str:
    opening = f"{option('added_value')} names {name!r}, which"
    if name == dataset.target:
        return f"{opening} is the target. Name columns that predict it."
    role = next(role for role in dataset.roles if role.name == name)
    if role.role == "dropped":
        return f"{opening} is dropped. Take it out of {option('drop')}."
    if role.role == "group":
        return f"{opening} holds the groups, and so is never learned from. Name another column."
    return (
        f"{opening} was left out ({role.reason}). Pass {option('keep', name)} if it is an "
        "attribute."
    )

"""Variants are named changes to a study's protocol, such as another seed.

Variants of a study: those that `compare` makes, and the mistakes in those that users write.
"""

from typing import Any

from pydantic import ValidationError

from study.core.errors import StudyError, unknown
from study.core.protocol import Protocol
from study.core.settings import first_mistake
from study.learners.registry import LEARNERS
from study.studies.definition import (
    WITHOUT_ADDED,
    Arm,
    Study,
    TreatmentChanges,
    TuningChanges,
    Variant,
    with_known_names,
)

KEYS = {
    "": [*Variant.model_fields, *(key for key in Protocol.model_fields if key != "metric")],
    "experiment": list(TreatmentChanges.model_fields),
    "learner": list(TuningChanges.model_fields),
}


def stability_variants(seed: int, resampling: str) -> dict[str, Any]:
    """Define the variants of a stability check: four more seeds, and the other random split."""
    variants: dict[str, Any] = {f"seed {seed + n}": {"seed": seed + n} for n in range(1, 5)}
    if resampling == "cv":
        variants["hold-out splits"] = {"resampling": "holdout"}
    elif resampling == "holdout":
        variants["cross-validation"] = {"resampling": "cv"}
    return variants


def check_variants(study: Study) -> None:
    """Refuse a variant with a reserved name, an unknown key, or a change that it may not make."""
    for name, changes in study.variant.items():
        if name in ("", "default", WITHOUT_ADDED):
            raise StudyError(f"A variant cannot be called {name!r}. Give it another name.")
        if "metric" in changes:
            raise StudyError(
                f"variant.{name}: a variant keeps the metric, so that its scores can be compared."
            )
        try:
            _check_variant(study, name)
        except ValidationError as error:
            raise StudyError(_explained(name, error)) from error
        except (StudyError, ValueError) as error:
            raise StudyError(f"variant.{name}: {error}") from error


def _check_variant(study: Study, name: str) -> None:
    variant = study.variant_of(name)
    with_known_names(study.protocol_of(name))
    learners = list(dict.fromkeys([*LEARNERS, *study.learner, *study.learners]))
    for learner in (*variant.learner, *variant.in_place_of_raw):
        if learner not in learners:
            raise unknown("learner", learner, learners)
    for experiment in variant.experiment:
        if experiment not in study.experiment:
            raise unknown("experiment", experiment, study.experiments)
        levels = study.experiment_of(experiment, name).levels
        for arm in _arms_under(study, name):
            if arm.experiment == experiment and arm.level not in (None, *levels):
                raise StudyError(f"it leaves out the level {arm.level:g}, which a claim names.")


def _arms_under(study: Study, variant: str) -> list[Arm]:
    """The arms that name this variant, and those of claims that are judged under every variant."""
    return [
        arm
        for claim in study.claims
        for arm in claim.arms
        if arm.variant == variant or not claim.names_a_variant
    ]


def _explained(name: str, error: ValidationError) -> str:
    place, reason = first_mistake(error)
    key = ".".join(["variant", name, *map(str, place)])
    if reason is None:
        allowed = KEYS[str(place[0]) if len(place) > 1 else ""]
        return f"Unknown key {key}. Allowed there: {', '.join(allowed)}."
    return f"{key}: {reason}"

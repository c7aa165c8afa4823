"""From a name in a study to its Learner, with the study's changes applied and checked."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from study.core.errors import StudyError, unknown
from study.learners.learner import Learner
from study.learners.registry import LEARNERS
from study.learners.user.code_digest import code_of
from study.learners.user.estimators import learner_from_path
from study.learners.user.fitted_parts import refuse_fitted_parts
from study.studies.definition import LearnerSpec, Study


def resolve_learner(study: Study, name: str, folder: Path) -> Learner:
    """Find the learner that a name in the study means: a shipped one, or a user's estimator."""
    spec = study.learner.get(name, LearnerSpec())
    if spec.estimator and spec.base:
        raise StudyError(f"learner.{name}: give either estimator or base, not both.")
    if spec.estimator or ":" in name:
        learner = learner_from_path(name, spec.estimator or name, spec.params, folder)
    elif (spec.base or name) in LEARNERS:
        base = LEARNERS[spec.base or name]
        label = name if spec.base else base.label
        learner = replace(base, name=name, label=label, estimator=base.name)
    elif spec.base in study.learner.keys() - {name}:
        raise StudyError(
            f"learner.{name}: a base must be a shipped learner, and {spec.base!r} is one of your "
            f"own. Give {name} the estimator or the base that {spec.base} has."
        )
    elif spec.base:
        raise StudyError(f"learner.{name}: {unknown('learner', spec.base, LEARNERS)}")
    elif name in study.learner:
        raise StudyError(f'learner.{name} needs estimator = "module:Class", or a shipped base.')
    else:
        raise unknown("learner", name, [*LEARNERS | study.learner, "module:Class"])
    return adjusted(learner, spec)


def under_variants(study: Study, learner: Learner) -> dict[str, Learner]:
    """The learner as each variant has it, for those variants that change it."""
    varied = {}
    for variant in study.variant:
        if changes := study.variant_of(variant).learner.get(learner.name):
            try:
                varied[variant] = adjusted(learner, LearnerSpec(**changes.model_dump()))
            except StudyError as error:
                raise StudyError(f"variant.{variant}.{error}") from error
    return varied


def adjusted(learner: Learner, spec: LearnerSpec) -> Learner:
    """Apply a study's label, hyperparameters and grid to a learner, and check the result.

    A value under `params` takes the place of the grid's axis of that name.
    """
    if twice := spec.params.keys() & spec.grid.keys():
        raise StudyError(f"learner.{learner.name}: {min(twice)} is under both params and grid.")
    if spec.encoding == "frame" and not learner.is_users:
        raise StudyError(
            f"learner.{learner.name}: only an estimator of your own can have the encoding 'frame'."
        )
    params = {k: v for k, v in learner.params.items() if k not in spec.grid} | spec.params
    fixed = {name: [params.pop(name)] for name in learner.grid if name in spec.params}
    learner = replace(
        learner,
        label=spec.label or learner.label,
        params=params,
        grid=learner.grid | fixed | spec.grid,
        encoding=spec.encoding or learner.encoding,
    )
    try:
        _check(learner)
        if objects := [v for values in spec.grid.values() for v in values if _is_code(v)]:
            (digest, installed), own = code_of(objects), learner.code
            code = replace(own, digest=own.digest + digest, installed=own.installed | installed)
            learner = replace(learner, code=code)
    except Exception as error:  # a user's constructor can raise anything
        reason = " ".join(str(error).split())
        raise StudyError(f"learner.{learner.name}: {reason}") from error
    return learner


def _is_code(value: Any) -> bool:
    """Whether it may hold functions or estimators, which its text does not describe."""
    if isinstance(value, dict):
        return any(map(_is_code, value.values()))
    if isinstance(value, list | tuple):
        return any(map(_is_code, value))
    return not isinstance(value, str | int | float | None)


def _check(learner: Learner) -> None:
    """Raise an error if the learner does not accept one of its hyperparameter values."""
    if learner.tuner.has_own_settings:
        learner.tuner.check(learner.space)
        return
    regression = "regression" in learner.tasks
    try:
        _check_values(learner, regression)
    except (TypeError, ValueError):
        if len(learner.tasks) < 3:
            raise
        _check_values(learner, regression=False)  # its settings may suit one task only


def _check_values(learner: Learner, regression: bool) -> None:
    singles = [{name: value} for name, values in learner.grid.items() for value in values]
    for changes in singles or [{}]:
        model = learner.example(regression, **changes)
        if learner.is_users:
            refuse_fitted_parts(model)
        if hasattr(model, "_parameter_constraints"):
            model._validate_params()

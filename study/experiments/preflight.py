"""Refusals that come before the run, so that no trial fails for a reason known in advance."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from study.analysis.units import OTHER_SCORES
from study.data.dataset import Dataset
from study.data.packaged import catalog
from study.errors import StudyError, unknown
from study.experiments.treatments import TREATMENTS, Split, make_split
from study.learners.learner import Learner
from study.learners.registry import LEARNERS
from study.learners.resolve import example_of
from study.spec import Arm, Study
from study.trial import Plan, Trial
from study.tuning.metrics import METRICS
from study.tuning.remedies import REMEDIES, check_smote

SCORES = ("test", "cv", *METRICS, *OTHER_SCORES)


def check_names(study: Study, datasets: Sequence[str] | None) -> None:
    """A misspelt name must not quietly plan less. `datasets` is None if not all were loaded."""
    learners = [*LEARNERS, *study.learner]

    def expect(key: str, kind: str, names: Sequence[str] | None, known: Sequence[str]) -> None:
        for name in names or ():
            if name not in known:
                raise StudyError(f"{key}: {unknown(kind, name, known)}")

    for name, spec in study.learner.items():
        if not (spec.estimator or spec.base or name in study.learners):
            expect(f"learner.{name}", "learner", [name], [*LEARNERS])
    for name in study.experiments:
        experiment, key = study.experiment[name], f"experiment.{name}"
        expect(f"{key}.learners", "learner", experiment.learners, learners)
        expect(f"{key}.extra_preprocessing", "learner", [*experiment.extra_preprocessing], learners)
        if datasets is not None:
            named = [*(experiment.datasets or ()), *experiment.skip_datasets]
            expect(key, "dataset", named, [*dict.fromkeys([*datasets, *catalog()])])
        needs_baseline = TREATMENTS[experiment.treatment].damages and all(experiment.levels)
        if needs_baseline and "generalisation" not in study.experiments:
            raise StudyError(f"{key} needs a baseline: add level 0, or run generalisation too.")
    for number, claim in enumerate(study.claims, start=1):
        if datasets is not None:
            named = [check.dataset for check in claim.checks if check.dataset]
            expect(f"claims[{number}]", "dataset", named, [*dict.fromkeys([*datasets, *catalog()])])
        for arm in (side for check in claim.checks for side in (check.first, check.second)):
            if isinstance(arm, Arm):
                expect(f"claims[{number}]", "learner", arm.learner, learners)
                expect(f"claims[{number}]", "experiment", [arm.experiment], [*study.experiment])
                expect(f"claims[{number}]", "score", [arm.score], SCORES)


def check_plan(plan: Plan, datasets: Sequence[Dataset], learners: Mapping[str, Learner]) -> None:
    named = {dataset.name: dataset for dataset in datasets}
    if len({bool(dataset.classes) for dataset in datasets}) > 1:
        raise StudyError("A study takes classification or regression datasets, not both.")
    pairings = {(s.dataset, s.learner, t.metric, t.remedy): t for s, t in plan.items()}
    for (dataset, learner, *_), trial in pairings.items():
        _check_pairing(named[dataset], learners[learner], trial)
    splits = {(s.dataset, s.experiment, t.repeat, t.level, t.remedy): t for s, t in plan.items()}
    for (dataset, *_), trial in splits.items():
        _check_split(named[dataset], trial, make_split(named[dataset], trial))


def _check_pairing(dataset: Dataset, learner: Learner, trial: Trial) -> None:
    metric, is_what = METRICS[trial.metric], f"{dataset.name} is {dataset.task}"
    if dataset.task not in metric.tasks:
        fitting = ", ".join(name for name, m in METRICS.items() if dataset.task in m.tasks)
        raise StudyError(f"{is_what}, so {metric.name} cannot score it. Use one of {fitting}.")
    if dataset.task not in learner.tasks:
        tasks = " and ".join(learner.tasks)
        raise StudyError(f"{is_what}, and the learner {learner.name} takes only {tasks} data.")
    if trial.remedy != "none" and not dataset.classes:
        raise StudyError(f"{is_what}, and the remedy {trial.remedy} needs classes.")
    model = example_of(learner, regression=not dataset.classes)
    can_score = hasattr(model, "decision_function") or hasattr(model, "predict_proba")
    if metric.response == "score" and not can_score:
        raise StudyError(
            f"The learner {learner.name} has neither decision_function nor predict_proba, "
            f"so it cannot give the score that {metric.label} needs."
        )
    if REMEDIES[trial.remedy].weighs_classes and not has_fit_parameter(model, "sample_weight"):
        raise StudyError(f"The learner {learner.name} takes no sample_weight for class-weights.")


def _check_split(dataset: Dataset, trial: Trial, split: Split) -> None:
    name, folds = dataset.name, np.unique(split.folds)
    if len(split.train) < trial.folds:
        raise StudyError(
            f"{name} has {len(split.train)} training rows, fewer than the {trial.folds} folds. "
            "Give it more rows, or lower --folds."
        )
    if len(folds) < 2 or not len(split.test):
        raise StudyError(f"{name} has too few groups to split: it needs at least three.")
    if not dataset.classes:
        return
    for fold in folds:
        training = split.y[split.folds != fold]
        if len(np.unique(training)) < 2:
            raise StudyError(
                f"{name}: a training fold would hold one class only. "
                "Two classes need at least three rows each, in three groups if rows are grouped."
            )
        if trial.remedy == "smote":
            try:
                check_smote(training)
            except StudyError as error:
                raise StudyError(f"{name}: {error}") from error
    metric = METRICS[trial.metric]
    if metric.tasks == ("binary",) and len(np.unique(dataset.y[split.test])) < 2:
        raise StudyError(
            f"{name}: a test set would hold one class, so {metric.label} is undefined."
        )

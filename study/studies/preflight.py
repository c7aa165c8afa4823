"""Refusals that come before the run, so that no trial fails for a reason known in advance."""

from collections.abc import Mapping, Sequence

import numpy as np

from study.core.checks import messages
from study.core.dataset import Dataset
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.trial import Plan, Trial
from study.data.limits import LIMITS, has_too_many_levels, require_within
from study.data.packaged.catalog import catalog
from study.evaluation.preprocessing import rows_without_outliers
from study.evaluation.remedies import REMEDIES, check_smote
from study.evaluation.resampling import Resampling, resampling_of
from study.evaluation.treatments import TREATMENTS, Split, make_split
from study.learners.learner import Learner
from study.learners.registry import LEARNERS
from study.learners.user.text_input import holds_vectorizer, steps_read_text
from study.metrics.registry import MEASURES, METRICS, measure_of
from study.studies.definition import Study

FEWEST_TEST_ROWS = 5  # in a fold, for a metric that needs large ones
SCORES = ("test", "cv", *MEASURES)


def check_names(study: Study, datasets: Sequence[str] | None) -> None:
    """A misspelt name must not quietly plan less. `datasets` is None if not all were loaded."""
    learners = [*LEARNERS, *study.learner]

    def expect(key: str, kind: str, names: Sequence[str] | None, known: Sequence[str]) -> None:
        for name in names or ():
            if name not in known:
                raise StudyError(f"{key}: {unknown(kind, name, known)}")

    expect("focus", "learner", [study.focus] if study.focus else [], study.learners)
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
        lacks_zero = any(all(study.experiment_of(name, v).levels) for v in ("", *study.variant))
        needs_baseline = TREATMENTS[experiment.treatment].damages and lacks_zero
        if needs_baseline and "generalisation" not in study.experiments:
            raise StudyError(f"{key} needs a baseline: add level 0, or run generalisation too.")
    for number, claim in enumerate(study.claims, start=1):
        if datasets is not None:
            named = [check.dataset for check in claim.checks if check.dataset]
            expect(f"claims[{number}]", "dataset", named, [*dict.fromkeys([*datasets, *catalog()])])
        for arm in (arm for check in claim.checks for arm in check.arms):
            expect(f"claims[{number}]", "learner", arm.learner, learners)
            expect(f"claims[{number}]", "experiment", [arm.experiment], [*study.experiment])
            expect(f"claims[{number}]", "score", [arm.score], SCORES)
            expect(
                f"claims[{number}]",
                "variant",
                [arm.variant] if arm.variant else [],
                [*study.variant],
            )


def check_claims(study: Study, dataset: Dataset) -> None:
    """The two sides of a check must measure the same thing."""
    for number, claim in enumerate(study.claims, start=1):
        for check in claim.checks:
            sides = [
                measure_of(a.score, study.metric_on(dataset, a.experiment)) for a in check.arms
            ]
            if sides[0].quantity != sides[-1].quantity:
                raise StudyError(
                    f"claims[{number}] sets {sides[0].label} against {sides[-1].label}, which "
                    "cannot be subtracted. Give both sides the same score."
                )


def check_datasets(study: Study, datasets: Sequence[Dataset]) -> None:
    if len({bool(dataset.classes) for dataset in datasets}) > 1:
        raise StudyError("A study takes classification or regression datasets, not both.")
    protocols = [study.protocol_of(variant) for variant in ("", *study.variant)]
    for dataset in datasets:
        for protocol in protocols:
            if (resampling := resampling_of(protocol, dataset)).retrains:
                _check_classes_span_groups(resampling.dataset)
        _check_centres(resampling_of(study.protocol, dataset))


def _check_centres(resampling: Resampling) -> None:
    data = resampling.dataset
    if not (data.centres and data.centres.decide_splits):
        return
    if not any(resampling.can_learn(0, fold) for fold in range(resampling.folds)):
        raise StudyError(
            f"{data.name}: no centre in {data.centres.column!r} can be left out, since the others "
            "would have too few rows, classes or subjects of their own to learn from."
        )


def _check_classes_span_groups(dataset: Dataset) -> None:
    if dataset.groups is None:
        return
    for code, label in enumerate(dataset.classes):
        if len(np.unique(dataset.groups[dataset.y == code])) == 1:
            why = " ".join(messages(dataset.grouping_checks))
            raise StudyError(
                f"{dataset.name}: all rows of the class {label!r} are in one group, so that class "
                "cannot be both learned and tested. Add rows of it from other groups, merge it "
                f"with another class, or remove it. {why}".strip()
            )


def check_plan(plan: Plan, datasets: Sequence[Dataset], learners: Mapping[str, Learner]) -> None:
    if any(t.withheld for t in plan.values()) and any(t.protocol.select for t in plan.values()):
        raise StudyError(
            f"{option('added_value')} cannot be used with {option('select')}, since a selection "
            "may leave out the very columns whose value is tested. Leave out one of the two."
        )
    named = {dataset.name: dataset for dataset in datasets}
    pairings = {(s.dataset, s.learner, t.metric, t.remedy): t for s, t in plan.items()}
    for (dataset, learner, *_), trial in pairings.items():
        _check_pairing(named[dataset], learners[learner], trial)
        _check_texts(named[dataset], learners[learner], trial)
    splits = {
        (
            c.dataset,
            c.experiment,
            c.variant,
            c.repeat,
            c.fold,
            c.level,
            c.remedy,
            t.protocol.outliers,
        ): t
        for c, t in plan.items()
    }
    for (dataset, *_), trial in splits.items():
        split = make_split(named[dataset], trial)
        _check_split(named[dataset], trial, split)
        if trial.protocol.outliers == "delete":
            _check_rows_left(named[dataset], trial, split)


def _check_rows_left(dataset: Dataset, trial: Trial, split: Split) -> None:
    most_sd = trial.protocol.clip_sd
    for rows in (np.ones(len(split.y), bool), *split.fold_training.values()):
        kept = rows_without_outliers(split.X[rows], dataset.categorical, most_sd)
        if len(np.unique(split.y[rows][kept])) < 2:
            raise StudyError(
                f"{dataset.name}: deleting the rows with a value beyond {most_sd:g} standard "
                "deviations leaves one class, or no rows, to learn from. "
                'Raise clip_sd, or set outliers = "clip".'
            )


def can_rank(learner: Learner) -> bool:
    model = learner.example(regression=False)
    return hasattr(model, "decision_function") or hasattr(model, "predict_proba")


def _check_pairing(dataset: Dataset, learner: Learner, trial: Trial) -> None:
    metric, is_what = METRICS[trial.metric], f"{dataset.name} is {dataset.task}"
    if dataset.task not in metric.tasks:
        fitting = ", ".join(name for name, m in METRICS.items() if dataset.task in m.tasks)
        raise StudyError(f"{is_what}, so {metric.name} cannot score it. Use one of {fitting}.")
    if trial.protocol.threshold is not None and dataset.task != "binary":
        raise StudyError(f"{is_what}, and {option('threshold')} needs two classes.")
    if dataset.task not in learner.tasks:
        tasks = " and ".join(learner.tasks)
        raise StudyError(f"{is_what}, and the learner {learner.name} takes only {tasks} data.")
    if trial.remedy != "none" and not dataset.classes:
        raise StudyError(f"{is_what}, and the remedy {trial.remedy} needs classes.")
    if metric.response == "score" and not can_rank(learner):
        raise StudyError(
            f"The learner {learner.name} has neither decision_function nor predict_proba, "
            f"so it cannot give the score that {metric.label} needs."
        )
    if REMEDIES[trial.remedy].weighs_classes and not learner.takes_weights(False):
        raise StudyError(f"The learner {learner.name} takes no sample_weight for class-weights.")
    if REMEDIES[trial.remedy].changes_rows and dataset.weights is not None:
        raise StudyError(
            f"{dataset.name} has weighted rows, whose weights the remedy {trial.remedy} cannot "
            "keep. Use class-weights instead."
        )


def _check_texts(dataset: Dataset, learner: Learner, trial: Trial) -> None:
    """No learner does without a column that another gets, since that would be no fair test."""
    if not dataset.text_columns:
        return
    largest = max(dataset.text_columns, key=lambda column: len(column.levels or ()))
    is_too_large, drop = (
        has_too_many_levels(len(largest.levels or ())),
        option("drop", largest.name),
    )
    steps_read = steps_read_text(learner, dataset)
    if steps_read and learner.members:
        raise StudyError(
            f"{dataset.name}: {learner.name} cannot follow steps that read the text of "
            f"{largest.name!r}. Compare other learners, or leave the column out with {drop}."
        )
    if not (steps_read or learner.encoding == "frame"):
        if is_too_large:
            who = "its first step" if learner.steps else "that learner"
            raise StudyError(
                f"{dataset.name}: {largest.name!r} has more than the limit of "
                f"{LIMITS['levels']:,} levels that we encode for {learner.name}, and {who} takes "
                f"no text. Merge some, or leave it out with {drop}. Or read it with a transformer "
                "such as TfidfVectorizer: in Python as the first of `steps`, which every learner "
                "gets, or in a Pipeline of your own."
            )
        width = sum(len(column.levels or [0]) for column in dataset.columns)
        require_within("cells after one-hot encoding", width * len(dataset.y), dataset.name)
    elif trial.protocol.select and (
        steps_read or is_too_large or holds_vectorizer(learner, dataset)
    ):
        raise StudyError(
            f"{dataset.name}: {option('select')} cannot rank the text in {largest.name!r} among "
            f"the other columns. Leave it out with {drop}, or select among what your transformer "
            "makes of it, with a later step such as SelectKBest."
        )


def _check_split(dataset: Dataset, trial: Trial, split: Split) -> None:
    name, wanted, metric = dataset.name, trial.protocol.folds, METRICS[trial.metric]
    resampling = resampling_of(trial.protocol, dataset)
    if len(split.train) < wanted and not resampling.tunes_in_blocks:
        raise StudyError(
            f"{name} has {len(split.train)} training rows, fewer than the {wanted} folds. "
            f"Give it more rows, or lower {option('folds')}."
        )
    can_tune = bool(split.fold_training) and all(m.any() for m in split.fold_training.values())
    if not (can_tune and len(split.test)):
        raise StudyError(f"{name} has too few groups to split: it needs at least three.")
    has_small_folds = (
        bool(trial.protocol.outer_folds or dataset.splits)
        and resampling.folds > 5
        and len(split.test) < FEWEST_TEST_ROWS
    )
    if metric.needs_large_folds and has_small_folds:
        raise StudyError(
            f"{name}: a test fold would have {len(split.test)} row(s), and the mean {metric.label} "
            f"of such small folds is too low. Use fewer {option('outer_folds')}, or "
            f"{option('metric', 'mae')}."
        )
    if not dataset.classes:
        if not metric.is_defined(dataset.y[split.test], None):
            raise StudyError(f"{name}: {metric.label} is undefined, as no test rows differ.")
        return
    for rows in split.fold_training.values():
        training = split.y[rows]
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
    if metric.is_by_class and len(np.unique(dataset.y[split.test])) < 2:
        raise StudyError(
            f"{name}: a test set would hold one class, so {metric.label} is undefined."
        )

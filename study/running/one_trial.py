"""One trial: tune on the training rows, refit the best setting, and score it on the test rows.

That is one outer split of nested cross-validation, for one learner.
"""

import time
import warnings
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from study.core.dataset import Array, Dataset
from study.core.errors import NoProbabilitiesWarning
from study.core.plain_data import plain
from study.core.trial import Record, Trial
from study.evaluation.steps import MIXED
from study.evaluation.treatments import Split, make_split
from study.learners.learner import Inspection, Learner, expand_combination
from study.metrics.metric import Response
from study.metrics.registry import METRICS
from study.running.fitting import Fitted, final_record, selection_details, tune_and_fit
from study.running.held_out_shapley import held_out_shapley
from study.running.importance import permutation_importance, shuffled_scores
from study.running.wide_importance import wide_importance
from study.studies.members import member_trials


def run_with_members(
    trial: Trial, dataset: Dataset, learner: Learner, keys: Collection[str]
) -> list[Record]:
    """Run a trial, and then those trials of its members that have these keys, without refitting."""
    done: dict[str, Fitted] = {}
    records = [run_trial(trial, dataset, learner, done)]
    for own, member in member_trials(trial, dataset, learner):
        if own.key in keys and own.key in done:
            record = run_trial(own, dataset, member, done)
            seconds = round(record.seconds + sum(record.timings.values()), 3)
            records.append(replace(record, seconds=seconds))
    return records


def run_trial(
    trial: Trial, dataset: Dataset, learner: Learner, done: dict[str, Fitted] | None = None
) -> Record:
    """Run a trial and return its record. A failure comes back as a record with its reason."""
    start = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            if trial.is_final:
                record = final_record(trial, dataset, learner)
            else:
                record = _measure(trial, dataset, learner, done)
        except (Exception, SystemExit) as error:
            record = Record(trial.key, 0, error=reason_for(error))
    messages = {warning.category: str(warning.message) for warning in caught}
    details = dict(record.details)
    if reason := messages.pop(NoProbabilitiesWarning, None):
        details["no_probabilities"] = reason
        record = replace(record, error=record.error and reason)  # it is the cause of any failure
    if messages:
        details["warnings"] = sorted({kind.__name__ for kind in messages})
    return replace(record, seconds=round(time.perf_counter() - start, 3), details=details)


def reason_for(error: BaseException) -> str:
    """Describe an exception in one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:1000]


def _inspect(fitted: Fitted) -> Inspection:
    """Collect what the learner reports of its fitted model, such as its out-of-bag error."""
    inspect = fitted.learner.inspect
    measures, details = inspect(fitted.model, fitted.training) if inspect else ({}, {})
    if not fitted.problem.out_of_bag_is_valid:
        measures = {k: value for k, value in measures.items() if not k.startswith("out_of_bag")}
    preprocessor = fitted.training.preprocessor
    if fitted.problem.learns_before_fitting:  # the drawing would misname its splits
        details.pop("heaviest_tree", None)
    shares, sources = details.pop("importance", None), preprocessor.sources_
    if shares is not None and MIXED not in sources:  # each input counts for its column
        by_column = np.bincount(sources, shares, minlength=len(preprocessor.categorical))
        details["importance"] = by_column.round(4).tolist()
    return Inspection(measures, details)


def _measure(
    trial: Trial, dataset: Dataset, learner: Learner, done: dict[str, Fitted] | None
) -> Record:
    """Tune, refit and predict the test rows, and put all that was measured in a record."""
    dataset, split = without_withheld(trial, dataset, learner, make_split(dataset, trial))
    fitted = tune_and_fit(trial, dataset, learner, split, done)
    tuned, X, truth = fitted.tuned, dataset.X[split.test], dataset.y[split.test]
    prediction: Response = "label" if dataset.classes else "value"
    kinds = dict.fromkeys([prediction, fitted.problem.metric.response])
    responses: dict[str, Array] = {kind: fitted.respond(X, kind) for kind in kinds}
    importance = []
    # Where columns are withheld, the selected ones' places would not be the table's.
    explained = {} if trial.withheld else selection_details(fitted, dataset, split.test)
    if trial.protocol.explain:
        seed = trial.seed_for("importance")
        importance = permutation_importance(fitted, dataset, split.test, seed)
        explained |= wide_importance(fitted, dataset, split, seed)
        seed = trial.seed_for("key columns")
        explained["shuffled"] = shuffled_scores(fitted, dataset, split.test, seed)
    if trial.protocol.explain or trial.protocol.benchmark:
        if dataset.classes and "probabilities" not in responses:
            responses["probabilities"] = fitted.respond(X, "probabilities")
        if dataset.task == "binary" and "score" not in responses:
            can_rank = hasattr(fitted.model, "decision_function")
            risks = responses["probabilities"][dataset.positive]
            responses["score"] = fitted.respond(X, "score") if can_rank else risks
    # A learner whose labels are compared may have no usable probabilities, such as NaN.
    responses = {k: r for k, r in responses.items() if k in kinds or np.isfinite(r).all()}
    probabilities = responses.get("probabilities", np.zeros((0, 0))).T
    cut = {"threshold": fitted.risks.threshold} if fitted.risks and dataset.task == "binary" else {}
    scores, seen = _test_scores(dataset, split.test, responses), _inspect(fitted)
    explained |= held_out_shapley(trial, dataset, split, fitted)
    sizes = {"n_train": split.untreated_rows, "n_test": len(truth), "changed": split.changed}
    return Record(
        trial.key,
        seconds=0,
        engine=tuned.engine,
        params=plain(expand_combination(tuned.params)),
        cv_score=tuned.cv_score,
        test_score=scores[trial.metric],
        measures=scores | seen.measures | sizes | cut,
        surface=plain(tuned.surface),
        details=tuned.details | seen.details | explained,
        split=split.digest,
        rows=split.test.tolist(),
        guess=fitted.problem.metric.best_guess(
            dataset.y[split.train], len(dataset.classes), dataset.training_weights(split.train)
        ),
        truth=truth.tolist(),
        predictions=responses[prediction].tolist(),
        scores=responses["score"].tolist() if "score" in responses else [],
        probabilities=_with_six_digits(probabilities),
        importance=importance,
        timings=fitted.timings,
    )


def _with_six_digits(probabilities: Array) -> list[list[float]]:
    """Round to significant digits, since log-loss must tell a tiny probability from none."""
    return [[float(f"{probability:.6g}") for probability in row] for row in probabilities.tolist()]


def _test_scores(dataset: Dataset, test: Array, responses: dict[str, Array]) -> dict[str, float]:
    """Compute every metric that suits the task and these responses."""
    truth, weights = dataset.y[test], None if dataset.weights is None else [dataset.weights[test]]
    both_classes = len(np.unique(truth)) > 1
    return {
        name: float(
            metric.over_folds([truth], [responses[metric.response]], dataset.positive, weights)
        )
        for name, metric in METRICS.items()
        if dataset.task in metric.tasks
        and metric.response in responses
        and (both_classes or metric.tasks != ("binary",))
        and metric.is_defined(truth, dataset.positive)
    }


def without_withheld(
    trial: Trial, dataset: Dataset, learner: Learner, split: Split
) -> tuple[Dataset, Split]:
    """Remove the columns that the trial withholds, as a test of their added value does.

    `split` was drawn from the whole table, so its rows and folds are those of the other trials.

    A user's estimator may select columns by name or place, so for it they stay, as constants.
    So they do for the user's steps, which may be set to keep a number of columns.
    """
    if not trial.withheld:
        return dataset, split
    is_kept = ~np.isin(np.arange(len(dataset.columns)), trial.withheld)
    if learner.is_users or learner.steps:
        whole, training = (np.where(is_kept, X, 0.0) for X in (dataset.X, split.X))
        return replace(dataset, X=whole), replace(split, X=training)
    whole, training = (X.compress(is_kept, axis=1) for X in (dataset.X, split.X))
    columns = tuple(column for column, kept in zip(dataset.columns, is_kept, strict=True) if kept)
    return replace(dataset, X=whole, columns=columns), replace(split, X=training)

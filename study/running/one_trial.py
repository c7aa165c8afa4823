"""One trial: tune on the training rows, refit the winner, and score it once on the test rows."""

import random
import time
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from study.learners.learner import Inspection, Learner, spelt_out
from study.learners.problem import Problem, Training
from study.learners.search import Tuned, respond
from study.learners.trying_out import file_places, for_dataset
from study.model.dataset import Array, Dataset
from study.model.plain import plain
from study.model.trial import Record, Trial
from study.protocol.metrics import METRICS, Response
from study.protocol.preprocessing import Preprocessor, fitting_unit
from study.protocol.remedies import REMEDIES
from study.protocol.treatments import Split, make_split
from study.studies.budget import as_budgeted


def run_trial(trial: Trial, dataset: Dataset, learner: Learner) -> Record:
    """A failure comes back as a record with its reason."""
    start = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            record = _measure(trial, dataset, learner)
        except (Exception, SystemExit) as error:
            record = Record(trial.key, 0, error=reason_for(error))
    kinds = sorted({warning.category.__name__ for warning in caught})
    details = record.details | ({"warnings": kinds} if kinds else {})
    return replace(record, seconds=round(time.perf_counter() - start, 3), details=details)


def reason_for(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:1000]


def make_problem(trial: Trial, dataset: Dataset, learner: Learner, split: Split) -> Problem:
    remedy = REMEDIES[trial.remedy]
    marks = trial.protocol.missing_cells == "mark" and learner.encoding != "frame"
    preprocessor = Preprocessor(
        dataset.categorical,
        trial.preprocessing,
        trial.protocol.clip_sd,
        learner.encoding,
        marked=np.isnan(split.X).sum(axis=0) > 0 if marks else None,
        # An estimator that was tried out on a complete table may not take a blank.
        always_fills=remedy.needs_every_cell or not np.isnan(dataset.X).any(),
    )
    return Problem(
        X=split.X,
        y=split.y,
        folds=split.folds,
        fold_training=split.fold_training,
        classes=len(dataset.classes),
        positive=dataset.positive,
        independent_rows=dataset.has_independent_rows,
        preprocessor=preprocessor,
        remedy=remedy,
        metric=METRICS[trial.metric],
        engine=trial.protocol.engine,
        seed=trial.stream("search"),
        unit=1.0 if dataset.classes or learner.is_users else float(fitting_unit(split.y.std())),
    )


def _sampled(problem: Problem) -> Problem:
    """Without the rows that are in no tuning fold, which an out-of-bag step would still use."""
    rows = np.any([problem.folds >= 0, *problem.fold_training.values()], axis=0)
    return replace(
        problem,
        X=problem.X[rows],
        y=problem.y[rows],
        folds=problem.folds[rows],
        fold_training={fold: mask[rows] for fold, mask in problem.fold_training.items()},
    )


def _in_file_order(split: Split, dataset: Dataset) -> Split:
    """As scikit-learn's own cross-validation would hand the rows over."""
    order = np.argsort(file_places(dataset)[split.train], kind="stable")
    rows = {name: getattr(split, name)[order] for name in ("train", "X", "y", "folds")}
    masks = {fold: mask[order] for fold, mask in split.fold_training.items()}
    return replace(split, fold_training=masks, **rows)


@dataclass(frozen=True)
class Fitted:
    learner: Learner
    problem: Problem
    tuned: Tuned
    training: Training
    model: Any

    def respond(self, X: Array, response: Response) -> Array:
        """For rows of the dataset, in the target's own unit."""
        answer = respond(self.model, self.training.transform(X), response, self.problem.positive)
        return answer if self.problem.classes else answer * self.problem.unit


def tune_and_fit(trial: Trial, dataset: Dataset, learner: Learner, split: Split) -> Fitted:
    learner = for_dataset(as_budgeted(learner, trial, dataset), dataset)
    # A user's estimator may draw from the global generators.
    random.seed(trial.stream("global"))
    np.random.seed(trial.stream("global"))
    split = _in_file_order(split, dataset) if learner.is_users else split
    problem = make_problem(trial, dataset, learner, split)
    tuned = learner.tune(learner, _sampled(problem) if trial.protocol.tuning_rows else problem)
    training = problem.training()
    model = learner.fitter(problem)(tuned.params, training, trial.stream("refit"))
    return Fitted(learner, problem, tuned, training, model)


def _inspect(fitted: Fitted) -> Inspection:
    inspect = fitted.learner.inspect
    measures, details = inspect(fitted.model, fitted.training) if inspect else ({}, {})
    if not fitted.problem.out_of_bag_is_valid:
        measures = {k: value for k, value in measures.items() if not k.startswith("out_of_bag")}
    sources = fitted.training.preprocessor.sources
    if len(details.get("importance", ())) == len(sources):  # a mark counts for its column
        details["importance"] = np.bincount(sources, details["importance"]).round(4).tolist()
    return Inspection(measures, details)


def _measure(trial: Trial, dataset: Dataset, learner: Learner) -> Record:
    split = make_split(dataset, trial)
    fitted = tune_and_fit(trial, dataset, learner, split)
    tuned, X, truth = fitted.tuned, dataset.X[split.test], dataset.y[split.test]
    prediction: Response = "label" if dataset.classes else "value"
    kinds = dict.fromkeys([prediction, fitted.problem.metric.response])
    responses: dict[str, Array] = {kind: fitted.respond(X, kind) for kind in kinds}
    scores, seen = _test_scores(dataset, truth, responses), _inspect(fitted)
    sizes = {"n_train": split.untreated_rows, "n_test": len(truth), "changed": split.changed}
    return Record(
        trial.key,
        seconds=0,
        engine=tuned.engine,
        params=plain(spelt_out(tuned.params)),
        cv_score=tuned.cv_score,
        test_score=scores[trial.metric],
        measures=scores | seen.measures | sizes,
        surface=plain(tuned.surface),
        details=tuned.details | seen.details,
        split=split.digest,
        rows=split.test.tolist(),
        guess=dataset.best_guess(split.train),
        truth=truth.tolist(),
        predictions=responses[prediction].tolist(),
        scores=responses["score"].tolist() if "score" in responses else [],
    )


def _test_scores(dataset: Dataset, truth: Array, responses: dict[str, Array]) -> dict[str, float]:
    both_classes = len(np.unique(truth)) > 1
    return {
        name: float(metric.over_folds([truth], [responses[metric.response]], dataset.positive))
        for name, metric in METRICS.items()
        if dataset.task in metric.tasks
        and metric.response in responses
        and (both_classes or metric.tasks != ("binary",))
    }

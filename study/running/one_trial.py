"""One trial: tune on the training rows, refit the winner, and score it once on the test rows."""

import random
import time
import warnings
from dataclasses import replace

import numpy as np

from study.learners.learner import Inspection, Learner
from study.learners.problem import Problem
from study.learners.search import respond
from study.model.dataset import Array, Dataset
from study.model.trial import Record, Trial
from study.protocol.metrics import METRICS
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
    return Problem(
        X=split.X,
        y=split.y,
        folds=split.folds,
        fold_training=split.fold_training,
        categorical=dataset.categorical,
        classes=len(dataset.classes),
        positive=dataset.positive,
        independent_rows=dataset.has_independent_rows,
        preprocessing=trial.preprocessing,
        clip_sd=trial.protocol.clip_sd,
        encoding=learner.encoding,
        remedy=REMEDIES[trial.remedy],
        metric=METRICS[trial.metric],
        engine=trial.protocol.engine,
        seed=trial.stream("search"),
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


def _measure(trial: Trial, dataset: Dataset, learner: Learner) -> Record:
    # A user's estimator may draw from the global generators.
    random.seed(trial.stream("global"))
    np.random.seed(trial.stream("global"))
    split, learner = make_split(dataset, trial), as_budgeted(learner, trial, dataset)
    problem = make_problem(trial, dataset, learner, split)
    tuned = learner.tune(learner, _sampled(problem) if trial.protocol.tuning_rows else problem)
    training = problem.training()
    model = learner.fitter(problem)(tuned.params, training, trial.stream("refit"))

    X_test, truth = training.transform(dataset.X[split.test]), dataset.y[split.test]
    prediction = "label" if dataset.classes else "value"
    responses = {
        kind: respond(model, X_test, kind, dataset.positive)  # type: ignore[arg-type]
        for kind in dict.fromkeys([prediction, problem.metric.response])
    }
    scores = _test_scores(dataset, truth, responses)
    seen = learner.inspect(model, training) if learner.inspect else Inspection({}, {})
    measures = {
        name: value
        for name, value in seen.measures.items()
        if problem.out_of_bag_is_valid or not name.startswith("out_of_bag")
    }
    sizes = {"n_train": split.untreated_rows, "n_test": len(truth), "changed": split.changed}
    return Record(
        trial.key,
        seconds=0,
        engine=tuned.engine,
        params=tuned.params,
        cv_score=tuned.cv_score,
        test_score=scores[trial.metric],
        measures=scores | measures | sizes,
        surface=tuned.surface,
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

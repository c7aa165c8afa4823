"""Tuning a learner's hyperparameters on a split's training rows, and refitting the best.

The final fit does so on all training rows. It gives the model that `fit` saves, and whose
coefficients a report shows.
"""

import random
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from study.core.dataset import Array, Dataset
from study.core.plain_data import plain
from study.core.trial import Record, Trial
from study.evaluation.fewer_columns import taking_only
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.remedies import REMEDIES
from study.evaluation.resampling import resampling_of
from study.evaluation.steps import power_of_two_scale
from study.evaluation.treatments import Split, split_of
from study.learners.blending.estimator import Member
from study.learners.blending.weights import tuned_blend
from study.learners.learner import Learner, expand_combination
from study.learners.linear.coefficients import Term, is_linear, linear_terms
from study.learners.probabilities import calibrate, has_probabilities, own_probabilities
from study.learners.problem import Problem, Training
from study.learners.refit_scale import on_scale_of_refit
from study.learners.risks import RiskPolicy, RiskRule, Source, on_scale_of_rows
from study.learners.search import Tuned, respond, rounded
from study.learners.selection import sizes_to_try, smallest_good_size, with_selections
from study.learners.user.input_form import for_dataset
from study.learners.user.text_input import with_steps
from study.metrics.metric import Response
from study.metrics.registry import METRICS, gives_risks, keeps_own_labels
from study.stats.weighted import weights_of
from study.studies.budget import as_budgeted
from study.studies.members import member_trials

FEW_ROWS = 10  # of a class. With half as many, a learner may give it quite other scores.


def make_problem(trial: Trial, dataset: Dataset, learner: Learner, split: Split) -> Problem:
    """Gather what a hyperparameter search needs. It holds no test row, so none can leak."""
    remedy = REMEDIES[trial.remedy]
    marks = trial.protocol.missing_cells == "mark" and learner.encoding != "frame"
    outliers, most_sd = trial.protocol.outliers, trial.protocol.clip_sd
    preprocessor = Preprocessor(
        dataset.categorical,
        trial.preprocessing,
        most_sd if outliers == "clip" else None,
        learner.encoding,
        marked=np.isnan(split.X).sum(axis=0) > 0 if marks else None,
        # An estimator that was tried out on a complete table may not take a blank.
        always_fills=remedy.needs_every_cell or not np.isnan(dataset.X).any(),
    )
    weights = dataset.training_weights(split.train)
    if weights is not None and dataset.classes:
        weights = on_scale_of_rows(weights, split.y)
    return Problem(
        X=split.X,
        y=split.y,
        folds=split.folds,
        fold_training=split.fold_training,
        classes=len(dataset.classes),
        positive=dataset.positive,
        independent_rows=resampling_of(trial.protocol, dataset).dataset.has_independent_rows,
        preprocessor=with_steps(preprocessor, learner, dataset),
        remedy=remedy,
        metric=METRICS[trial.metric],
        engine=trial.protocol.engine,
        seed=trial.seed_for("search"),
        target_scale=1.0
        if dataset.classes or learner.is_users
        else float(power_of_two_scale(split.y.std())),
        deletes_beyond=most_sd if outliers == "delete" else None,
        risks=_risk_policy(trial, dataset, learner, split, weights) if dataset.classes else None,
        weights=weights,
    )


def _risk_policy(
    trial: Trial, dataset: Dataset, learner: Learner, split: Split, weights: Array | None
) -> RiskPolicy | None:
    """Decide how probabilities are calibrated and become labels. None if the trial needs none."""
    metric, threshold = METRICS[trial.metric], trial.protocol.threshold
    if not gives_risks(trial.protocol):
        return None
    # A user's estimator scores as in scikit-learn, unless a remedy of ours has skewed it, or it
    # has learned the sample's class shares for want of weights.
    is_left_alone = learner.is_users and trial.remedy == "none"
    is_left_alone &= weights is None or learner.takes_weights(regression=False)
    source: Source = "scores"
    if has_probabilities(learner.example(regression=False)) and learner.gives_log_odds:
        source = "own" if is_left_alone else "log-odds"
    resampling = resampling_of(trial.protocol, dataset)
    expected = resampling.like_new_rows(split.train, split.folds)
    rows = np.bincount(split.y[expected], minlength=len(dataset.classes))
    counts = np.bincount(split.y[expected], weights_of(weights, expected), len(rows))
    is_sampled = bool((split.folds[expected] < 0).any())
    halves_a_rare_class = len(split.fold_training) == 2 and rows.min() < FEW_ROWS
    folds_differ = is_sampled or resampling.folds_differ_from_refit or halves_a_rare_class
    return RiskPolicy(
        source,
        dataset.positive,
        counts,
        threshold,
        evens_classes=metric.evens_classes(dataset.task),
        keeps_labels=is_left_alone and keeps_own_labels(trial.protocol),
        breaks_ties=not learner.is_users,
        is_sampled=is_sampled,
        folds_differ_from_refit=folds_differ and source != "own",
    )


def tuning_sample(problem: Problem) -> Problem:
    """Drop the rows that are in no tuning fold, which an out-of-bag step would still use."""
    rows = np.any([problem.folds >= 0, *problem.fold_training.values()], axis=0)
    return replace(
        problem,
        X=problem.X[rows],
        y=problem.y[rows],
        folds=problem.folds[rows],
        weights=weights_of(problem.weights, rows),
        fold_training={fold: mask[rows] for fold, mask in problem.fold_training.items()},
    )


def _in_users_order(split: Split, dataset: Dataset, trial: Trial) -> Split:
    """Order the training rows as scikit-learn's own cross-validation would hand them over."""
    places = dataset.file_places
    if not trial.is_final:
        places = resampling_of(trial.protocol, dataset).places_in_training(trial.fold)
    order = np.argsort(places[split.train], kind="stable")
    rows = {name: getattr(split, name)[order] for name in ("train", "X", "y", "folds")}
    masks = {fold: mask[order] for fold, mask in split.fold_training.items()}
    return replace(split, fold_training=masks, **rows)


@dataclass(frozen=True)
class Fitted:
    """A tuned and refitted model, with the preprocessing and calibration that it predicts by."""

    learner: Learner
    problem: Problem  # as it was tuned on
    tuned: Tuned
    training: Training
    model: Any
    timings: dict[str, float]
    by_size: tuple["Fitted", ...] = ()  # under selection, one for each number of columns tried

    @property
    def kept(self) -> Array:
        """The places of the selected columns, the best first."""
        assert self.problem.kept
        return self.problem.kept[-1]

    def respond(self, X: Array, response: Response) -> Array:
        """Predict labels, scores, probabilities or values for rows of the dataset.

        Values are in the target's own unit. Probabilities are [class, row].
        """
        if response == "probabilities":
            return self.probabilities(X).T
        rows = self.training.transform(X)
        if response == "label" and self.risks and not self.risks.keeps_labels:
            return self.risks.labels(self.model, rows)
        answer = respond(self.model, rows, response, self.problem.positive)
        return answer if self.problem.classes else answer * self.problem.target_scale

    @cached_property
    def risks(self) -> RiskRule | None:
        """The calibration and threshold, fitted on the out-of-fold logits, if there are any."""
        problem = self.problem
        if not problem.risks or self.tuned.logits is None:
            return None
        truth = np.concatenate(problem.truths)
        return problem.risks.rule(self._logits, truth, problem.scored_weights)

    @cached_property
    def _logits(self) -> Array:
        """The out-of-fold logits, on the scale of the refitted model."""
        problem = self.problem
        assert problem.risks and self.tuned.logits is not None
        if not problem.risks.folds_differ_from_refit:
            return self.tuned.logits
        fit = self.learner.fitter(problem)
        return on_scale_of_refit(problem, self.tuned, fit, self.model, self.training)

    @property
    def out_of_fold(self) -> Array:
        """For the tuning folds' rows: calibrated probabilities as [class, row], or values."""
        assert self.tuned.responses is not None
        return self.risks.of_logits(self._logits) if self.risks else self.tuned.responses

    @cached_property
    def calibrator(self) -> Any:
        """A fallback source of probabilities, for a classifier with no `risks` and none itself."""
        if not self.problem.classes or self.risks or has_probabilities(self.model):
            return None
        return calibrate(self.problem, self.learner.fitter(self.problem), self.tuned.params)

    def probabilities(self, X: Array) -> Array:
        """Predict the class probabilities, as [row, class]."""
        rows = self.training.transform(X)
        if self.risks:
            return self.risks.probabilities(self.model, rows)
        return own_probabilities(self.model, self.calibrator, rows, self.problem.classes)


def tune_and_fit(
    trial: Trial,
    dataset: Dataset,
    learner: Learner,
    split: Split,
    done: dict[str, Fitted] | None = None,
) -> Fitted:
    """Search the hyperparameters on the inner folds, and refit the best on all training rows.

    A blend puts its members into `done`, by the keys of their trials, which then reuse them.
    """
    done = {} if done is None else done
    if trial.key in done:
        return done[trial.key]
    if learner.members:
        own = member_trials(trial, dataset, learner)
        done |= {each.key: tune_and_fit(each, dataset, member, split) for each, member in own}
        return _blend(trial, dataset, learner, split, [done[each.key] for each, _ in own])
    sizes = sizes_to_try(trial.protocol.select, len(dataset.columns))
    learner = for_dataset(learner, dataset)
    # A user's estimator may draw from the global generators.
    random.seed(trial.seed_for("global"))
    np.random.seed(trial.seed_for("global"))
    split = _in_users_order(split, dataset, trial) if learner.is_users else split
    problem = make_problem(trial, dataset, learner, split)
    if not trial.protocol.select:
        return _tune_and_fit(trial, as_budgeted(learner, trial, sizes[0]), problem)
    start = perf_counter()
    by_size = [
        _tune_and_fit(trial, as_budgeted(learner, trial, size), selected)
        for size, selected in zip(sizes, with_selections(problem, sizes), strict=True)
    ]
    best = by_size[smallest_good_size(by_size[0].problem, [each.tuned for each in by_size])]
    timings = best.timings | {"tuning": round(perf_counter() - start - best.timings["fit"], 4)}
    return replace(best, timings=timings, by_size=tuple(by_size))


def _tune_and_fit(trial: Trial, learner: Learner, problem: Problem) -> Fitted:
    searched = tuning_sample(problem) if trial.protocol.tuning_rows else problem
    start = perf_counter()
    tuned = learner.untuned if trial.skips_cv else learner.tune(searched)
    tuning = perf_counter() - start
    if problem.weights is not None and not learner.takes_weights(not problem.classes):
        tuned = replace(tuned, details=tuned.details | {"ignores_weights": True})
    training = problem.training()
    model = learner.fitter(problem)(tuned.params, training, trial.seed_for("refit"))
    timings = {"tuning": round(tuning, 4), "fit": round(perf_counter() - start - tuning, 4)}
    return Fitted(learner, searched, tuned, training, model, timings)


def _blend(
    trial: Trial, dataset: Dataset, learner: Learner, split: Split, members: list[Fitted]
) -> Fitted:
    """Weigh the fitted members. Each prepares its own input, so the blend gets the plain cells."""
    start, protocol = perf_counter(), trial.protocol.with_defaults_for("outliers")
    trial = replace(trial, preprocessing="raw", remedy="none", protocol=protocol)
    learner = replace(learner, encoding="frame", steps=())
    problem = make_problem(trial, dataset, learner, split)
    if problem.risks:  # each member is on the scale of its refit already
        problem = replace(problem, risks=replace(problem.risks, folds_differ_from_refit=False))
    parts = [(each.training.preprocessor, each.model) for each in members]
    if trial.protocol.select:  # all members have one ranking, so the longest list holds the others
        kept = max((each.kept for each in members), key=len)
        problem = replace(problem, kept={-1: kept})
        parts = [(taking_only(preprocessor, np.sort(kept)), model) for preprocessor, model in parts]
    searched = tuning_sample(problem) if trial.protocol.tuning_rows else problem
    tuned = tuned_blend(searched, {each.learner.name: each.out_of_fold for each in members})
    weighed = zip(parts, members, tuned.params.values(), strict=True)
    settings = {"members": [Member(*part, each.risks, float(w)) for part, each, w in weighed]}
    training = problem.training()
    model = learner.fitter(problem)(settings, training, trial.seed_for("refit"))
    timings = {name: sum(each.timings[name] for each in members) for name in ("tuning", "fit")}
    timings["tuning"] += perf_counter() - start
    tuned = replace(tuned, params={name: round(w, 3) for name, w in tuned.params.items()})
    fitted = Fitted(learner, searched, tuned, training, model, timings)
    return replace(fitted, by_size=(fitted,) * bool(trial.protocol.select))


def selection_details(fitted: Fitted, dataset: Dataset, test: Array) -> dict[str, Any]:
    """For a record: the kept columns, best first, and the CV and held-out score at each size."""
    if not fitted.by_size:
        return {}
    metric, truth = fitted.problem.metric, dataset.y[test]
    found: dict[str, Any] = {
        "kept": fitted.kept.tolist(),
        "sizes": [len(each.kept) for each in fitted.by_size],
        "cv": [each.tuned.cv_score for each in fitted.by_size],
    }
    if len(test) and metric.is_defined(truth, dataset.positive):
        answers = [each.respond(dataset.X[test], metric.response) for each in fitted.by_size]
        weights = weights_of(dataset.weights, test)
        found["test"] = rounded(metric.compute(truth, np.array(answers), dataset.positive, weights))
    return {"selection": found}


def final_split(dataset: Dataset, trial: Trial) -> Split:
    """Make the split that trains on every row outside the test file, and tests on none."""
    rows = dataset.outside_test_file
    return split_of(dataset, trial, rows, rows[:0])


def terms_of(fitted: Fitted, dataset: Dataset) -> list[Term]:
    """The coefficients of a linear model. Empty for any other."""
    if not is_linear(fitted.learner.settings, fitted.learner.is_users):
        return []
    preprocessor = fitted.training.preprocessor
    return linear_terms(
        fitted.model, preprocessor, dataset, fitted.problem.target_scale, fitted.risks
    )


def final_record(trial: Trial, dataset: Dataset, learner: Learner) -> Record:
    """Tune and fit on all training rows, and record the hyperparameters and coefficients."""
    fitted = tune_and_fit(trial, dataset, learner, final_split(dataset, trial))
    details = {"terms": [list(term) for term in terms_of(fitted, dataset)]}
    details |= selection_details(fitted, dataset, np.zeros(0, int))
    return Record(
        trial.key, 0, params=plain(expand_combination(fitted.tuned.params)), details=details
    )

"""Writes a run's methods for a manuscript, from the run's own settings."""

from collections.abc import Iterator, Mapping

import numpy as np

from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.analysis.stability import variants_of
from study.core.checks.runs import budget_cuts
from study.core.wording import counted, listing
from study.evaluation.remedies import REMEDIES
from study.evaluation.resampling import Resampling
from study.evaluation.treatments import make_split
from study.reporting.text.inputs import has_choice, input_meanings, inputs_text
from study.reporting.text.notation import notation_of
from study.reporting.text.one_table import rows_and_columns, split_sizes
from study.reporting.text.phrases import (
    cluster_names,
    focus_methods,
    repeats_text,
    treatment_clause,
    untreated_note,
)
from study.reporting.text.risks import risk_methods
from study.reporting.text.selection_methods import selection_methods
from study.running.importance import MOST_COLUMNS
from study.stats.paired_tests import FEWEST_PAIRS
from study.studies.budget import cuts
from study.studies.run import Run

MOST_NAMED = 6  # learners
PROPER_ADJECTIVES = ("Gaussian", "Bayesian")


def methods_paragraph(evidence: Evidence, own_rules: str = "") -> str:
    """Describe the data, design, input, tuning, experiments, tests and software.

    A layout may add sentences on its own tests, as `own_rules`.
    """
    run = evidence.run
    paragraphs = [
        [*_design(evidence), *_splitting(evidence), *_roles(evidence)],
        [*_input_sentences(evidence), *_missing_cells(evidence)],
        [*selection_methods(run), *_tuning(evidence), *_budgets(evidence)],
        [*_experiment_sentences(evidence), *_explanations(evidence)],
        [*_testing(evidence), own_rules],
    ]
    if len(run.datasets) == 1:
        paragraphs.insert(0, [*rows_and_columns(*run.datasets.values())])
    if run.invocations:
        paragraphs.append([f"The software was {software(versions_in_use(run))}."])
    return "\n\n".join(filter(None, (" ".join(filter(None, part)) for part in paragraphs)))


def _design(evidence: Evidence) -> Iterator[str]:
    """Say which learners were compared, on how many datasets, and with which seed and variants."""
    run = evidence.run
    labels = [info.label for info in run.learners.values()]
    subject = listing(labels) if len(labels) <= MOST_NAMED else counted(len(labels), "learner")
    where = f" on {len(run.datasets)} datasets" * (len(run.datasets) > 1)
    seed = f"drawn from seed {run.study.protocol.seed}"
    parts = {evidence.resampling(name).seeded_parts for name in run.datasets}
    seeded = min(parts) if len(parts) == 1 else "any random splits and folds"
    if len(labels) == 1:
        yield f"We evaluated {subject}{where}, with {seeded} {seed}."
    else:
        which = "" if seeded == Resampling.seeded_parts else f"with {seeded} "
        yield f"We compared {subject}{where}. All had the same splits and folds, {which}{seed}."
    if variants := variants_of(evidence)[1:]:
        yield (
            f"The study was run as described here, and again under "
            f"{counted(len(variants), 'variant')}: {listing(variants)}."
        )


def _tuning(evidence: Evidence) -> Iterator[str]:
    """Say how the hyperparameters were chosen, in general and then for each learner."""
    run = evidence.run
    folds = "- or ".join(map(str, sorted(_tuning_folds(run))))
    if any(info.tuner.has_choice(info.space) for info in run.learners.values()):
        yield (
            f"On each training set, a learner's settings were chosen by {folds}-fold "
            "cross-validation (CV). It was then refitted, and scored once on the test rows."
        )
    else:
        yield (
            f"On each training set, a learner was scored by {folds}-fold cross-validation (CV), "
            "fitted on all its rows, and scored once on the test rows."
        )
    for learner in run.learners:
        yield from learner_methods(run, learner)


def _tuning_folds(run: Run) -> set[int]:
    """The numbers of tuning folds that the run used.

    For one table they are as drawn: a rare class or few groups leave fewer than were asked.
    """
    trials = list(run.default_plan.values())
    if len(run.datasets) > 1 or not trials:
        return {trial.protocol.folds for trial in trials} or {run.study.protocol.folds}
    splits = {(t.repeat, t.fold, t.metric): t for t in trials if not t.repeat and not t.level}
    (dataset,) = run.datasets.values()
    return {len(make_split(dataset, t).fold_training) for t in splits.values() or trials[:1]}


def learner_methods(run: Run, learner: str) -> Iterator[str]:
    """Describe one learner and its hyperparameter search, in its tuner's words."""
    info = run.learners[learner]
    plan = {cell: trial for cell, trial in run.default_plan.items() if cell.learner == learner}
    records = [r for cell in plan if (r := run.record(cell)) and r.status == "ok"]
    subject = info.label + (f" ({_in_a_sentence(info.about)})" if info.about.strip() else "")
    # A shipped learner's limit on its steps is a safeguard, and no part of the method.
    params = {k: v for k, v in info.space.params.items() if info.is_users or k != "max_iter"}
    yield from info.tuner.methods(
        subject, info.space._replace(params=params), list(plan.values()), records
    )
    if any(run.datasets[cell.dataset].categorical.any() for cell in plan):
        yield from info.tuner.on_categories(list(plan.values()))


def versions_in_use(run: Run) -> dict[str, str]:
    """The version of each library in the latest call, without optional ones that went unused."""
    estimators = " ".join(info.settings["estimator"].lower() for info in run.learners.values())
    is_used = {
        "lightgbm": any(word in estimators for word in ("lightgbm", "lgbm", "blend")),
        **dict.fromkeys(("xgboost", "xgboost-cpu"), "xgb" in estimators),
        "catboost": "catboost" in estimators,
        "imbalanced-learn": any(trial.remedy != "none" for trial in run.plan.values()),
    }
    return {k: v for k, v in run.invocations[-1]["versions"].items() if is_used.get(k, True)}


def software(versions: Mapping[str, str]) -> str:
    """List libraries with their versions, to stand within a sentence."""
    return listing([f"{name} {version}" for name, version in versions.items()])


def _in_a_sentence(about: str) -> str:
    """Lower the text's opening capital, unless that belongs to a name."""
    first = about.split()[0]
    is_plain_word = first.replace("-", "").isalpha() and first == first.capitalize()
    if is_plain_word and first not in PROPER_ADJECTIVES:
        return about[0].lower() + about[1:]
    return about


def _experiment_sentences(evidence: Evidence) -> Iterator[str]:
    """Describe each experiment: its metric, its change to the training rows, and any remedies."""
    for name in evidence.experiments:
        experiment = evidence.experiment(name)
        metric = notation_of(evidence.metric(name)).label
        if len(evidence.experiments) == 1:
            yield f"The measure for tuning and for comparing was {metric}."
        else:
            count = len(evidence.datasets(name))
            datasets = f"{counted(count, 'dataset')} with " * (len(evidence.run.datasets) > 1)
            yield (
                f"The experiment “{evidence.title(name)}” used {datasets}"
                f"{inputs_text(evidence, name)}, and tuned for {metric}."
            )
        if treatment := treatment_clause(evidence, name, experiment.levels):
            yield f"In this experiment, {treatment}."
            yield untreated_note(evidence, name)
        for learner, ways in experiment.extra_preprocessing.items():
            if ways and learner in evidence.learners(name):
                yield f"For comparison, {evidence.label(learner)} also got {listing(ways)} input."
        if experiment.remedies != ("none",):
            remedies = listing([REMEDIES[remedy].label for remedy in experiment.remedies])
            yield f"It compared {remedies}, each applied within the folds."


def _explanations(evidence: Evidence) -> Iterator[str]:
    """Say how probabilities, feature importance and added value were computed."""
    run = evidence.run
    details = [record.details for record in run.records.values()]
    wide = [own["wide_importance"] for own in details if "wide_importance" in own]
    explained = wide or any(
        trial.protocol.explain and len(run.datasets[cell.dataset].columns) <= MOST_COLUMNS
        for cell, trial in run.default_plan.items()
    )
    yield from risk_methods(evidence)
    if explained:
        yield (
            "A column's importance was how much the score worsened when that column was permuted "
            "among the held-out rows."
        )
    if any(len(own["columns"]) < own["used"] for own in wide):
        yield (
            "Where a model used too many columns for that, the most promising were chosen from "
            "the model and its training rows, and the others counted as 0."
        )
    if run.study.added_value:
        yield (
            f"To measure the added value of {listing(run.study.added_value)}, each learner was "
            "tuned and scored again on the same splits, with that left out."
        )


def _splitting(evidence: Evidence) -> Iterator[str]:
    """Say how each dataset was split into training and test rows."""
    datasets = evidence.datasets()
    ways: dict[str, list[str]] = {}
    for name in datasets:
        sentence = evidence.resampling(name).sentence(repeats_text(evidence, [name]))
        ways.setdefault(sentence, []).append(name)
    for sentence, names in ways.items():
        is_general = len(ways) == 1 and len(names) > 1
        place = "For validation" if len(datasets) == 1 else f"On {listing(names)}"
        yield f"{'On each dataset' if is_general else place}, {sentence}."
    if len(datasets) == 1:
        yield split_sizes(evidence, datasets[0])
    if grouped := [
        name for name in datasets if evidence.resampling(name).dataset.groups is not None
    ]:
        subject = f"In {listing(grouped)}, groups"
        if (
            len(datasets) == 1
            and (groups := evidence.resampling(grouped[0]).dataset.groups) is not None
        ):
            subject = f"All {groups.max() + 1:,} groups"
        yield f"{subject} of rows were kept whole in every split and fold."


def _roles(evidence: Evidence) -> Iterator[str]:
    """Say how places, centres, weights and follow-up were taken into account."""
    datasets = evidence.run.datasets
    for name, dataset in datasets.items():
        if sentences := " ".join(filter(None, (data.methods for data in dataset.role_data))):
            yield f"For {name}: {sentences}" if len(datasets) > 1 else sentences
    if unweighted := learners_without_weights(evidence.run):
        yield (
            f"{listing(unweighted)} could not take weights, and so had them only in tuning, "
            "calibration and scoring."
        )


def learners_without_weights(run: Run) -> list[str]:
    """The labels of the learners that were fitted on weighted rows as if all weighed the same."""
    records = ((cell.learner, run.record(cell)) for cell in run.default_plan)
    names = {name for name, record in records if record and "ignores_weights" in record.details}
    return [info.label for name, info in run.learners.items() if name in names]


def _budgets(evidence: Evidence) -> Iterator[str]:
    """Say where tuning was cut down to save time."""
    cut: dict[str, list[str]] = {}
    for name in evidence.datasets():
        if found := cuts(evidence.run, name):
            cut.setdefault(listing(budget_cuts(found)), []).append(name)
    for how, names in cut.items():
        where = f" on {listing(names)}" * (len(evidence.run.datasets) > 1)
        yield f"To save time{where}, tuning used {how}."


def _input_sentences(evidence: Evidence) -> Iterator[str]:
    """Say how the columns were scaled and encoded for each learner."""
    run = evidence.run
    if len(evidence.experiments) == 1:
        yield f"We used {inputs_text(evidence, evidence.experiments[0])}."
    for way, meaning in input_meanings(evidence).items():
        yield f"{way.capitalize()} input means {meaning}."
    if any(has_choice(evidence, name) for name in evidence.experiments):
        yield (
            "Where a learner had several kinds of input, each split took the one with the best CV "
            "score, so the test rows played no part in the choice."
        )
    encodings: dict[str, list[str]] = {}
    for info in run.learners.values():
        encodings.setdefault(info.settings["encoding"], []).append(info.label)
    if "one-hot" in encodings and any(data.categorical.any() for data in run.datasets.values()):
        yield f"For {listing(encodings['one-hot'])}, categories were coded as indicators."
    if "frame" in encodings:
        own = listing(encodings["frame"])
        yield f"For {own}, the columns kept their own names and types wherever it could take them."
    behind: dict[str, list[str]] = {}
    for info in run.learners.values():
        if steps := info.settings.get("steps"):
            behind.setdefault(", and then ".join(steps), []).append(info.label)
    for steps, labels in behind.items():
        yield f"For {listing(labels)}, that input then went through {steps}."
    yield "All preprocessing was fitted on the training rows of each fold or split only."


def _missing_cells(evidence: Evidence) -> Iterator[str]:
    """Say how missing values were handled, for the kinds of column that have any."""
    run = evidence.run
    makes_blanks = any(trial.treatment == "missing-cells" for trial in run.plan.values())
    gaps = [(d, np.isnan(d.X).any(axis=0) | makes_blanks) for d in run.datasets.values()]
    numbers = sum(int((has & ~data.categorical).sum()) for data, has in gaps)
    marks = any(trial.protocol.missing_cells == "mark" for trial in run.default_plan.values())
    if any((has & data.categorical).any() for data, has in gaps):
        yield f"A missing category {'was a level of its own' if marks else 'became the mode'}."
    if numbers:
        marked = ", and marked in one more column" * marks
        if marks and len(gaps) == 1 and not makes_blanks:
            inputs = len(gaps[0][0].columns) + numbers
            marked += f", so that a learner saw up to {inputs} attributes"
        yield f"A missing number was filled with the median{marked}."


def _testing(evidence: Evidence) -> Iterator[str]:
    """Say which statistical tests were used, and how they were adjusted."""
    run = evidence.run
    difference = "A difference on one dataset" if len(run.datasets) > 1 else "A difference"
    retrained = any(evidence.resampling(name).retrains for name in run.datasets)
    yield (
        f"{difference} was judged by a t-test whose standard error came from the influence of "
        f"each {cluster_names(evidence)} on the held-out scores"
        + (", allowing for its use in training too." if retrained else ".")
    )
    broad = [
        name
        for name in evidence.experiments
        if len(evidence.distinct(evidence.datasets(name))) >= FEWEST_PAIRS
    ]
    if broad:
        yield (
            "Differences across datasets were judged by paired sign-flip permutation tests, "
            "whose intervals hold every difference that the test does not reject."
        )
    if any(len(evidence.learners(name)) > 2 for name in broad):
        yield (
            "Three or more learners were also ranked on each dataset, and their mean ranks were "
            "compared by the Friedman test."
        )
    yield "All tests were two-sided at the 5% level."
    if len(run.learners) > 1 or len(run.datasets) > 1:
        yield "Tests that were made together were adjusted by Holm's (1979) method."
    yield from focus_methods(Comparison(evidence, evidence.experiments[0]))

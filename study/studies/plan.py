"""The trials of a study: a pure function of the study, its datasets and its learners."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from study.core.dataset import Dataset
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.protocol import Protocol
from study.core.trial import Cell, Plan, Trial, digest
from study.evaluation.resampling import Resampling, resampling_of
from study.evaluation.treatments import TREATMENTS
from study.learners.learner import Learner
from study.learners.linear.coefficients import is_linear
from study.learners.probabilities import has_probabilities
from study.learners.user.input_form import naming_of
from study.learners.user.text_input import steps_read_text
from study.metrics.registry import METRICS
from study.studies.budget import budgeted
from study.studies.definition import WITHOUT_ADDED, Study
from study.studies.revisions import current_revision
from study.studies.run import Run

BASELINE = "generalisation"  # the experiment whose scores a rise is measured from
WHOLE = 1.0  # the level at which a learning curve ends, with the trials of generalisation


def cells(study: Study, datasets: Sequence[Dataset], suitable: Mapping[str, str]) -> Iterator[Cell]:
    """Yield every combination of experiment, dataset, learner, condition and split to be run.

    `suitable` gives each learner's suitable preprocessing.
    """
    runs = list(product(["", *study.variant], study.experiments))
    if study.added_value and BASELINE in study.experiments:
        runs.append((WITHOUT_ADDED, BASELINE))
    for (variant, name), dataset in product(runs, datasets):
        experiment = study.experiment_of(name, variant)
        if not _takes(study, name, dataset):
            continue
        splits = _splits(study, name, variant, dataset)
        for learner in filter(experiment.takes_learner, study.learners):
            levels = experiment.levels
            if 0 not in levels and _needs_own_baseline(study, name, dataset, learner):
                levels = (0.0, *levels)
            choices = [
                *experiment.preprocessings(suitable.get(learner, "raw")),
                *experiment.extra_preprocessing.get(learner, ()),
            ]
            for preprocessing, level, remedy, (repeat, fold) in product(
                choices, levels, experiment.remedies, splits
            ):
                treatment = experiment.treatment if 0 < level < WHOLE else "none"
                condition = preprocessing, treatment, level, remedy
                yield Cell(name, dataset.name, repeat, learner, *condition, variant, fold)


def _takes(study: Study, name: str, dataset: Dataset) -> bool:
    """Whether the named experiment runs on this dataset."""
    experiment = study.experiment[name]
    suits_task = dataset.task in TREATMENTS[experiment.treatment].tasks
    return suits_task and experiment.takes_dataset(dataset.name)


def _needs_own_baseline(study: Study, name: str, dataset: Dataset, learner: str) -> bool:
    """Whether a rise is wanted, and no untreated trial is otherwise tuned and scored alike."""
    experiment = study.experiment[name]
    is_claimed = any(arm.rise and arm.experiment == name for arm in study.arms)
    if not (TREATMENTS[experiment.treatment].damages or is_claimed):
        return False
    plain = study.experiment[BASELINE]
    return not (
        _takes(study, BASELINE, dataset)
        and plain.takes_learner(learner)
        and plain.treatment == "none"
        and study.metric_on(dataset, BASELINE) == study.metric_on(dataset, name)
        and set(experiment.preprocessing) == set(plain.preprocessing)
        and set(experiment.remedies) <= set(plain.remedies)
    )


def _splits(study: Study, name: str, variant: str, dataset: Dataset) -> list[tuple[int, int]]:
    """List the (repeat, outer fold) pairs that can be trained on and scored."""
    resampling = study.resampling_on(dataset, name, variant)
    if TREATMENTS[study.experiment[name].treatment].one_test_set:
        repeats = Resampling.usual_repeats if study.repeats == "auto" else study.repeats
        return [(repeat, resampling.folds - 1) for repeat in range(repeats)]
    repeats = resampling.default_repeats if study.repeats == "auto" else study.repeats
    splits = [
        s for s in product(range(repeats), range(resampling.folds)) if resampling.can_learn(*s)
    ]
    metric, classes = METRICS[study.metric_on(dataset, name)], len(dataset.classes)
    if not resampling.retrains or (classes and not metric.is_by_class):
        return splits
    suitable = [
        split
        for split in splits
        if metric.suits_test_set(dataset.y[resampling.split(*split)[1]], classes, dataset.positive)
    ]
    if splits and not suitable:
        needed, way_out = "targets that differ", f"or pass {option('metric', 'mae')}"
        if classes:
            needed, way_out = (
                "every class",
                f"merge the rare classes, or pass {option('metric', 'error')}",
            )
        raise StudyError(
            f"{dataset.name}: no test set would hold {needed}, which the metric needs. "
            f"Use fewer {option('outer_folds')}, {way_out}."
        )
    return suitable


def make_plan(
    study: Study,
    datasets: Sequence[Dataset],
    learners: Mapping[str, Learner],
    varied: Mapping[str, Mapping[str, Learner]],
) -> Plan:
    """Map each cell of the study to the trial that computes it.

    `varied` gives each learner as it is under those variants that change it.
    """
    named = {dataset.name: dataset for dataset in datasets}
    suitable = {name: learner.suitable_preprocessing for name, learner in learners.items()}
    has_users = any(learner.is_users or learner.steps for learner in learners.values())
    namings = {dataset.name: naming_of(dataset) if has_users else "" for dataset in datasets}

    @cache
    def first_trial(cell: Cell) -> Trial:
        learner = varied[cell.learner].get(cell.variant, learners[cell.learner])
        return _trial(study, cell, named[cell.dataset], learner, namings[cell.dataset])

    return {
        cell: replace(
            first_trial(replace(cell, repeat=0, fold=0)), repeat=cell.repeat, fold=cell.fold
        )
        for cell in cells(study, datasets, suitable)
    }


def _trial(study: Study, cell: Cell, dataset: Dataset, learner: Learner, naming: str) -> Trial:
    """Make a cell's trial, which holds only what decides its result."""
    experiment = study.experiment_of(cell.experiment, cell.variant)
    preprocessing = cell.preprocessing
    if preprocessing == "raw":
        preprocessing = study.variant_of(cell.variant).in_place_of_raw.get(
            cell.learner, preprocessing
        )
    if dataset.categorical.all():
        preprocessing = "raw"
    protocol = _protocol(study, cell, dataset, learner)
    if steps_read_text(learner, dataset):
        naming = digest([naming, [column.name for column in dataset.text_columns]])
    elif not learner.is_users:
        naming = ""
    trial = Trial(
        fingerprint=dataset.fingerprint,
        protocol=protocol if preprocessing == "scaled" else protocol.with_defaults_for("outliers"),
        repeat=cell.repeat,
        fold=cell.fold,
        treatment=cell.treatment,
        level=0.0 if cell.level == WHOLE else cell.level,
        treatment_options={o: getattr(experiment, o) for o in TREATMENTS[cell.treatment].options},
        preprocessing=preprocessing,
        draws=resampling_of(protocol, dataset).draws,
        naming=naming,
        remedy=cell.remedy,
        learner_digest=learner.identity,
        withheld=added_columns(study.added_value, dataset) if cell.variant == WITHOUT_ADDED else (),
        skips_cv=protocol.benchmark and not (protocol.select or _needs_cv(learner, dataset)),
    )
    return replace(trial, revision=current_revision(trial))


def _needs_cv(learner: Learner, dataset: Dataset) -> bool:
    """Whether inner CV must choose its hyperparameters or preprocessing, or calibrate it."""
    has_inputs = learner.is_bare and not dataset.categorical.all()
    keeps_probabilities = learner.is_users and has_probabilities(learner.example(regression=False))
    return len(learner.space.each_setting()) > 1 or has_inputs or not keeps_probabilities


def _protocol(study: Study, cell: Cell, dataset: Dataset, learner: Learner) -> Protocol:
    """Settle the protocol of a cell's trial.

    A setting that cannot change this trial is left at its default, so variants share it.
    """
    resampling = resampling_of(study.protocol_of(cell.variant), dataset)
    protocol = resampling.trial_protocol
    if resampling.dataset is dataset:
        protocol = protocol.with_defaults_for("repeated_rows")
    if study.experiment[cell.experiment].treatment != "none" and cell.level != WHOLE:
        protocol = protocol.with_defaults_for("explain")
    if not dataset.classes:
        protocol = protocol.with_defaults_for("calibration")
    makes_blanks = study.experiment[cell.experiment].treatment == "missing-cells"
    if not (makes_blanks or np.isnan(dataset.X).any()):
        protocol = protocol.with_defaults_for("missing_cells")
    if isinstance(protocol.select, int) and protocol.select >= len(dataset.columns):
        protocol = protocol.with_defaults_for("select")
    settled = {
        "metric": study.metric_on(dataset, cell.experiment),
        "engine": protocol.engine if learner.tuner.has_fast_engine else "sklearn",
    }
    return protocol.model_copy(update=settled | budgeted(study, cell.variant, dataset, learner))


def added_columns(names: Sequence[str], dataset: Dataset) -> tuple[int, ...]:
    """Return the sorted places of the columns that `added_value` names, or refuse the names."""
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
    """Find the column that a name means, whatever its case and spacing."""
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


def as_final(trial: Trial) -> Trial:
    """Turn a trial into the fit on all training rows, the same for every split of a learner."""
    return replace(trial, repeat=0, fold=0, is_final=True)


def final_plan(run: Run) -> Plan:
    """Plan the linear learners' fits on all training rows, whose coefficients a report shows.

    These follow from the run's plan, so a store keeps only their records.
    """
    linear = [
        name for name, info in run.learners.items() if is_linear(info.settings, info.is_users)
    ]
    return {
        replace(cell, repeat=0, fold=0): as_final(trial)
        for cell, trial in run.default_plan.items()
        if cell.learner in linear and cell.experiment == BASELINE and trial.protocol.explain
    }

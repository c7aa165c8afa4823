"""How tuning is cut down on a large or wide table. Testing and the refit never are."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from study.core.dataset import Dataset
from study.core.option_names import option
from study.core.protocol import Protocol
from study.core.trial import Trial
from study.evaluation.resampling import resampling_of
from study.learners.learner import Learner
from study.studies.definition import Study
from study.studies.run import Run

MANY_CELLS = 20_000  # above this, there are fewer folds and the grids follow the columns
FEWER_FOLDS = 5
TUNING_ROWS = 5_000


def budgeted(study: Study, variant: str, dataset: Dataset, learner: Learner) -> dict[str, Any]:
    """What the budget settles in one learner's protocol. Whatever the user set is left alone.

    A field leaves its default only where that changes the trial, so other trials keep their keys.
    """
    protocol, rows, columns = study.protocol_of(variant), *dataset.X.shape
    if protocol.budget == "auto":
        allowed: dict[str, Any] = {"tuning_rows": TUNING_ROWS}
        if rows * columns > MANY_CELLS:
            allowed |= {"folds": FEWER_FOLDS, "wide_grid": True}
        given = study.protocol.model_fields_set | study.variant.get(variant, {}).keys()
        protocol = protocol.model_copy(update={k: v for k, v in allowed.items() if k not in given})
    most_training_rows = round(rows * (1 - resampling_of(protocol, dataset).test_share))
    is_sampled = most_training_rows > (protocol.tuning_rows or rows)
    specs = study.learner.get(learner.name), study.variant_of(variant).learner.get(learner.name)
    set_by_user = {name for spec in specs if spec for name in (*spec.grid, *spec.params)}
    axes = learner.tuner.wide_axes(learner.space, columns).keys()
    return {
        "budget": "full",
        "folds": protocol.folds,
        "tuning_rows": protocol.tuning_rows if is_sampled else None,
        "wide_grid": protocol.wide_grid and bool(axes - set_by_user),
    }


def as_budgeted(learner: Learner, trial: Trial, dataset: Dataset) -> Learner:
    """The learner with the grid that this trial searches."""
    if not trial.protocol.wide_grid:
        return learner
    axes = learner.tuner.wide_axes(learner.space, len(dataset.columns))
    return replace(learner, grid=learner.grid | axes)


def cuts(run: Run, dataset: str) -> list[str]:
    """In words, how the planned tuning on this dataset departs from the study's full protocol."""
    protocols = {
        cell.learner: trial.protocol
        for cell, trial in run.default_plan.items()
        if cell.dataset == dataset
    }
    found = list(dict.fromkeys(_shared_cuts(protocols.values(), run.study.protocol)))
    for name in (name for name, protocol in protocols.items() if protocol.wide_grid):
        info = run.learners[name]
        axes = info.tuner.wide_axes(info.space, len(run.datasets[dataset].columns))
        found += [info.tuner.describe_wide_axes(axes, info.label)] if axes else []
    return found


def _shared_cuts(protocols: Iterable[Protocol], full: Protocol) -> Iterable[str]:
    for protocol in protocols:
        if protocol.folds != full.folds:
            yield f"{protocol.folds} folds in place of {full.folds}"
        if protocol.tuning_rows:
            yield f"a sample of about {protocol.tuning_rows:,} training rows (the refit uses all)"


def budget_line(run: Run, dataset: str) -> str:
    """What is printed before a run. Empty if the study has no budget and nothing is cut."""
    found = cuts(run, dataset)
    if not found and run.study.protocol.budget == "full":
        return ""
    cells = [cell for cell in run.default_plan if cell.dataset == dataset]
    repeats = 1 + max((cell.repeat for cell in cells), default=0)
    line = f"Budget for {dataset}: {repeats} repeat{'s' * (repeats > 1)}, "
    if not found:
        return f"{line}and the full tuning."
    way_out = (
        f" {option('budget', 'full')} tunes in full." if run.study.protocol.budget == "auto" else ""
    )
    return f"{line}and tuning with {'; '.join(found)}.{way_out}"

"""Resuming or extending a stored run: what a new request may change, and what is then covered."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from study.core.dataset import Dataset
from study.core.trial import Cell
from study.studies.definition import plain_metric
from study.studies.plan import cells
from study.studies.positive_classes import differs_only_in_positive
from study.studies.revisions import current_revision
from study.studies.run import Run

SCOPE_KEYS = {"title", "datasets", "skip_datasets", "learners"}  # of an experiment


def differences(stored: Run, new: Run) -> list[str]:
    """List why a new request cannot join the stored run: another protocol, or changed data."""
    was, now = _settings(stored), _settings(new)
    if was["folds"] != now["folds"]:  # said once, and not for each dataset too
        was = {key: value for key, value in was.items() if not key.startswith("folds on ")}
    changed = [
        f"{key} was {_shown(was[key])}, and is now {_shown(now[key])}"
        for key in was
        if key in now and was[key] != now[key]
    ]
    return changed + [
        _change_of(stored.datasets[name], dataset)
        for name, dataset in new.datasets.items()
        if dataset.fingerprint != stored.datasets.get(name, dataset).fingerprint
    ]


def _change_of(old: Dataset, new: Dataset) -> str:
    if old.positive is not None and differs_only_in_positive(old, new):
        was, now = new.classes[old.positive], new.classes[1 - old.positive]
        return f"the positive class of {new.name} was {was!r}, and is now {now!r}"
    return f"the data of {new.name} has changed, or an option that says how to read it"


def _shown(value: Any) -> str:
    return "the default" if value is None else str(value)


def _settings(run: Run) -> dict[str, Any]:
    """All settings that must stay the same within a run, under the names that messages use."""
    task = "classification" if any(d.classes for d in run.datasets.values()) else "regression"
    settings = {"study": run.study.name, "task": task, "quick": run.quick}
    # A budget counts by what it changes, so on a small table it is the full protocol.
    # `explain` changes no score.
    settings |= run.study.protocol.model_dump(exclude={"budget", "explain"})
    settings["metric"] = settings["metric"] or plain_metric(task == "classification")
    for cell, trial in run.plan.items():
        where = f"on {cell.dataset}" + (f" in {cell.variant}" if cell.variant else "")
        settings[f"folds {where}"] = trial.protocol.folds
        settings[f"tuning_rows {where}"] = trial.protocol.tuning_rows
        settings[f"wide_grid of {cell.learner} {where}"] = trial.protocol.wide_grid
    for name, changes in run.study.variant.items():
        settings[f"variant.{name}"] = {k: value for k, value in changes.items() if k != "about"}
    for name in dict.fromkeys(cell.experiment for cell in run.plan):
        keys = run.study.experiment[name].model_dump(mode="json", exclude=SCOPE_KEYS)
        settings |= {f"experiment.{name}.{key}": value for key, value in keys.items()}
    for name, info in run.learners.items():
        settings |= {f"learner.{name}.{key}": value for key, value in info.settings.items()}
    return settings


def added_to(stored: Run, new: Run) -> Run:
    """Merge a new request into a stored run, keeping the trials that the study still wants."""
    learners = stored.learners | new.learners

    def identity(cell: Cell) -> str:
        info = learners[cell.learner]
        return info.identity_by_variant.get(cell.variant, info.identity)

    # Edited code, ours or the user's, leaves the old trials stale in every cell, not just these.
    is_wanted = _still_wanted(stored, new)
    kept = {
        cell: replace(trial, learner_digest=identity(cell), revision=current_revision(trial))
        for cell, trial in stored.plan.items()
        if is_wanted(cell)
    }
    plan = kept | new.plan
    # What was not asked for again keeps the definition that its trials were made under.
    experiments = dict(new.study.experiment)
    for name in {cell.experiment for cell in kept} - {cell.experiment for cell in new.plan}:
        scope = {key: getattr(experiments[name], key) for key in SCOPE_KEYS}
        experiments[name] = stored.study.experiment[name].model_copy(update=scope)
    as_stored = stored.learners.keys() - new.learners.keys()
    specs = {name: spec for name, spec in new.study.learner.items() if name not in as_stored}
    specs |= {name: spec for name, spec in stored.study.learner.items() if name in as_stored}
    dataset_names, learner_names = {c.dataset for c in plan}, {c.learner for c in plan}
    return replace(
        new,
        study=new.study.model_copy(update={"experiment": experiments, "learner": specs}),
        datasets={n: d for n, d in (stored.datasets | new.datasets).items() if n in dataset_names},
        learners={name: info for name, info in learners.items() if name in learner_names},
        plan=plan,
        loaded=stored.loaded | new.loaded,
    )


def _still_wanted(stored: Run, new: Run) -> Callable[[Cell], bool]:
    """Make the test of whether a stored cell still belongs to the study."""
    was, now = stored.study, new.study
    entries = {source.key for source in was.datasets} - {source.key for source in now.datasets}
    datasets = {name for entry in entries for name in stored.loaded.get(entry, ())}
    learners = set(was.learners) - set(now.learners)
    most_repeats = float("inf")
    if now.repeats != was.repeats:
        most_repeats = 0 if now.repeats == "auto" else now.repeats

    def is_wanted(cell: Cell) -> bool:
        return (
            cell.experiment in now.experiments
            and now.experiment[cell.experiment].takes_dataset(cell.dataset)
            and now.experiment[cell.experiment].takes_learner(cell.learner)
            and cell.variant in ("", *now.variant)
            and cell.dataset not in datasets
            and cell.learner not in learners
            and cell.repeat < most_repeats
        )

    return is_wanted


def covers_study(run: Run) -> bool:
    """Whether the plan holds every trial of the study as it is defined."""
    entries = [source.key for source in run.study.datasets]
    if not all(entry in run.loaded for entry in entries):
        return False
    names = [name for entry in entries for name in run.loaded[entry]]
    # A dataset that no experiment takes may have left the run.
    experiments = [run.study.experiment[name] for name in run.study.experiments]
    names = [name for name in names if any(e.takes_dataset(name) for e in experiments)]
    if not all(name in run.datasets for name in names):
        return False
    suitable = {name: info.suitable_preprocessing for name, info in run.learners.items()}
    return all(c in run.plan for c in cells(run.study, [run.datasets[n] for n in names], suitable))

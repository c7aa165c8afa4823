"""Extra trials on other splits of a user's table: at random, like a map, and by centre.

They follow from a run's plan, so a store keeps only their records. Each kind forms a small run of
its own, which is analysed like any other. So they never mix with the run's scores, predictions or
exports, and play no part in the choice of a learner.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from study.core.dataset import Dataset
from study.core.trial import Plan
from study.evaluation.resampling import BY_CENTRE, LIKE_MAP, RANDOM, Resampling, resampling_of
from study.metrics.registry import METRICS
from study.studies.definition import plain_metric
from study.studies.plan import BASELINE
from study.studies.revisions import current_revision
from study.studies.run import Run


class Kind(NamedTuple):
    """The words for one kind of other splits."""

    name: str
    purpose: str  # completes "To ..."


KINDS = {
    BY_CENTRE: Kind("centres that are left out", "see how the models do at a new centre"),
    LIKE_MAP: Kind("splits that match the map", "estimate the score over the whole map"),
    RANDOM: Kind("random splits", "show what the choice of splits changes"),
}


def kinds_for(run: Run, name: str) -> list[str]:
    """The other splits that this dataset gets. There are none where the splits were given."""
    study, dataset = run.study, run.datasets[name]
    is_shipped = study.layout != "general" or study.protocol.benchmark or bool(dataset.doi)
    if is_shipped or dataset.splits or dataset.is_test is not None:
        return []
    has_found_centres = dataset.centres is not None and not dataset.centres.decide_splits
    is_not_random = resampling_of(study.protocol, dataset).audience is not None
    is_unlike_map = dataset.places is not None and dataset.places.map_clusters is not None
    kinds = [BY_CENTRE] * has_found_centres + [LIKE_MAP] * is_unlike_map + [RANDOM] * is_not_random
    return kinds if kinds and _first_split(run, name) else []


def other_runs(run: Run) -> Iterator[Run]:
    """A run for each dataset and each kind of other splits that it gets."""
    return (other_run(run, name, kind) for name in run.datasets for kind in kinds_for(run, name))


def other_run(run: Run, name: str, kind: str) -> Run:
    """One repeat of the dataset's untreated trials on other splits. Its plan may be empty."""
    dataset, templates = run.datasets[name], _first_split(run, name)
    resampling = _resampling(run, dataset, kind, next(iter(templates.values())).metric)
    withheld = _centre_column(dataset) if kind == BY_CENTRE else ()
    folds = _scored_folds(resampling) if len(withheld) < len(dataset.columns) else []
    plan: Plan = {}
    draws = resampling.draws
    changes = resampling.protocol.model_dump(include={"resampling", "outer_folds", "metric"})
    for cell, template in templates.items():
        protocol = template.protocol.model_copy(update=changes)
        if kind != BY_CENTRE:  # only its one score is wanted
            protocol = protocol.with_defaults_for("explain")
        trial = replace(template, protocol=protocol, draws=draws, withheld=withheld, repeat=0)
        trial = replace(trial, revision=current_revision(trial))
        plan |= {replace(cell, repeat=0, fold=fold): replace(trial, fold=fold) for fold in folds}
    study = run.study.model_copy(update={"protocol": resampling.protocol})
    return replace(run, study=study, datasets={name: dataset}, plan=plan)


def _first_split(run: Run, name: str) -> Plan:
    """One trial of the dataset for each learner, preprocessing and remedy, without a treatment."""
    if BASELINE not in run.study.experiment or run.study.experiment[BASELINE].treatment != "none":
        return {}
    return {
        replace(cell, repeat=0, fold=0): trial
        for cell, trial in run.default_plan.items()
        if (cell.experiment, cell.dataset) == (BASELINE, name)
    }


def _resampling(run: Run, dataset: Dataset, kind: str, metric: str) -> Resampling:
    """The other splits under the run's metric, or under a plain one where that does not suit."""

    def under(name: str) -> Resampling:
        changes = {"resampling": kind, "metric": name}
        return resampling_of(run.study.protocol.model_copy(update=changes), dataset)

    own = under(metric)
    grows_with_rows = metric == "sse"  # so test sets of other sizes cannot be compared
    if grows_with_rows or 2 * len(_scored_folds(own)) <= own.folds:
        return under(plain_metric(bool(dataset.classes)))
    return own


def _scored_folds(resampling: Resampling) -> list[int]:
    """The splits that can be trained on and scored."""
    data, metric = resampling.dataset, METRICS[resampling.protocol.metric or "error"]
    return [
        fold
        for fold in range(resampling.folds)
        if resampling.can_learn(0, fold)
        and metric.suits_test_set(
            data.y[resampling.split(0, fold)[1]], len(data.classes), data.positive
        )
    ]


def _centre_column(dataset: Dataset) -> tuple[int, ...]:
    """The place of the centres' column, if it is among the attributes."""
    assert dataset.centres
    name = dataset.centres.column
    return tuple(place for place, column in enumerate(dataset.columns) if column.name == name)

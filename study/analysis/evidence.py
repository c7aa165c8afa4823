"""A run's scores, looked up by arm and dataset.

An arm is one side of a comparison: a learner, its experimental condition, and which score counts.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from study.analysis.duplicate_datasets import originals
from study.core.dataset import Array
from study.core.planned_trials import in_order
from study.core.trial import Record
from study.evaluation.resampling import Resampling, resampling_of
from study.metrics.metric import Measure
from study.metrics.registry import METRICS, measure_of
from study.stats.paired_tests import mean_difference
from study.studies.definition import Arm, Experiment
from study.studies.other_splits import kinds_for, other_run
from study.studies.plan import BASELINE
from study.studies.run import Run

SplitNumber = tuple[int, int]  # its repeat, and its fold within that
Records = dict[SplitNumber, Record]


@dataclass(frozen=True)
class Sample:
    """One arm's scores on one dataset, and the records that they come from, by split."""

    values: dict[SplitNumber, float]
    records: Records
    untreated: Records = field(default_factory=dict)  # what a rise is measured from
    preprocessing: str = ""  # empty where each split chose its own

    @property
    def mean(self) -> float:
        if self.untreated:  # rises and falls that cancel are exactly zero
            return mean_difference(np.array(list(self.values.values())))
        return float(np.mean(list(self.values.values()))) if self.values else float("nan")


class Evidence:
    """An index of a run's finished trials, from which every analysis takes its scores."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._records: dict[tuple[object, ...], Records] = defaultdict(dict)
        self._planned: dict[str, dict[str, dict[str, None]]] = {}
        self._metrics: dict[str, str] = {}
        self._samples: dict[tuple[Arm, str], Sample] = {}
        self._other_splits: dict[str, dict[str, Evidence]] = {}
        self._repeats: dict[tuple[str, str, str], int] = defaultdict(int)
        for cell, trial in run.plan.items():
            self._metrics[cell.experiment] = trial.metric
            planned = self._planned.setdefault(cell.experiment, {"datasets": {}, "learners": {}})
            planned["datasets"][cell.dataset] = planned["learners"][cell.learner] = None
            pairing = cell.experiment, cell.dataset, cell.learner
            if not cell.variant:  # another resampling can have another number of repeats
                self._repeats[pairing] = max(self._repeats[pairing], cell.repeat + 1)
            place = cell.experiment, cell.dataset, cell.learner, cell.preprocessing
            records = self._records[*place, cell.level, cell.remedy, cell.variant]
            if (record := run.record(cell)) and record.status == "ok":
                records[cell.repeat, cell.fold] = record

    def repeats(self, datasets: list[str] | None = None) -> tuple[int, int]:
        """The fewest and the most repeats planned. They can differ in a run that grew in steps."""
        counts = [n for (_, name, _), n in self._repeats.items() if name in (datasets or [name])]
        return min(counts, default=0), max(counts, default=0)

    @property
    def is_even(self) -> bool:
        """Whether each experiment's learners all have the same datasets and repeats."""
        if any(
            self.learners_on_all_datasets(name) != self.learners(name) for name in self.experiments
        ):
            return False
        if self.run.study.repeats != "auto":
            return len(set(self._repeats.values())) == 1
        counts = {(experiment, dataset, n) for (experiment, dataset, _), n in self._repeats.items()}
        return len(counts) == len({count[:2] for count in counts})

    def resampling(self, dataset: str, variant: str = "") -> Resampling:
        return resampling_of(self.run.study.protocol_of(variant), self.run.datasets[dataset])

    def on_other_splits(self, dataset: str) -> dict[str, "Evidence"]:
        """The dataset's extra trials on random splits and on centres that are left out, by kind."""
        if dataset not in self._other_splits:
            self._other_splits[dataset] = {
                kind: Evidence(other_run(self.run, dataset, kind))
                for kind in kinds_for(self.run, dataset)
            }
        return self._other_splits[dataset]

    @cached_property
    def originals(self) -> dict[str, str]:
        """Each dataset's name, mapped to that of the first one with the same rows."""
        return originals(self.run.datasets[name] for name in self.datasets())

    def distinct(self, datasets: list[str]) -> list[str]:
        """Drop the duplicates: of datasets that hold the same rows, only the first stays."""
        first: dict[str, str] = {}
        for name in datasets:
            first.setdefault(self.originals[name], name)
        return list(first.values())

    def learners_on_all_datasets(self, experiment: str) -> list[str]:
        """The learners that are planned on all of the experiment's datasets."""
        datasets = self.datasets(experiment)
        return [
            learner
            for learner in self.learners(experiment)
            if all((experiment, dataset, learner) in self._repeats for dataset in datasets)
        ]

    @property
    def experiments(self) -> list[str]:
        return in_order(list(self._planned), list(self.run.study.experiments))

    def experiment(self, name: str) -> Experiment:
        return self.run.study.experiment[name]

    def title(self, experiment: str) -> str:
        return self.experiment(experiment).title or experiment

    def datasets(self, experiment: str | None = None, task: str | None = None) -> list[str]:
        """The planned datasets' names: the paper's by their numbers, then any others."""
        known = self.run.datasets
        planned = self._planned.get(experiment, {}).get("datasets", {}) if experiment else known
        chosen = [name for name in known if name in planned and task in (None, known[name].task)]
        return sorted(chosen, key=lambda name: known[name].number or np.inf)

    def learners(self, experiment: str) -> list[str]:
        planned = list(self._planned.get(experiment, {}).get("learners", {}))
        return in_order(planned, list(self.run.study.learners))

    def label(self, learner: str) -> str:
        """The learner's name as a report shows it."""
        info = self.run.learners.get(learner)
        if info is None:
            return learner
        return info.marked_label if info.is_users else info.label

    def metric(self, experiment: str) -> str:
        """The name of the metric that the experiment tunes for."""
        return self._metrics.get(experiment) or self.experiment(experiment).metric or "error"

    def measure(self, arm: Arm) -> Measure:
        return measure_of(arm.score, self.metric(arm.experiment))

    def preprocessings(self, experiment: str, learner: str) -> tuple[str, ...]:
        """The preprocessings among which the experiment chooses for this learner."""
        info = self.run.learners.get(learner)
        return self.experiment(experiment).preprocessings(
            info.suitable_preprocessing if info else "raw"
        )

    def arm(self, experiment: str, learner: str, **keys: object) -> Arm:
        """Make an arm: by default the test score, first remedy, and preprocessing chosen by CV."""
        keys = {"remedy": self.experiment(experiment).remedies[0]} | keys
        return Arm.model_validate({"experiment": experiment, "learner": learner, **keys})

    def means(self, arm: Arm, datasets: list[str]) -> Array:
        """The arm's mean score on each dataset."""
        return np.array([self.sample(arm, dataset).mean for dataset in datasets])

    def sample(self, arm: Arm, dataset: str) -> Sample:
        """The arm's score on each finished split of the dataset."""
        if (arm, dataset) not in self._samples:
            preprocessing = self._preprocessing(arm, dataset)
            self._samples[arm, dataset] = self._sample(arm, dataset, preprocessing)
        return self._samples[arm, dataset]

    def untreated(self, arm: Arm, dataset: str) -> Arm:
        """The control arm for a rise: level 0, or else generalisation under the same metric."""
        own = changed(arm, level=0.0, rise=False)
        is_planned = all(key in self._records for key in self._keys(own, dataset, ""))
        if is_planned or self.metric(arm.experiment) != self.metric(BASELINE):
            return own
        return changed(own, experiment=BASELINE)

    def _preprocessing(self, arm: Arm, dataset: str) -> str:
        """The arm's one preprocessing. Empty if each split chooses its own."""
        choices = [name for one in arm.learner for name in self.preprocessings(arm.experiment, one)]
        if arm.preprocessing == "cv":
            return choices[0] if len(set(choices)) == 1 else ""
        if arm.preprocessing not in ("best", "best-cv"):
            return arm.preprocessing
        judged = arm
        if arm.preprocessing == "best-cv":
            judged = changed(self.untreated(arm, dataset) if arm.rise else arm, score="cv")
        sign = 1 if self.measure(judged).lower_is_better else -1
        losses = {name: sign * self._sample(judged, dataset, name).mean for name in choices}
        return min(_scaled_first(choices), key=lambda name: _comparable(losses[name]))

    def _sample(self, arm: Arm, dataset: str, preprocessing: str) -> Sample:
        records = self._chosen(arm, dataset, preprocessing)
        values, untreated = _values(records, arm.score), {}
        if arm.rise:
            untreated = self._chosen(self.untreated(arm, dataset), dataset, preprocessing)
            before = _values(untreated, arm.score)
            values = {s: value - before[s] for s, value in values.items() if s in before}
        return Sample(values, records, untreated, preprocessing)

    def _keys(self, arm: Arm, dataset: str, preprocessing: str) -> list[tuple[object, ...]]:
        """The keys in `_records` of the candidates among which the arm chooses."""
        levels = self.run.study.experiment_of(arm.experiment, arm.variant).levels
        level = levels[-1] if arm.level is None else arm.level
        return [
            (arm.experiment, dataset, learner, candidate, level, arm.remedy, arm.variant)
            for learner in arm.learner
            for candidate in (
                [preprocessing]
                if preprocessing
                else _scaled_first(self.preprocessings(arm.experiment, learner))
            )
        ]

    def _chosen(self, arm: Arm, dataset: str, preprocessing: str) -> Records:
        """In each split that has all the candidates, the record with the best CV score."""
        candidates = [self._records.get(key, {}) for key in self._keys(arm, dataset, preprocessing)]
        loss = METRICS[self.metric(arm.experiment)].loss
        return {
            split: min(
                (c[split] for c in candidates),
                key=lambda record: loss(np.array(record.cv_score or 0.0)).item(),
            )
            for split in sorted(set.intersection(*map(set, candidates)))
        }


def changed(arm: Arm, **keys: object) -> Arm:
    """Copy an arm, with these fields changed."""
    return arm.model_copy(update=keys)


def _comparable(loss: float) -> float:
    """Round a loss so that rounding error cannot break a tie, in any unit. NaN comes last."""
    return np.inf if np.isnan(loss) else float(f"{loss:.12g}")


def _scaled_first(choices: Sequence[str]) -> list[str]:
    """Put "scaled" first, since the first wins a tie."""
    return sorted(choices, key=lambda name: name != "scaled")


def _values(records: Records, score: str) -> dict[SplitNumber, float]:
    """Read the named score from each split's record."""
    if score in ("bias", "variance"):
        return _bias_or_variance(records, score)
    own = {"test": "test_score", "cv": "cv_score", "seconds": "seconds"}
    if score in own:
        return {split: getattr(record, own[score]) for split, record in records.items()}
    return {r: record.measures[score] for r, record in records.items() if score in record.measures}


def _bias_or_variance(records: Records, score: str) -> dict[SplitNumber, float]:
    """Bias or variance under 0-1 loss, on a test set that the repeats share (Domingos, 2000).

    A row's main prediction is its most common one. Bias is how often that is wrong, with a tie
    counted in part. Variance is how often a repeat departs from it.
    """
    if len(records) < 2 or len({tuple(record.truth) for record in records.values()}) > 1:
        return {}
    truth = np.array(next(iter(records.values())).truth, int)
    labels = np.array([record.predictions for record in records.values()], int)
    votes = np.eye(max(truth.max(), labels.max()) + 1)[labels].sum(axis=0)
    is_main = votes == votes.max(axis=1, keepdims=True)
    share, rows = is_main / is_main.sum(axis=1, keepdims=True), np.arange(len(truth))
    return {
        split: 1 - float(share[rows, truth if score == "bias" else own].mean())
        for split, own in zip(records, labels, strict=True)
    }

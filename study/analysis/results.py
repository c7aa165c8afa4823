"""A run's records, looked up by arm: one side of a comparison."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from study.analysis.units import Unit, counted, level_text, unit_of
from study.data.dataset import Array
from study.experiments.treatments import TREATMENTS
from study.running.run import Run
from study.spec import Arm, Experiment
from study.trial import Record
from study.tuning.metrics import METRICS

Repeats = dict[int, Record]


@dataclass(frozen=True)
class Sample:
    """An arm on one dataset, by repeat."""

    values: dict[int, float]
    records: Repeats
    untreated: Repeats = field(default_factory=dict)  # what a rise is measured from
    preprocessing: str = ""  # empty where each repeat chose its own

    @property
    def mean(self) -> float:
        return float(np.mean(list(self.values.values()))) if self.values else float("nan")


class Results:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._records: dict[tuple[object, ...], Repeats] = defaultdict(dict)
        self._planned: dict[str, dict[str, dict[str, None]]] = {}
        self._metrics: dict[str, str] = {}
        self._repeats: dict[tuple[str, str, str], int] = defaultdict(int)
        for slot, trial in run.plan.items():
            self._metrics[slot.experiment] = trial.metric
            planned = self._planned.setdefault(slot.experiment, {"datasets": {}, "learners": {}})
            planned["datasets"][slot.dataset] = planned["learners"][slot.learner] = None
            pairing = slot.experiment, slot.dataset, slot.learner
            self._repeats[pairing] = max(self._repeats[pairing], slot.repeat + 1)
            record = run.record(slot)
            if record and record.status == "ok":
                place = slot.experiment, slot.dataset, slot.learner, slot.preprocessing
                self._records[*place, slot.level, slot.remedy][slot.repeat] = record

    @property
    def repeats(self) -> str:
        """How many are planned. A run that grew in steps can have a range."""
        counts = self._repeats.values()
        return " to ".join(map(str, sorted({min(counts), max(counts)})))

    @property
    def is_even(self) -> bool:
        """Whether each experiment's learners all have the same datasets and repeats."""
        same_datasets = all(self.everywhere(e) == self.learners(e) for e in self.experiments)
        return same_datasets and len(set(self._repeats.values())) == 1

    def repeated(self, noun: str) -> str:
        return counted(1, noun) if self.repeats == "1" else f"{self.repeats} {noun}s"

    def everywhere(self, experiment: str) -> list[str]:
        """The learners that are planned on all of the experiment's datasets."""
        datasets = self.datasets(experiment)
        return [
            learner
            for learner in self.learners(experiment)
            if all((experiment, dataset, learner) in self._repeats for dataset in datasets)
        ]

    def treatment(self, experiment: str, levels: tuple[float, ...]) -> str:
        """What is done to the training set, as a clause. Empty if nothing is."""
        settings = self.experiment(experiment)
        return TREATMENTS[settings.treatment].about.format(
            " or ".join(map(level_text, levels)), trigger=level_text(settings.trigger)
        )

    @property
    def experiments(self) -> list[str]:
        return _in_order(list(self._planned), list(self.run.study.experiments))

    def experiment(self, name: str) -> Experiment:
        return self.run.study.experiment[name]

    def title(self, experiment: str) -> str:
        return self.experiment(experiment).title or experiment

    def datasets(self, experiment: str | None = None, task: str | None = None) -> list[str]:
        """The paper's by their numbers, then any others."""
        known = self.run.datasets
        planned = self._planned.get(experiment, {}).get("datasets", {}) if experiment else known
        chosen = [name for name in known if name in planned and task in (None, known[name].task)]
        return sorted(chosen, key=lambda name: known[name].number or np.inf)

    def learners(self, experiment: str) -> list[str]:
        planned = list(self._planned.get(experiment, {}).get("learners", {}))
        return _in_order(planned, list(self.run.study.learners))

    def label(self, learner: str) -> str:
        return self.run.learners[learner].label if learner in self.run.learners else learner

    def metric(self, experiment: str) -> str:
        return self._metrics.get(experiment) or self.experiment(experiment).metric or "error"

    def unit(self, arm: Arm) -> Unit:
        return unit_of(self.metric(arm.experiment) if arm.score in ("test", "cv") else arm.score)

    def arm(self, experiment: str, learner: str, **keys: object) -> Arm:
        """By default the test score under the first remedy, with preprocessing chosen by CV."""
        keys = {"remedy": self.experiment(experiment).remedies[0]} | keys
        return Arm.model_validate({"experiment": experiment, "learner": learner, **keys})

    def means(self, arm: Arm, datasets: list[str]) -> Array:
        return np.array([self.sample(arm, dataset).mean for dataset in datasets])

    def sample(self, arm: Arm, dataset: str) -> Sample:
        ways = self.experiment(arm.experiment).preprocessing
        if arm.preprocessing == "cv":
            return self._sample(arm, dataset, ways)
        if arm.preprocessing not in ("best", "best-cv"):
            return self._sample(arm, dataset, (arm.preprocessing,))
        judged = arm
        if arm.preprocessing == "best-cv":
            judged = changed(_untreated(self, arm) if arm.rise else arm, score="cv")
        sign = 1 if self.unit(judged).lower_is_better else -1
        losses: dict[str, float] = {
            way: sign * self._sample(judged, dataset, (way,)).mean for way in ways
        }
        best = min(
            _scaled_first(ways), key=lambda way: np.nan_to_num(round(losses[way], 12), nan=np.inf)
        )
        return self._sample(arm, dataset, (best,))

    def _sample(self, arm: Arm, dataset: str, ways: tuple[str, ...]) -> Sample:
        records = self._chosen(arm, dataset, ways)
        values, untreated = _values(records, arm.score), {}
        if arm.rise:
            untreated = self._chosen(_untreated(self, arm), dataset, ways)
            before = _values(untreated, arm.score)
            values = {r: value - before[r] for r, value in values.items() if r in before}
        return Sample(values, records, untreated, ways[0] if len(ways) == 1 else "")

    def _chosen(self, arm: Arm, dataset: str, ways: tuple[str, ...]) -> Repeats:
        """In each repeat that has all the candidates, the one with the best CV score."""
        level = self.experiment(arm.experiment).levels[-1] if arm.level is None else arm.level
        candidates = [
            self._records.get((arm.experiment, dataset, learner, way, level, arm.remedy), {})
            for learner, way in product(arm.learner, _scaled_first(ways))
        ]
        loss = METRICS[self.metric(arm.experiment)].loss
        return {
            repeat: min(
                (c[repeat] for c in candidates), key=lambda r: loss(np.array(r.cv_score)).item()
            )
            for repeat in sorted(set.intersection(*map(set, candidates)))
        }


def changed(arm: Arm, **keys: object) -> Arm:
    return arm.model_copy(update=keys)


def _untreated(results: Results, arm: Arm) -> Arm:
    has_level_zero = 0 in results.experiment(arm.experiment).levels
    experiment = arm.experiment if has_level_zero else "generalisation"
    return changed(arm, experiment=experiment, level=0.0, rise=False)


def _scaled_first(ways: tuple[str, ...]) -> list[str]:
    """The first wins a tie."""
    return sorted(ways, key=lambda way: way != "scaled")


def _in_order(names: list[str], preferred: list[str]) -> list[str]:
    return [*(n for n in preferred if n in names), *(n for n in names if n not in preferred)]


def _values(records: Repeats, score: str) -> dict[int, float]:
    if score in ("bias", "variance"):
        return _bias_or_variance(records, score)
    own = {"test": "test_score", "cv": "cv_score", "seconds": "seconds"}
    if score in own:
        return {repeat: getattr(record, own[score]) for repeat, record in records.items()}
    return {r: record.measures[score] for r, record in records.items() if score in record.measures}


def _bias_or_variance(records: Repeats, score: str) -> dict[int, float]:
    """Under 0-1 loss, on a test set that the repeats share (Domingos, 2000).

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
        repeat: 1 - float(share[rows, truth if score == "bias" else own].mean())
        for repeat, own in zip(records, labels, strict=True)
    }

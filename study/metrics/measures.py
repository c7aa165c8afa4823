"""All that a claim can compare: the metrics, and what else a trial measures."""

from dataclasses import dataclass

from study.metrics.registry import METRICS

GIVEN = "given"  # the quantity of scores from elsewhere, whose unit is not known


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    quantity: str  # only measures of one quantity can be subtracted from each other
    lower_is_better: bool = True
    decimals: int | None = None  # of scores that came rounded from elsewhere


MEASURES = {
    measure.name: measure
    for measure in (
        *(Measure(m.name, m.label, m.name, m.lower_is_better) for m in METRICS.values()),
        Measure("bias", "bias", "error"),
        Measure("variance", "variance", "error"),
        Measure("out_of_bag_error", "out-of-bag error", "error"),
        Measure("training_error", "training error", "error"),
        Measure("out_of_bag_share", "share of rows out of bag", "share"),
        Measure("leaves", "leaves a tree", "count"),
        Measure("seconds", "seconds a trial", "time"),
    )
}


def measure_of(score: str, metric: str) -> Measure:
    """An arm's `score`, in an experiment that tunes for this metric."""
    return MEASURES[metric if score in ("test", "cv") else score]

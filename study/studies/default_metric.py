"""The default metric of a comparison, where error would hide a rare class."""

from collections.abc import Sequence

from study.core.dataset import Dataset
from study.core.option_names import option
from study.metrics.registry import METRICS
from study.studies.definition import Study

LARGE_MAJORITY = 0.65


def with_fitting_metric(study: Study, datasets: Sequence[Dataset], can_rank: bool) -> Study:
    """`can_rank` is whether every learner gives the scores that AUC needs."""
    shares = {d.name: d.class_counts.max() / len(d.y) for d in datasets if d.classes}
    if study.protocol.metric or max(shares.values(), default=0) < LARGE_MAJORITY:
        return study
    is_binary = all(dataset.task == "binary" for dataset in datasets)
    metric = METRICS["auc" if is_binary and can_rank else "balanced-accuracy"]
    name = max(shares, key=shares.__getitem__)
    note = (
        f"{shares[name]:.0%} of the rows of {name} are of one class, so error would hide the rare "
        f"rows. The learners are tuned and compared by {metric.label}. {option('metric')} chooses "
        "another."
    )
    protocol = study.protocol.model_copy(update={"metric": metric.name})
    return study.model_copy(update={"protocol": protocol, "note": note})

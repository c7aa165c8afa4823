"""The trials of a blend's members. Each has the key that it would have as a learner of the run."""

from dataclasses import replace

from study.core.dataset import Dataset
from study.core.trial import Trial
from study.learners.learner import Learner
from study.learners.selection import sizes_to_try
from study.learners.user.transformers import behind_steps
from study.metrics.registry import gives_risks
from study.studies.revisions import current_revision


def member_trials(trial: Trial, dataset: Dataset, blend: Learner) -> list[tuple[Trial, Learner]]:
    """Each member that suits the task, if there are any, with its trial on the same split."""
    members = [behind_steps(m, blend.steps) for m in blend.members if dataset.task in m.tasks]
    return [(_trial_of(member, trial, dataset), member) for member in members]


def _trial_of(member: Learner, trial: Trial, dataset: Dataset) -> Trial:
    protocol = trial.protocol
    columns = sizes_to_try(protocol.select, len(dataset.columns))[-1]
    own: dict[str, object] = {
        "engine": protocol.engine if member.tuner.has_fast_engine else "sklearn",
        "wide_grid": protocol.wide_grid and bool(member.tuner.wide_axes(member.space, columns)),
    }
    if dataset.classes and not gives_risks(protocol):  # only probabilities can be blended
        own["calibration"] = "out-of-fold"
    is_left_open = trial.preprocessing == "raw" and not dataset.categorical.all()
    trial = replace(
        trial,
        protocol=protocol.model_copy(update=own),
        preprocessing=member.suitable_preprocessing if is_left_open else trial.preprocessing,
        learner_digest=member.identity,
    )
    return replace(trial, revision=current_revision(trial))

"""The trials of a study: a pure function of the study, its datasets and its learners."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from study.data.dataset import Dataset
from study.experiments.treatments import TREATMENTS
from study.learners.learner import Learner
from study.spec import Study
from study.trial import Plan, Slot, Trial


def slots(study: Study, datasets: Sequence[Dataset]) -> Iterator[Slot]:
    for name, dataset, learner in product(study.experiments, datasets, study.learners):
        experiment = study.experiment[name]
        if (
            dataset.task not in TREATMENTS[experiment.treatment].tasks
            or dataset.name in experiment.skip_datasets
            or dataset.name not in (experiment.datasets or [dataset.name])
            or learner not in (experiment.learners or [learner])
        ):
            continue
        ways = (*experiment.preprocessing, *experiment.extra_preprocessing.get(learner, ()))
        conditions = ways, experiment.levels, experiment.remedies, range(study.repeats)
        for way, level, remedy, repeat in product(*conditions):
            treatment = experiment.treatment if level else "none"
            yield Slot(name, dataset.name, repeat, learner, way, treatment, level, remedy)


def make_plan(study: Study, datasets: Sequence[Dataset], learners: Mapping[str, Learner]) -> Plan:
    named = {dataset.name: dataset for dataset in datasets}
    identities = {name: learner.identity for name, learner in learners.items()}
    protocol, plan = study.protocol, {}
    for slot in slots(study, datasets):
        dataset, experiment = named[slot.dataset], study.experiment[slot.experiment]
        preprocessing = "raw" if dataset.categorical.all() else slot.preprocessing
        options = TREATMENTS[slot.treatment].options
        plan[slot] = Trial(
            fingerprint=dataset.fingerprint,
            seed=protocol.seed,
            repeat=slot.repeat,
            test_fraction=protocol.test_fraction,
            folds=protocol.folds,
            treatment=slot.treatment,
            level=slot.level,
            treatment_options={name: getattr(experiment, name) for name in options},
            preprocessing=preprocessing,
            clip_sd=protocol.clip_sd if preprocessing == "scaled" else None,
            remedy=slot.remedy,
            learner=identities[slot.learner],
            metric=experiment.metric or protocol.metric or ("error" if dataset.classes else "rmse"),
            engine=protocol.engine if learners[slot.learner].compile else "sklearn",
        )
    return plan

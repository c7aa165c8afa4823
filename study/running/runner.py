"""Many trials at once: the longest first, each stored as it ends."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cloudpickle

from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import COMMAND
from study.core.trial import Record, Trial
from study.evaluation.remedies import REMEDIES
from study.evaluation.resampling import resampling_of
from study.learners.learner import Learner
from study.learners.tuner import Size
from study.running.job import Job
from study.running.one_trial import reason_for
from study.running.pools import Pool
from study.running.progress import Kind, Progress
from study.running.versions import library_versions
from study.studies.budget import as_budgeted


@dataclass(frozen=True)
class Pending:
    trial: Trial
    dataset: Dataset
    learner: Learner

    @property
    def kind(self) -> Kind:
        return self.learner.name, self.dataset.name

    @property
    def exact_learner(self) -> tuple[str, str]:
        """The name is not enough, since a variant can give the learner other settings."""
        return self.learner.name, self.trial.learner_digest

    @cached_property
    def expected_seconds(self) -> float:
        data, trial = self.dataset, self.trial
        rows = int(len(data.y) * resampling_of(trial.protocol, data).training_share)
        remedy, shape = REMEDIES[trial.remedy], (rows, len(data.columns), len(data.classes))
        size = Size(
            *shape, trial.protocol.folds, trial.protocol.engine == "fast", remedy.weighs_classes
        )
        learner = as_budgeted(self.learner, trial, data)
        sample = size._replace(rows=min(rows, trial.protocol.tuning_rows or rows))
        seconds = partial(learner.tuner.seconds, learner.space)
        search = seconds(sample) - seconds(sample._replace(folds=0))
        refit = seconds(size._replace(folds=0))
        return search + refit + remedy.seconds * (trial.protocol.folds + 1)


def _job(pending: Pending, pickled: bytes, pool: Pool, timeout: float | None) -> Job:
    needs = pickled, pending.learner.code.folder, pending.learner.code.installed, pool.package
    return Job(pending.trial, pending.dataset, *needs, library_versions(), timeout, COMMAND.get())


def try_out(work: Sequence[Pending], pool: Pool, timeout: float | None) -> None:
    """Refuses a user's estimator that cannot take its table. A crash is left to the trials."""
    pairings = {(p.exact_learner, p.dataset.name): p for p in work if p.learner.is_users}
    jobs = [_job(p, cloudpickle.dumps(p.learner), pool, timeout) for p in pairings.values()]
    for future in [pool.submit(replace(job, only_tries=True)) for job in jobs]:
        if not future.exception() and (refusal := future.result().details.get("refusal")):
            raise StudyError(refusal)


def run_all(
    work: Sequence[Pending],
    pool: Pool,
    timeout: float | None,
    save: Callable[[Record], None],
    progress: Progress,
) -> None:
    waiting = sorted(work, key=lambda pending: pending.expected_seconds)
    learners = {pending.exact_learner: pending.learner for pending in work}
    pickled = {key: cloudpickle.dumps(learner) for key, learner in learners.items()}
    running: dict[Future[Record], Pending] = {}

    def collect() -> None:
        for future in [future for future in running if future.done()]:
            pending = running[future]
            try:
                record = future.result()
            except (Exception, CancelledError) as error:
                record = Record(pending.trial.key, 0, error=reason_for(error))
            save(record)
            del running[future]
            progress.advance(pending.kind, pending.expected_seconds, record)

    try:
        while waiting or running:
            workers = pool.size()
            # A second job for each worker hides the hand-over, and holds little data in flight.
            while waiting and len(running) < 2 * workers:
                pending = waiting.pop()
                job = _job(pending, pickled[pending.exact_learner], pool, timeout)
                running[pool.submit(job)] = pending
            wait(running, timeout=1, return_when=FIRST_COMPLETED)
            collect()
            progress.show(workers)
    except KeyboardInterrupt:
        collect()
        raise

"""Running many trials in parallel: the longest first, and each stored as it ends."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median

import cloudpickle
import numpy as np

from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import COMMAND
from study.core.trial import Record, Trial
from study.evaluation.remedies import REMEDIES
from study.evaluation.resampling import resampling_of
from study.learners.compiled.kernels import Kernel
from study.learners.learner import Learner
from study.learners.selection import sizes_to_try
from study.learners.tuner import Size
from study.learners.user.input_form import TRIED_ROWS
from study.running.job import MEMBERS, Job
from study.running.one_trial import reason_for
from study.running.pools import Pool
from study.running.progress import Kind, Progress
from study.running.shapley_kernels import shapley_kernels
from study.running.versions import library_versions
from study.studies.budget import as_budgeted
from study.studies.members import member_trials

SPEED_TESTS_A_WORKER = 4
SPEED_TEST_KEY = "yardstick"  # under which its time is kept in a stored run


@dataclass(frozen=True)
class PendingTrial:
    """A trial that is still to be computed, with its data, its learner and its expected time."""

    trial: Trial
    dataset: Dataset
    learner: Learner
    tried_seconds: float | None = None  # of a user's estimator, to fit and predict some rows

    @property
    def kind(self) -> Kind:
        """The learner and the dataset, by which the progress bar corrects its estimates."""
        return self.learner.name, self.dataset.name

    @property
    def exact_learner(self) -> tuple[str, str]:
        """The learner's name and digest, since a variant can give one name other settings."""
        return self.learner.name, self.trial.learner_digest

    @cached_property
    def size(self) -> Size:
        """The size of the training problem, from which its time is estimated."""
        data, protocol = self.dataset, self.trial.protocol
        rows = int(len(data.y) * resampling_of(protocol, data).training_share)
        folds = 0 if self.trial.skips_cv else protocol.folds
        shape = rows, len(data.columns), len(data.classes), folds
        return Size(*shape, protocol.engine == "fast", REMEDIES[self.trial.remedy].weighs_classes)

    @cached_property
    def expected_seconds(self) -> float:
        """A rough estimate of the time to tune and refit."""
        widths = sizes_to_try(self.trial.protocol.select, self.size.attributes)
        return sum(self._tuning_and_refit(self.size._replace(attributes=w)) for w in widths)

    def _tuning_and_refit(self, size: Size) -> float:
        trial = self.trial
        learner = as_budgeted(self.learner, trial, size.attributes)
        sample = size._replace(rows=min(size.rows, trial.protocol.tuning_rows or size.rows))
        seconds = partial(self._seconds, learner)
        search = seconds(sample) - seconds(sample._replace(folds=0))
        refit = seconds(size._replace(folds=0))
        return search + refit + REMEDIES[trial.remedy].seconds * (size.folds + 1)

    def _seconds(self, learner: Learner, size: Size) -> float:
        if self.tried_seconds is None:
            return learner.tuner.seconds(learner.space, size)
        fits = len(learner.space.each_setting()) * size.folds + 1
        return fits * self.tried_seconds * max(size.rows / TRIED_ROWS, 1)


def kernels_of(work: Sequence[PendingTrial]) -> list[Kernel]:
    """The compiled code that these trials need, the slowest to compile first."""
    fast = (pending for pending in work if pending.size.fast)
    kinds = {(p.exact_learner, p.size.classes > 0, p.size.weighted): p for p in fast}.values()
    needed = [k for p in kinds for k in p.learner.tuner.kernels(p.learner.space, p.size)]
    explained = {p.exact_learner: p.learner for p in work if p.trial.protocol.explain}
    needed += [k for learner in explained.values() for k in shapley_kernels(learner)]
    return sorted(dict.fromkeys(needed), key=lambda kernel: -kernel.seconds)


def _job(pending: PendingTrial, pickled: bytes, pool: Pool, timeout: float | None) -> Job:
    needs = pickled, pending.learner.code.folder, pending.learner.code.installed, pool.package
    return Job(pending.trial, pending.dataset, *needs, library_versions(), timeout, COMMAND.get())


def compile_kernels(work: Sequence[PendingTrial], pool: Pool) -> None:
    """Compile the Numba code that the trials need, each kernel in a worker of its own.

    This comes before any trial, whose time it would otherwise count against.
    """
    _time_calls([partial(k.call, *k.arguments) for k in kernels_of(work)], work[0], pool)


def speed_test_seconds(work: Sequence[PendingTrial], pool: Pool) -> float | None:
    """Time the speed test with all workers busy, as they are in the trials."""
    times = _time_calls([speed_test] * SPEED_TESTS_A_WORKER * pool.size(), work[0], pool)
    return round(median(times), 4) if times else None


def _time_calls(
    calls: Sequence[Callable[[], object]], any_work: PendingTrial, pool: Pool
) -> list[float]:
    """Call each function in a worker, and return the seconds of those that succeed."""
    futures = [pool.submit(replace(_job(any_work, b"", pool, None), timed_call=c)) for c in calls]
    records = [future.result() for future in futures if not future.exception()]
    return [record.seconds for record in records if not record.error]


def try_users_estimators(
    work: Sequence[PendingTrial], pool: Pool, timeout: float | None
) -> list[PendingTrial]:
    """Try each user's estimator on a few rows, and return the work with the times they took.

    Refuses one that cannot take its table, except in a benchmark, where that counts against it.
    A crash is left to the trials.
    """
    pairings = {(p.exact_learner, p.dataset.name): p for p in work if p.learner.is_users}
    jobs = {
        key: _job(p, cloudpickle.dumps(p.learner), pool, timeout) for key, p in pairings.items()
    }
    futures = {key: pool.submit(replace(job, checks_input=True)) for key, job in jobs.items()}
    tried = {key: future.result() for key, future in futures.items() if not future.exception()}
    for record in tried.values():
        if (refusal := record.details.get("refusal")) and not work[0].trial.protocol.benchmark:
            raise StudyError(refusal)
    seconds = {
        key: record.seconds for key, record in tried.items() if not (record.error or record.details)
    }
    return [replace(p, tried_seconds=seconds.get((p.exact_learner, p.dataset.name))) for p in work]


def _members_in(work: Sequence[PendingTrial]) -> dict[str, list[PendingTrial]]:
    """For each trial's key, the other trials that it computes on its way: a blend's members."""
    free = {pending.trial.key: pending for pending in work}
    return {
        pending.trial.key: [
            free.pop(trial.key)
            for trial, _ in member_trials(pending.trial, pending.dataset, pending.learner)
            if trial.key in free
        ]
        for pending in work
    }


def run_all(
    work: Sequence[PendingTrial],
    pool: Pool,
    timeout: float | None,
    save: Callable[[Record], None],
    progress: Progress,
) -> None:
    """Run the trials in the pool, the longest first, and `save` each record as it arrives."""
    members = _members_in(work)
    taken = {member.trial.key for own in members.values() for member in own}
    waiting = [pending for pending in work if pending.trial.key not in taken]
    waiting.sort(key=lambda pending: pending.expected_seconds)
    learners = {pending.exact_learner: pending.learner for pending in work}
    pickled = {key: cloudpickle.dumps(learner) for key, learner in learners.items()}
    running: dict[Future[Record], PendingTrial] = {}

    def collect() -> None:
        for future in [future for future in running if future.done()]:
            pending = running[future]
            try:
                record = future.result()
            except (Exception, CancelledError) as error:
                record = Record(pending.trial.key, 0, error=reason_for(error))
            records = {own.key: own for own in (record, *record.details.pop(MEMBERS, ()))}
            for each in (pending, *members[pending.trial.key]):
                if each.trial.key in records:
                    save(records[each.trial.key])
                    progress.advance(each.kind, each.expected_seconds, records[each.trial.key])
                else:  # the blend failed, which its member need not do
                    waiting.append(each)
            del running[future]

    try:
        while waiting or running:
            workers = pool.size()
            # A second job for each worker hides the hand-over, and holds little data in flight.
            while waiting and len(running) < 2 * workers:
                pending = waiting.pop()
                job = _job(pending, pickled[pending.exact_learner], pool, timeout)
                keys = tuple(member.trial.key for member in members[pending.trial.key])
                running[pool.submit(replace(job, member_keys=keys))] = pending
            wait(running, timeout=1, return_when=FIRST_COMPLETED)
            collect()
            progress.show(workers)
    except KeyboardInterrupt:
        collect()
        raise


def speed_test() -> None:
    """Do a fixed piece of work, whose time compares one machine's speed with another's.

    It mixes Python, sorting and arithmetic, as learners do. After a change to it, the rivals' times
    must be measured again.
    """
    rng = np.random.default_rng(0)
    values, square = rng.random(20_000), rng.random((150, 150))
    for _ in range(60):
        sum(number * number % 7 for number in range(20_000))
        np.exp(values[np.argsort(values, kind="stable")]).cumsum()
        square @ square

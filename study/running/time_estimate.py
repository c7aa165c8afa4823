"""How long a run is expected to take, and for a very long one, what would shorten it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from study.core.option_names import option
from study.core.wording import duration
from study.evaluation.resampling import resampling_of
from study.running.progress import Kind
from study.running.runner import PendingTrial, kernels_of
from study.studies.budget import FEWER_FOLDS, TUNING_ROWS, budgeted
from study.studies.other_splits import other_runs
from study.studies.run import Run

LONG_SECONDS = 2 * 3600
MOST_NAMED = 3
STARTING_SECONDS = 3


def describe_work(run: Run, work: Sequence[PendingTrial], workers: int | None) -> str:
    """Say how many trials a run has to compute, and roughly how long they will take.

    `workers` is None on a cluster, whose size is not yet known.
    """
    planned = len({trial.key for trial in run.plan.values()})
    extra = len({trial.key for other in other_runs(run) for trial in other.plan.values()})
    more = f" and {extra} more on other splits" * bool(extra)
    counts = f"Run {run.name!r}: {planned} trials{more}, {len(work)} to compute"
    if not work:
        return f"{counts}."
    seconds = [pending.expected_seconds for pending in work]
    if workers is None:
        expected, where = sum(seconds), "of one worker's time"
    else:
        workers = min(workers, len(work))
        compiling = [kernel.seconds for kernel in kernels_of(work) if not kernel.seems_cached]
        expected = STARTING_SECONDS + sum(
            _parallel_seconds(part, workers) for part in (seconds, compiling)
        )
        where = f"on {workers} worker{'s' * (workers > 1)}"
        where += ", with compiling that only a first run needs" * bool(compiling)
    warning = _what_is_slow(run, work) if expected > LONG_SECONDS else []
    return "\n".join([*warning, f"{counts}, roughly {duration(expected)} {where}."])


def _parallel_seconds(seconds: list[float], workers: int) -> float:
    """The time that these tasks take in parallel."""
    return max([sum(seconds) / workers, *seconds])


def _what_is_slow(run: Run, work: Sequence[PendingTrial]) -> list[str]:
    """Name the slowest parts of a long run, and how to shorten it."""
    seconds: dict[Kind, float] = defaultdict(float)
    for pending in work:
        seconds[pending.kind] += pending.expected_seconds
    slowest, total = sorted(seconds, key=lambda kind: -seconds[kind]), sum(seconds.values())
    shares = [
        f"{learner} on {dataset} ({seconds[learner, dataset] / total:.0%})"
        for place, (learner, dataset) in enumerate(slowest[:MOST_NAMED])
        if place == 0 or seconds[learner, dataset] >= 0.05 * total
    ]
    ways = _ways_to_shorten(run, work, [pending for pending in work if pending.kind == slowest[0]])
    return [
        f"This is a long run. The slowest part: {', then '.join(shares)}.",
        f"To shorten it: {'; '.join(ways)}.",
    ]


def _ways_to_shorten(
    run: Run, work: Sequence[PendingTrial], slow: list[PendingTrial]
) -> Iterator[str]:
    """Suggest the options that would speed up the slowest learner and dataset."""
    trial, dataset, learner = slow[0].trial, slow[0].dataset, slow[0].learner
    protocol, study = trial.protocol, run.study
    on_budget = study.protocol.model_copy(update={"budget": "auto"})
    cut = budgeted(study.model_copy(update={"protocol": on_budget}), "", dataset, learner)
    if any(getattr(protocol, name) != value for name, value in cut.items()):
        yield f"{option('budget', 'auto')}, which cuts down the tuning on large tables"
    elif protocol.folds > FEWER_FOLDS:
        yield f"{option('folds', FEWER_FOLDS)}"
    if protocol.engine != "fast" and learner.tuner.has_fast_engine:
        yield f"{option('engine', 'fast')}"
    if any(pending.trial.repeat for pending in slow):
        yield f"fewer {option('repeats')}"
    if resampling_of(protocol, dataset).has_fewer_splits_as_holdout:
        yield f"{option('resampling', 'holdout')} {option('repeats', 1)}, which tests on one split"
    if others := dict.fromkeys(p.learner.name for p in work if p.learner.name != learner.name):
        yield f"{option('learners', list(others))}"
    if any(len(values) > 1 for values in learner.grid.values()):
        yield f"a smaller grid for {learner.name}"
    if len(dataset.y) > TUNING_ROWS:
        yield f"a sample of the rows of {dataset.name}"
    yield f"more workers, with {option('jobs')} or {option('scheduler')}"

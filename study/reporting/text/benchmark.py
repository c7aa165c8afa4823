"""A benchmark in sentences: where the user's learners stand among the rivals, and the methods."""

from collections.abc import Iterator

from study.analysis.benchmark import ANCHOR, Leaderboard
from study.core.checks import Check, messages
from study.core.wording import counted, listing
from study.data.packaged.catalog import catalog
from study.data.packaged.rivals import rival_provenance
from study.evaluation.resampling.given import UNUSED, stored_splits
from study.learners.registry import LEARNERS
from study.reporting.text.answer import against_each
from study.reporting.text.methods import learner_methods, software, versions_in_use
from study.stats.leaderboard import ANCHOR_RATING, RESAMPLES
from study.stats.paired_tests import FEWEST_PAIRS
from study.studies.benchmark import PROTOCOL
from study.studies.budget import MANY_CELLS
from study.studies.run import Run

MOST_NAMED = 8
FAILURE_RULE = "gets that dataset's worst score and its last rank"


def scope_checks(board: Leaderboard) -> list[Check]:
    """The check on a benchmark that covers only some of the datasets."""
    count, datasets, unfinished = len(board.datasets), len(stored_splits()), len(board.unfinished)
    check = Check("partial-benchmark", count=count, datasets=datasets, unfinished=unfinished)
    return [check] if count != datasets else []


def caveat(board: Leaderboard) -> str:
    """Say that the benchmark covers only some of the datasets. Empty if it covers all."""
    return " ".join(messages(scope_checks(board)))


def answer(board: Leaderboard) -> list[str]:
    """Sum up where each of the user's learners stands, or without any, the best rival."""
    order = board.ranking.order
    subjects = [i for i in order if i in board.focus] or order[:1]
    found = [" ".join(_standing(board, learner)) for learner in subjects]
    if not board.focus:
        ranks = [f"{board.labels[i]} {board.ranking.mean_ranks[i]:.2f}" for i in order]
        found.append(f"The mean ranks are: {', '.join(ranks)}.")
    if not board.ranking.can_tell_apart:
        fewest = board.ranking.fewest_datasets
        return [*found, f"There is no verdict, since these tests need at least {fewest} datasets."]
    return [
        *found,
        f"The tests compare the mean {board.measure.label} across the datasets, not the ranks, and "
        f"are adjusted for their number, {len(board.ranking.pairs)}. Learners that are not shown "
        "to differ need not be equal.",
    ]


def _standing(board: Leaderboard, learner: int) -> Iterator[str]:
    """Say which place one learner takes, whom it beats, and where it failed."""
    label, place = board.labels[learner], int(board.places[learner])
    shares = "shares" if (board.places == place).sum() > 1 else "takes"
    yield (
        f"{label} {shares} place {place} of {len(board.learners)} by test {board.measure.label}, "
        f"with a mean rank of {board.ranking.mean_ranks[learner]:.2f} on "
        f"{counted(len(board.datasets), 'dataset')}."
    )
    if board.ranking.can_tell_apart:
        yield against_each(board, learner).replace(label, "It", 1)
    if failed := board.failed_on(learner):
        more = [f"{len(failed) - MOST_NAMED} more"] * (len(failed) > MOST_NAMED)
        yield (
            f"It failed on {listing([*failed[:MOST_NAMED], *more])}, which counts against it: a "
            f"failure {FAILURE_RULE}."
        )
    if lacking := [name for name in board.by("brier").failed_on(learner) if name not in failed]:
        reason = board.failures.get((lacking[0], board.learners[learner]), "")
        yield f"It has no Brier score or log-loss on {counted(len(lacking), 'dataset')}. {reason}"


def methods(board: Leaderboard, run: Run | None) -> str:
    """Write the benchmark's methods for a manuscript: design, tuning, tests and software."""
    versions = dict(rival_provenance(ANCHOR)["versions"])
    for name in board.rivals:  # a later one may have needed another package
        versions |= {
            k: v for k, v in rival_provenance(name)["versions"].items() if k not in versions
        }
    made = [f"The rivals' scores ship with study, and were computed with {software(versions)}."]
    if run and run.invocations:
        newcomers = listing([board.labels[learner] for learner in board.focus])
        made.append(f"For {newcomers}, the software was {software(versions_in_use(run))}.")
    paragraphs = [_design(board), _tuning(board, run), _testing(board), made]
    return "\n\n".join(" ".join(sentences) for sentences in paragraphs)


def _design(board: Leaderboard) -> Iterator[str]:
    rows = sorted({catalog()[name].rows for name in board.datasets})
    splits = [stored_splits()[name] for name in board.datasets]
    subject = f"{len(board.rivals) - 1} classifiers and the majority class"
    if board.focus:
        subject = f"{listing([board.labels[i] for i in board.focus])} with {subject}"
    yield (
        f"We compared {subject} on {counted(len(board.datasets), 'public dataset')} of "
        f"{' to '.join(dict.fromkeys([f'{rows[0]:,}', f'{rows[-1]:,}']))} rows."
    )
    yield (
        f"All learners were tested on the same stored splits of {PROTOCOL['outer_folds']}-fold "
        "cross-validation, in which rows found to be copies stayed on one side."
    )
    if repeated := sum(len(sides) > 1 for sides in splits):
        yield f"On {counted(repeated, 'small dataset')} it was run twice."
    if blocked := sum(bool((sides == UNUSED).any()) for sides in splits):
        yield (
            f"On {counted(blocked, 'dataset')} whose neighbouring rows are alike, the folds were "
            "contiguous blocks, with a gap on either side."
        )


def _tuning(board: Leaderboard, run: Run | None) -> Iterator[str]:
    yield (
        f"Settings were chosen for error by {PROTOCOL['folds']}-fold cross-validation within each "
        "training set, on which all preprocessing was fitted too."
    )
    untuned = [
        LEARNERS[name].label
        for name in board.rivals
        if not (rival_provenance(name)["settings"]["grid"] or LEARNERS[name].members)
    ]
    yield f"Of the rivals, {listing(untuned)} had nothing to tune."
    for blend in (LEARNERS[name] for name in board.rivals if LEARNERS[name].members):
        yield (
            f"{blend.label} weighed its tuned members by log-loss. It was designed on half of the "
            "benchmark's datasets, which gives it an advantage on those."
        )
    for name, info in run.learners.items() if run else ():
        assert run
        yield from learner_methods(run, name)
        if "," in info.suitable_preprocessing:
            yield "It got raw or standardised input, whichever worked and cross-validated better."
    if own := [info.label for info in run.learners.values() if info.is_users] if run else []:
        yield f"The labels and any probabilities of {listing(own)} were scored as they came."
    yield (
        "Among the rivals, trees got raw input and the others standardised input. Missing numbers "
        "were filled with the median and marked, and a missing category was a level of its own. "
        "The rivals' probabilities were calibrated on the tuning folds, and gave their labels."
    )


def rival_grids(board: Leaderboard) -> Iterator[str]:
    """Describe each rival and its hyperparameter grid, as they were when its scores were made."""
    for name in board.rivals:
        learner, grid = LEARNERS[name], rival_provenance(name)["settings"]["grid"]
        axes = [f"{axis} ({learner.tuner.describe_values(axis, values)})" for axis, values in grid]
        yield f"{learner.label}: {learner.about}. " + (f"Grid: {listing(axes)}." if axes else "")
    yield (
        f"On tables of over {MANY_CELLS:,} cells, the grids of the forest and the SVM follow the "
        "number of columns."
    )


def _testing(board: Leaderboard) -> Iterator[str]:
    yield (
        f"Learners were ranked on each dataset by their mean test {board.measure.label}. Elo "
        "ratings are a Bradley-Terry fit to the wins on each dataset, with the random forest at "
        f"{ANCHOR_RATING}. Improvability is the mean share of a learner's {board.measure.label} "
        "that each dataset's best learner would spare. Both measures follow TabArena (Erickson "
        "and others, 2025), but are computed from each dataset's mean score, not split by split."
    )
    if any(board.failed_on(learner) for learner in board.focus):
        yield f"A learner that failed on any split of a dataset {FAILURE_RULE}."
    if len(board.datasets) >= FEWEST_PAIRS:
        pairs = "every pair of learners"
        if board.focus:
            pairs = f"{listing([board.labels[i] for i in board.focus])} against each other learner"
        yield (
            f"The ratings' intervals are for the gap to the forest, from {RESAMPLES:,} bootstrap "
            "samples of the datasets. We "
            f"tested {pairs} by a two-sided paired permutation test of the datasets' mean scores, "
            f"at the 5% level, with Holm's (1979) adjustment for these {len(board.ranking.pairs)} "
            "tests."
        )

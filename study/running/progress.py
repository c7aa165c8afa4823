"""A progress bar on a terminal or in a notebook, and plain lines anywhere else."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean

from tqdm import tqdm

from study.core.console_text import printer
from study.core.trial import Record
from study.core.wording import duration

LINE_EVERY_SECONDS = 15
Kind = tuple[str, str]  # of a trial: its learner and its dataset


class Progress:
    """Counts the finished trials, and estimates the time left.

    The estimate for each kind of trial is corrected by how long its finished trials took.

    A kind that has not begun takes its learner's mean correction, pulled towards none.
    """

    def __init__(
        self, expected: list[tuple[Kind, float]], draw: Callable[[int, str], None]
    ) -> None:
        self._draw, self._total = draw, len(expected)
        self._statuses: Counter[str] = Counter()
        self._left: dict[Kind, float] = defaultdict(float)
        self._expected: dict[Kind, float] = defaultdict(float)
        self._taken: dict[Kind, float] = defaultdict(float)
        for kind, seconds in expected:
            self._left[kind] += seconds

    def advance(self, kind: Kind, expected: float, record: Record) -> None:
        """Count one finished trial, which was `expected` to take so many seconds."""
        self._statuses[record.status] += 1
        self._left[kind] -= expected
        self._expected[kind] += expected
        self._taken[kind] += record.seconds

    def seconds_left(self) -> float:
        """Estimate how long one worker would need for the remaining trials."""
        ratios = {kind: taken / self._expected[kind] for kind, taken in self._taken.items()}
        by_learner: dict[str, list[float]] = defaultdict(lambda: [1.0] * 3)
        for (learner, _), ratio in ratios.items():
            by_learner[learner].append(ratio)
        means = {learner: fmean(values) for learner, values in by_learner.items()}
        return sum(s * ratios.get(kind, means.get(kind[0], 1)) for kind, s in self._left.items())

    def show(self, workers: int) -> None:
        done, failed = self._statuses.total(), self._statuses["failed"]
        text = f"{done}/{self._total} trials" + (f", {failed} failed" if failed else "")
        if done < self._total:
            busy = min(workers, self._total - done)
            text += f", about {duration(self.seconds_left() / busy)} left"
        self._draw(done, text)


@contextmanager
def showing_progress(expected: list[tuple[Kind, float]], verbose: bool) -> Iterator[Progress]:
    """Show progress while the block runs. `expected` has each trial's kind and seconds."""
    with progress_display(len(expected), verbose) as draw:
        yield Progress(expected, draw)


@contextmanager
def progress_display(total: int, verbose: bool) -> Iterator[Callable[[int, str], None]]:
    """Give a function that shows how many of `total` are done, with a text that says so."""
    if verbose and (sys.stdout.isatty() or "ipykernel" in sys.modules):
        # A bar of text, since that of `tqdm.auto` stays blank in a notebook without widgets.
        shape = "{bar:30} {desc} [{elapsed}]"
        with tqdm(total=total, bar_format=shape, file=sys.stdout, miniters=0) as bar:

            def move(done: int, text: str) -> None:
                bar.set_description_str(text, refresh=False)
                bar.update(done - bar.n)

            yield move
        return
    last = time.monotonic()

    def line(done: int, text: str) -> None:
        nonlocal last
        if done == total or time.monotonic() - last >= LINE_EVERY_SECONDS:
            last = time.monotonic()
            printer(verbose)(text)

    yield line

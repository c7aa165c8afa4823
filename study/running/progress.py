"""A progress bar on a terminal, and plain lines anywhere else."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as rich_progress
from rich.console import Console

from study.trial import Record

LINE_EVERY_SECONDS = 15


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Progress:
    """Each learner's remaining estimate is corrected by how its finished trials turned out."""

    def __init__(self, expected: list[tuple[str, float]], draw: Callable[[int, str], None]) -> None:
        self._draw, self._total = draw, len(expected)
        self._statuses: Counter[str] = Counter()
        self._left: dict[str, float] = defaultdict(float)
        self._foreseen: dict[str, float] = defaultdict(lambda: 1.0)
        self._taken: dict[str, float] = defaultdict(lambda: 1.0)
        for learner, seconds in expected:
            self._left[learner] += seconds

    def advance(self, learner: str, expected: float, record: Record) -> None:
        self._statuses[record.status] += 1
        self._left[learner] -= expected
        self._foreseen[learner] += expected
        self._taken[learner] += record.seconds

    def show(self, workers: int) -> None:
        done, failed = self._statuses.total(), self._statuses["failed"]
        left = sum(s * self._taken[name] / self._foreseen[name] for name, s in self._left.items())
        text = f"{done}/{self._total} trials" + (f", {failed} failed" if failed else "")
        if done < self._total:
            text += f", about {duration(left / min(workers, self._total - done))} left"
        self._draw(done, text)


@contextmanager
def showing_progress(
    expected: list[tuple[str, float]], say: Callable[[str], None], bar: bool
) -> Iterator[Progress]:
    if bar:
        columns = rich_progress.BarColumn(), "{task.description}", rich_progress.TimeElapsedColumn()
        with rich_progress.Progress(*columns, console=Console()) as live:
            task = live.add_task("starting", total=len(expected))
            yield Progress(
                expected, lambda n, text: live.update(task, completed=n, description=text)
            )
        return
    last = time.monotonic()

    def line(done: int, text: str) -> None:
        nonlocal last
        if done == len(expected) or time.monotonic() - last >= LINE_EVERY_SECONDS:
            last = time.monotonic()
            say(text)

    yield Progress(expected, line)

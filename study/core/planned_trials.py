"""How far a run has come. This needs neither its data nor its learners, so it is quick to load."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from study.core.trial import Cell, Plan, Record


@dataclass(frozen=True)
class PlannedTrials:
    """The trials that a run asks for, and the records of those that have ended."""

    name: str  # the run's
    plan: Plan
    records: dict[str, Record]  # by key: all that the store holds

    def record(self, cell: Cell) -> Record | None:
        return self.records.get(self.plan[cell].key)

    def status(self, cell: Cell) -> str:
        record = self.record(cell)
        return record.status if record else "missing"

    def trial_counts(self, experiment: str | None = None) -> dict[str, int]:
        """How many trials have each status, in the whole run or in one experiment."""
        cells = (cell for cell in self.plan if experiment in (None, cell.experiment))
        statuses = list({self.plan[cell].key: self.status(cell) for cell in cells}.values())
        return {status: statuses.count(status) for status in ("ok", "failed", "missing")}

    def progress(self, experiments: Sequence[str]) -> list[tuple[str, int, int, int]]:
        """The trials that are done, missing and failed: in "all", and then in each experiment.

        The study's own `experiments` come first.
        """
        planned = in_order(list(dict.fromkeys(c.experiment for c in self.plan)), experiments)
        counts = [("all", self.trial_counts()), *((e, self.trial_counts(e)) for e in planned)]
        return [(name, own["ok"], own["missing"], own["failed"]) for name, own in counts]

    def failures(self, among: Collection[str] | None = None) -> dict[str, int]:
        """Why trials failed and how many did, the most common reason first. `among` has keys."""
        reasons = {
            trial.key: f"{cell.learner} on {cell.dataset}: {record.error}"
            for cell, trial in self.plan.items()
            if (record := self.record(cell)) and record.error
            if among is None or trial.key in among
        }
        return dict(Counter(reasons.values()).most_common())


def in_order(names: Sequence[str], preferred: Sequence[str]) -> list[str]:
    """The names, with those that are in `preferred` first and in its order."""
    return [*(n for n in preferred if n in names), *(n for n in names if n not in preferred)]

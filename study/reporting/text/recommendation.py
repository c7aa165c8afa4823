"""The advice on one table, for a report or a model card: which learner, how good, what next."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from study.analysis.advice import Advice, advise
from study.analysis.comparison import Comparison
from study.analysis.corrected_score import corrected_score
from study.analysis.held_out import performance
from study.core.shell_quoting import quoted
from study.core.wording import counted, listing
from study.learners.linear.coefficients import is_linear
from study.metrics.registry import reported_metrics
from study.reporting.text.centres import new_centre_cautions
from study.reporting.text.notation import notation_of


def expected_score(comparison: Comparison, dataset: str, learner: int) -> str:
    """Say what score to expect of a learner on new rows, beside the baseline's."""
    notation, own = notation_of(comparison.measure), comparison.own(dataset)[learner]
    new_rows = comparison.evidence.resampling(dataset).new_rows
    text = f"Expected {notation.label} {new_rows}: {notation.score(own.mean)}"
    if own.low is not None:
        text += f" (95% interval {notation.number(own.low)} to {notation.number(own.high)})"
    return f"{text}. For the baseline it is {notation.score(comparison.baseline(dataset))}."


def score_after_choice(comparison: Comparison, dataset: str, learner: int) -> str:
    """Correct the winner's score for its selection. Empty unless it was the best of several."""
    scored = int(np.isfinite(comparison.scores[comparison.datasets.index(dataset)]).sum())
    if scored < 2 or learner != comparison.leader(dataset):
        return ""
    opening = f"It had the best of {scored} scores, which can make that score optimistic."
    if (corrected := corrected_score(comparison, dataset)) is None:
        return f"{opening} Too few independent units were scored to correct for that."
    notation = notation_of(comparison.measure)
    return (
        f"{opening} Corrected for the choice (BBC-CV), the {notation.label} is "
        f"{notation.score(corrected.mean)} (95% interval {notation.number(corrected.low)} to "
        f"{notation.number(corrected.high)})."
    )


class Recommendation:
    """The sentences that recommend a learner for a single table, or say why none can be."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._run = comparison, comparison.evidence.run
        self._dataset = self._run.datasets[comparison.datasets[0]]
        self._advice: Advice = advise(comparison, self._dataset.name)
        self._label = comparison.labels[self._advice.leader]

    @property
    def is_usable(self) -> bool:
        """Whether the leader beats the baseline, loses to no rival, and has all its scores."""
        return self._advice.beats_baseline and not (
            self._advice.rivals_with("worse") or self._unscored_splits
        )

    @cached_property
    def _unscored_splits(self) -> int:
        """How many splits the leader has no score on. Its mean may then rest on the easier ones."""
        comparison, own = self._comparison, self._advice.leader
        place = comparison.experiment, comparison.learners[own]
        cells = (c for c in self._run.default_plan if (c.experiment, c.learner) == place)
        planned = len({(cell.repeat, cell.fold) for cell in cells})
        return planned - len(comparison.by_split(self._dataset.name, own))

    def _labels(self, *outcomes: str) -> list[str]:
        rivals = (rival for rival in self._advice.rivals if rival.outcome in outcomes)
        return [self._comparison.labels[rival.learner] for rival in rivals]

    @property
    def choice(self) -> str:
        """Which learner to use, in a few sentences."""
        if self.is_usable and new_centre_cautions(self._comparison, self._dataset.name):
            return f"{self._choice} That holds for these centres, and may not for a new one."
        return self._choice

    @property
    def _choice(self) -> str:
        advice, label = self._advice, self._label
        if ahead := self._labels("worse"):
            return f"Not {label}: it is shown to be worse than {listing(ahead)}."
        if advice.over_baseline.p is None:
            return "None can be recommended, since there are too few results to test."
        if self._unscored_splits:
            return f"None yet: {label} has no score on {counted(self._unscored_splits, 'split')}."
        if not advice.beats_baseline:
            if self._comparison.focus:
                return f"Not {label}, which is not shown to do better than guessing."
            return "None of them, since no learner is shown to do better than guessing."
        if not advice.rivals:
            return f"{label}, the only learner of this run."
        if not (tied := self._labels("close", "open", "untested")):
            return f"{label}. It is shown to be better than {listing(self._labels('better'))}."
        lead = "is a fair choice" if self._comparison.focus else "scored best"
        text = f"{label} {lead}, but is not shown to be better than {' or '.join(tied)}."
        if simple := self._simplest():
            text += f" {simple} is the easiest of them to explain."
        return text

    def _simplest(self) -> str:
        """The label of a linear learner among those that tie, if the tie also holds other kinds."""
        tied = [r.learner for r in self._advice.rivals if r.outcome in ("close", "open")]
        infos = [
            self._run.learners[self._comparison.learners[i]] for i in (self._advice.leader, *tied)
        ]
        linear = [info.label for info in infos if is_linear(info.settings, info.is_users)]
        return linear[0] if 0 < len(linear) < len(infos) else ""

    @property
    def quality(self) -> str:
        """The score to expect of the leader, in sentences. Empty unless every split was scored."""
        comparison, place = self._comparison, (self._dataset.name, self._advice.leader)
        if self._unscored_splits:
            return ""
        said = [expected_score(comparison, *place), score_after_choice(comparison, *place)]
        return " ".join(filter(None, [*said, self._sensitivity_sentence()]))

    def _sensitivity_sentence(self) -> str:
        """Give the leader's sensitivity and specificity in words. Empty without two classes."""
        data, evidence = self._dataset, self._comparison.evidence
        if data.positive is None:
            return ""
        records = evidence.sample(self._comparison.arms[self._advice.leader], data.name).records
        reported = reported_metrics(data.task, self._comparison.measure)
        metrics = [metric for metric in reported if metric.name in ("sensitivity", "specificity")]
        found = performance([*records.values()], evidence.resampling(data.name), metrics)
        shares = [estimate.mean for estimate in found.values() if 0 <= estimate.mean <= 1]
        if len(shares) < 2:
            return ""
        return (
            f"Its labels find {shares[0]:.0%} of the “{data.classes[data.positive]}” "
            f"rows and clear {shares[1]:.0%} of the others."
        )

    @property
    def quality_title(self) -> str:
        """The heading that stands above `quality`."""
        return f"How good {self._label} is"

    def next_steps(self) -> Iterator[str]:
        """Say what the user should do next, one sentence at a time."""
        if not self._run.is_finished:
            yield "Mend any failures, and give the same command again to finish the run."
        if self._unscored_splits:
            return
        comparison, name = self._comparison, self._dataset.name
        gains = zip(comparison.labels, comparison.over_baseline(name), strict=True)
        useful = [label for label, gain in gains if comparison.outcome(gain) == "better"]
        if self._advice.rivals_with("worse"):
            yield "Choose among the learners that beat it."
        elif comparison.focus and useful and self._label not in useful:
            yield f"Look at {listing(useful)} instead, which did beat the baseline."
        elif not self._advice.beats_baseline:
            yield "Add rows, or more telling columns, before you rely on a model."
        if not self.is_usable:
            return
        if self._advice.rivals_with("open") and "learning-curve" not in self._run.study.experiments:
            yield "The experiment learning-curve shows whether more rows would improve the models."
        if not any(info.is_blend for info in self._run.learners.values()):
            yield "The learner blend, which combines seven others, often predicts a little better."
        yield (
            f"Fit {self._label} as below, and validate it on rows from another time or place "
            "before you act on it."
        )

    @property
    def commands(self) -> str:
        """The commands that fit and validate the leader, in the interface that made the run."""
        learner, calls = self._comparison.learners[self._advice.leader], self._run.invocations
        if calls and calls[-1]["command"].startswith("study."):
            return f"model = study.fit(result, {learner=})\nstudy.validate(new_rows, model=model)"
        return (
            f"python -m study fit {quoted(self._run.name)} --learner {quoted(learner)} --output "
            "model.skops\npython -m study validate new-rows.csv --model model.skops"
        )

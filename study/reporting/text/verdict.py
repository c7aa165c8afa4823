"""The verdict on one dataset, in plain words: the advice first, and then what it rests on."""

from study.analysis.advice import Advice, Rival, advise, sample_size_factor
from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.analysis.importance import key_columns
from study.core.checks import Check, messages
from study.core.wording import listing
from study.reporting.text.centres import new_centre_cautions
from study.reporting.text.notation import notation_of, p_phrase
from study.reporting.text.phrases import condition_clause
from study.stats.cluster_interval import FEWEST_CLUSTERS, LEAVES_ONE_OUT, TOO_FEW_CLUSTERS


class Verdict:
    """The sentences that say how the best learner on one dataset compares with the others."""

    def __init__(self, comparison: Comparison, dataset: str) -> None:
        self.comparison, self.resampling = comparison, comparison.evidence.resampling(dataset)
        self.dataset = self.resampling.dataset
        self.advice: Advice = advise(comparison, dataset)
        self.notation = notation_of(comparison.measure)
        self.leader = self._name(self.advice.leader)
        self.baseline = f"the {comparison.measure.baseline} baseline"

    @property
    def line(self) -> str:
        """The verdict itself, with any caution that it does not hold at a new centre."""
        cautions = new_centre_cautions(self.comparison, self.dataset.name)
        return " ".join([self._judgement, *messages(cautions)])

    @property
    def _judgement(self) -> str:
        """How the leader fares against each rival and against the baseline."""
        advice, place = self.advice, f"On {self.dataset.name}{condition_clause(self.comparison)}"
        if self.dataset.centres and self.dataset.centres.decide_splits:
            place += f", {self.resampling.new_rows}"
        if advice.over_baseline.p is None and advice.over_baseline.why_not == TOO_FEW_CLUSTERS:
            clusters = self.resampling.cluster_names[1] + " of each class" * self._counts_by_class
            fewer = "fewer were scored"
            if self.dataset.weights is not None:
                fewer = "the weights leave effectively fewer"
            return (
                f"{place}, there is no verdict: a test needs {FEWEST_CLUSTERS} independent "
                f"{clusters}, and {fewer}."
            )
        if advice.over_baseline.p is None and advice.over_baseline.why_not == LEAVES_ONE_OUT:
            return (
                f"{place}, there is no verdict: no confidence interval is valid for classifiers "
                "that are tested on one row at a time. Use five or ten folds."
            )
        if not advice.over_baseline.pairs and not advice.rivals_with("better"):
            return f"{place}, there are no results to judge."
        if advice.beats_baseline:
            sentences = [*self._better(), *self._worse(), *self._equivalent(), *self._undecided()]
            sentences += self._untested()
            sentences.append(f"{self.leader} beats {self.baseline}.")
        else:
            rival = self.baseline
            if self.comparison.measure.rewards_guessing:
                rival = "random guessing"
            sentences = [f"there is no winner: no learner is shown to beat {rival}."]
            if self.comparison.focus:
                sentences = [f"{self.leader} is not shown to beat {rival}.", *self._worse()]
            sentences += [
                f"{self.leader} does score better than {self._names(beaten)}."
                for beaten in [advice.rivals_with("better")]
                if beaten
            ]
        rest = [
            text[0].upper() + text[1:] if text.startswith("these") else text
            for text in sentences[1:]
        ]
        return " ".join([f"{place}, {sentences[0]}", *rest])

    @property
    def scores(self) -> str:
        """A sentence with every learner's score and interval, the best first."""
        comparison, notation, name = self.comparison, self.notation, self.dataset.name
        parts = []
        for learner in comparison.order(name):
            own = comparison.own(name)[learner]
            parts.append(f"{self._name(learner)} {notation.score(own.mean)}")
            if own.low is not None:
                parts[-1] += f" ({notation.number(own.low)} to {notation.number(own.high)})"
        return (
            f"On {name}, test {notation.label} from best to worst, with 95% intervals: "
            f"{', '.join(parts)}. For {self.baseline} it is "
            f"{notation.score(comparison.baseline(name))}."
        )

    @property
    def key_column_checks(self) -> list[Check]:
        """The check on the one or two columns that give the leader most of its gain, if any do."""
        if not (key := key_columns(self.comparison, self.dataset.name)):
            return []
        scores = {"whole": key.whole, "without": key.without, "alone": key.alone}
        facts = {"dataset": self.dataset.name, "learner": self.leader, "columns": key.columns}
        shown = list(map(self.notation.score, scores.values()))
        return [Check("key-columns", label=self.notation.label, shown=shown, **facts, **scores)]

    def _name(self, learner: int) -> str:
        info = self.comparison.evidence.run.learners[self.comparison.learners[learner]]
        return info.marked_label

    def _names(self, rivals: list[Rival]) -> str:
        return listing([self._name(rival.learner) for rival in rivals])

    @property
    def _counts_by_class(self) -> bool:
        return self.dataset.task == "binary" and self.comparison.measure.is_by_class

    @property
    def _margin(self) -> str:
        """The largest difference that counts as negligible, with its unit."""
        margin = self.advice.margin
        if self.notation.percent:
            return f"{100 * margin:g} point"
        return f"{margin:.3g} {self.notation.label}"

    def _difference_from(self, rival: Rival) -> str:
        """Write the leader's difference from a rival, with its interval and p-value."""
        first, second = (self.comparison.labels[i] for i in (self.advice.leader, rival.learner))
        adjusted = (
            ", both adjusted for the number of comparisons"
            if len(self.comparison.pairs) > 1
            else ""
        )
        return (
            f"in {self.notation.label}, {first} minus {second} is "
            f"{self.notation.difference(rival.estimate)}, {p_phrase(rival.estimate)}{adjusted}"
        )

    def _better(self) -> list[str]:
        if not (beaten := self.advice.rivals_with("better")):
            return []
        text = f"{self.leader} is better than {self._names(beaten)}"
        if all(rival.is_small for rival in beaten):
            text += f", though by less than {self._margin}"
        return [f"{text}: {self._difference_from(beaten[0])}."]

    def _worse(self) -> list[str]:
        ahead = self.advice.rivals_with("worse")
        text = f"{self.leader} is worse than {self._names(ahead)}"
        return [f"{text}: {self._difference_from(ahead[0])}."] if ahead else []

    def _equivalent(self) -> list[str]:
        """Name the rivals that are shown to lie within the margin of the leader."""
        if not (close := self.advice.rivals_with("close")):
            return []
        comparison, tied = self.comparison, [self.advice.leader, *(r.learner for r in close)]
        seconds = {
            i: comparison.evidence.sample(
                changed(comparison.arms[i], score="seconds"), self.dataset.name
            ).mean
            for i in tied
        }
        fastest = comparison.labels[min(tied, key=seconds.__getitem__)]
        return [
            f"{self.leader} is within {self._margin} of {self._names(close)}, so take the simpler "
            f"or the faster, which here was {fastest}: {self._difference_from(close[0])}."
        ]

    def _undecided(self) -> list[str]:
        """Name the rivals that these rows cannot tell from the leader, and how many rows would."""
        if not (unsettled := self.advice.rivals_with("open")):
            return []
        nearest = unsettled[0]
        text = f"these rows cannot tell {self.leader} from {self._names(unsettled)}: "
        text += f"{self._difference_from(nearest)}."
        if growth := sample_size_factor(nearest.estimate, self.advice.margin):
            amount, noun = self.resampling.sample_size
            needed = float(f"{amount * growth:.2g}")
            text += f" If that gap holds, about {needed:,.0f} {noun} would settle it."
        return [text]

    def _untested(self) -> list[str]:
        untested = self.advice.rivals_with("untested")
        text = f"{self.leader} has too few results in common with {self._names(untested)} to test."
        return [text] if untested else []

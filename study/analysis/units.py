"""How scores, differences and p-values are written."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, isfinite, log10

from study.analysis.statistics import ALPHA, Estimate
from study.tuning.metrics import METRICS

ABSENT = "n/a"
OTHER_SCORES = {
    "bias": "bias",
    "variance": "variance",
    "leaves": "leaves a tree",
    "out_of_bag_error": "out-of-bag error",
    "out_of_bag_share": "share of rows out of bag",
    "training_error": "training error",
    "seconds": "seconds a trial",
}


@dataclass(frozen=True)
class Unit:
    label: str
    lower_is_better: bool = True
    percent: bool = False
    decimals: int | None = None  # else four significant digits

    @property
    def factor(self) -> int:
        return 100 if self.percent else 1

    @property
    def title(self) -> str:
        return f"{self.label} (%)" if self.percent else self.label

    @property
    def difference_title(self) -> str:
        return f"{self.label} (points)" if self.percent else self.label

    def number(self, value: float | None, signed: bool = False) -> str:
        if value is None or not isfinite(value):
            return ABSENT
        value *= self.factor
        decimals = self.decimals
        if decimals is None:
            decimals = max(3 - floor(log10(abs(value))), 0) if value else 0
        text = f"{abs(value):.{decimals}f}"
        sign = "" if not float(text) else "−" if value < 0 else "+" if signed else ""
        return sign + text

    def score(self, value: float) -> str:
        return self.number(value) + ("%" if self.percent and isfinite(value) else "")

    def interval(self, estimate: Estimate) -> str:
        if estimate.low is None:
            return ABSENT
        return f"{self.number(estimate.low, True)} to {self.number(estimate.high, True)}"

    def difference(self, estimate: Estimate, confidence: float = 0.95) -> str:
        text = self.number(estimate.mean, signed=True) + (" points" if self.percent else "")
        if estimate.low is None:
            return text
        return f"{text} ({confidence:.0%} interval {self.interval(estimate)})"

    def better(self, difference: float, first: str, second: str) -> str:
        if not isfinite(difference):
            return ABSENT
        if abs(difference) < 1e-12:
            return "tie"
        return first if (difference < 0) == self.lower_is_better else second


def unit_of(score: str) -> Unit:
    """For a metric's name, or another measure's."""
    if score in METRICS:
        metric = METRICS[score]
        decimals = None if metric.response == "value" else 2 if score == "error" else 3
        return Unit(metric.label, metric.lower_is_better, score == "error", decimals)
    is_share = score not in ("leaves", "seconds")
    return Unit(OTHER_SCORES[score], True, is_share, 2 if is_share else None)


def p_value(p: float) -> str:
    """Rounding never carries it across the level of significance."""
    if p < 0.001:
        return "<0.001"
    return f">{ALPHA}" if ALPHA < p < ALPHA + 0.0005 else f"{p:.3f}"


def p_phrase(estimate: Estimate) -> str:
    if estimate.p is None:
        return estimate.why_not
    text = p_value(estimate.p)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def listing(items: Sequence[object]) -> str:
    words = [str(item) for item in items]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def level_text(level: float) -> str:
    return f"{level * 100:g}%"

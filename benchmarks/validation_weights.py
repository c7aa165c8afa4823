"""How often validation's 95% intervals hold the truth under weights, a prevalence and censoring.

    python benchmarks/validation_weights.py [TABLES]

Tables are drawn from a known population. The truth is each measure on 400,000 of its rows, with
no weights and no censoring. A false claim is a verdict of miscalibration for the true risks.
The caution is the one that censoring depends on the risk, which is so only in the last line.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.special import expit, logit

from study.analysis.validation import Subset, measures_of, smooth_curve
from study.analysis.validation_rows import PredictedRows
from study.core.dataset import Array
from study.data.new_rows.weighting import ForCensoring, ToPrevalence, Weighting

POPULATION, HORIZON = 400_000, 1.0
Generator = np.random.Generator


@dataclass(frozen=True)
class Population:
    """True risks with a normal logit, and predictions with this calibration slope."""

    centre: float | None = -1.3  # None for a quantity in place of an event
    threshold: float = 0.3
    slope: float = 1.0

    def draw(self, rng: Generator, size: int) -> tuple[PredictedRows, Array]:
        """Draw rows, and each one's time of event. Its hazard rises with time."""
        linear, clusters = rng.normal(0, 1.2, size), np.arange(size)
        if self.centre is None:
            values = linear + rng.normal(0, 1, size)
            return PredictedRows(values, linear, np.empty((size, 0)), clusters), values
        times = (rng.exponential(1, size) / -np.log1p(-expit(self.centre + linear))) ** 0.8
        risks = expit(self.centre + linear / self.slope)
        flagged = risks >= self.threshold
        return PredictedRows.of_risks(times <= HORIZON, flagged, risks, clusters), times


@cache
def everyone(population: Population) -> PredictedRows:
    return population.draw(np.random.default_rng(0), POPULATION)[0]


@cache
def true_values(population: Population) -> dict[str, float]:
    found = measures_of(everyone(population), population.threshold)
    return {name: interval.value for name, interval in found.items()}


def taken(rows: PredictedRows, places: Array, weighting: Weighting) -> PredictedRows:
    return replace(rows.only(places), clusters=np.arange(len(places)), weighting=weighting)


def survey(size: int, spread: float, population: Population, rng: Generator) -> PredictedRows:
    """Rows with a high outcome or prediction are likelier to be sampled, and chance adds to it."""
    rows = population.draw(rng, 20 * size)[0]
    high = logit(rows.risks) if rows.classes else rows.predictions
    leaning = rows.truth if rows.classes else np.tanh(rows.truth) / 2
    chance = np.exp(0.2 * high + 0.7 * leaning + rng.normal(0, spread, 20 * size))
    chance = np.minimum(size * chance / chance.sum(), 1)
    places = np.flatnonzero(rng.random(len(chance)) < chance)
    return taken(rows, places, Weighting(1 / chance[places]))


def case_control(cases: int, others: int, population: Population, rng: Generator) -> PredictedRows:
    rows = everyone(population)
    sizes = (rows.events, cases), (~rows.events, others)
    places = np.concatenate([rng.choice(np.flatnonzero(own), size) for own, size in sizes])
    weighting = ToPrevalence.of(rows.events.mean(), rows.events[places], np.ones(len(places)))
    return taken(rows, places, weighting)


def cohort(
    size: int, longest: float, population: Population, rng: Generator, by_risk: float = 0.0
) -> PredictedRows:
    """Follow-up ends at an even chance up to `longest`, or with `by_risk` sooner at high risks."""
    rows, times = population.draw(rng, size)
    ends = rng.uniform(0, longest, size) * np.exp(-by_risk * (logit(rows.risks) + 1.3))
    is_event = times <= ends
    weighting = ForCensoring(np.ones(size), np.minimum(times, ends), is_event, HORIZON)
    return replace(rows, truth=rows.truth * is_event, weighting=weighting)


COMMON, RARE, EXTREME = Population(), Population(-4, 0.05), Population(slope=0.6)
Design = Callable[[Population, Generator], PredictedRows]
KINDS: dict[str, tuple[Population, Design]] = {
    "Survey of 300, mild weights": (COMMON, partial(survey, 300, 0.3)),
    "Survey of 1,000, very uneven weights": (COMMON, partial(survey, 1000, 1.0)),
    "Survey of 300, regression": (Population(None), partial(survey, 300, 0.5)),
    "100 cases and 100 controls, prevalence 3%": (RARE, partial(case_control, 100, 100)),
    "200 cases and 800 controls, prevalence 3%": (RARE, partial(case_control, 200, 800)),
    "100 cases and 100 controls, slope 0.6": (EXTREME, partial(case_control, 100, 100)),
    "Cohort of 300, light censoring": (COMMON, partial(cohort, 300, 6)),
    "Cohort of 500, heavy censoring": (COMMON, partial(cohort, 500, 1.3)),
    "Cohort of 2,000, 3% events": (RARE, partial(cohort, 2000, 2)),
    "Cohort of 500, slope 0.6": (EXTREME, partial(cohort, 500, 2)),
    "Cohort of 1,000, high risks leave sooner": (COMMON, partial(cohort, 1000, 2, by_risk=0.3)),
}


def simulate(name: str, tables: int) -> str:
    """One line of the table of results."""
    (population, design), rng = KINDS[name], np.random.default_rng(1)
    truth = true_values(population)
    held: dict[str, list[bool]] = {measure: [] for measure in truth}
    claims, band, censored, cautions = [], [], [], []
    for _ in range(tables):
        subset = Subset("", design(population, rng), population.threshold)
        censored.append(1 - subset.rows.known.mean())
        cautions.append(bool(subset.censoring_by_risk))
        for measure, found in subset.measures.items():
            if not np.isnan(found.low):
                held[measure].append(found.low <= truth[measure] <= found.high)
        if population.slope == 1:
            is_judged = not (subset.is_too_small or subset.censoring_by_risk)
            claims.append(is_judged and any(subset.miscalibration(tests=2)))
            if subset.rows.classes and (curve := smooth_curve(subset.rows)):
                band.append(np.mean((curve.low <= curve.risks) & (curve.risks <= curve.high)))
    coverage = {measure: float(np.mean(own)) for measure, own in held.items() if own}
    worst = min(coverage, key=coverage.__getitem__)

    def percent(values: list[float] | list[bool]) -> str:
        return f"{np.mean(values):.1%}" if any(values) else ""

    main = [percent(held.get(m, [])) for m in ("auc", "calibration-slope", "observed-expected")]
    span = f"{coverage[worst]:.1%} ({worst}) to {max(coverage.values()):.1%}"
    cells = [
        name,
        percent(censored),
        *main,
        span,
        percent(band),
        percent(claims),
        percent(cautions),
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| Tables | Censored | AUC | Slope | O/E | All measures | Band | False claim | Caution |")
    print("|---" + "|--:" * 8 + "|")
    for kind in KINDS:
        print(simulate(kind, int(sys.argv[1]) if sys.argv[1:] else 1000), flush=True)

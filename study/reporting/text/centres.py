"""What the centres that were left out say about a verdict, as checks and in sentences."""

from collections.abc import Iterator

from study.analysis.centres import CentreResults, centre_results
from study.analysis.comparison import Comparison
from study.core.checks import Check
from study.core.roles.centres import NO_CENTRE
from study.evaluation.resampling import BY_CENTRE
from study.reporting.text.notation import Notation, notation_of
from study.stats.cluster_interval import FEWEST_CLUSTERS


def new_centre_cautions(main: Comparison, name: str) -> list[Check]:
    """The cautions that belong in a verdict which is not itself about new centres."""
    found = centre_results(main, name)
    if found is None or found.centres.decide_splits:
        return []
    learner, notation = main.reference(name), notation_of(found.metric)
    facts, checks = {"dataset": name, "column": found.centres.column}, []
    if found.falls(learner):
        scores = {"usual": found.usual_score(learner).mean, "at_centre": found.mean(learner)}
        shown = {key: notation.score(score) for key, score in scores.items()}
        about = {"learner": main.labels[learner], "label": notation.label}
        checks.append(Check("falls-at-new-centre", **facts, **about, **shown))
    if found.nothing_beats_baseline:
        checks.append(Check("no-gain-at-new-centre", **facts))
    return checks


def centre_checks(main: Comparison, name: str) -> list[Check]:
    """The checks on which centres were found, and which of them could not be tested."""
    centres = main.evidence.run.datasets[name].centres
    other = main.evidence.on_other_splits(name).get(BY_CENTRE)
    checks = []
    if centres and other and not other.run.plan:
        checks.append(Check("centres-not-testable", column=centres.column))
    elif found := centre_results(main, name):
        checks += _checks_on(found)
    return [check.with_facts(dataset=name) for check in checks]


def _checks_on(found: CentreResults) -> Iterator[Check]:
    centres, scored = found.centres, found.scores(found.main.reference(found.name))
    if not centres.decide_splits:
        yield Check("centres-found", column=centres.column, count=len(centres.names))
    if found.metric is not found.main.measure:
        yield Check("metric-at-centres", label=found.main.measure.label, used=found.metric.label)
    if blank := int((centres.codes == NO_CENTRE).sum()):
        yield Check("rows-without-centre", column=centres.column, count=blank)
    large = centres.large_enough.tolist()
    if small := [name for code, name in enumerate(centres.names) if code not in large]:
        yield Check("small-centres", names=small)
    unscored = [centres.names[code] for code in large if code not in scored]
    if unscored and found.left_out.evidence.run.is_finished:
        yield Check("centres-not-scored", names=unscored, label=found.metric.label)
    if found.dataset.has_clock:
        yield Check("time-across-centres")
    if 1 < len(scored) < FEWEST_CLUSTERS:
        yield Check("few-centres", count=len(scored))


def centres_sentence(found: CentreResults) -> str:
    """Give the best learner's scores at the centres that were left out. Empty if it has none."""
    learner, notation = found.main.reference(found.name), notation_of(found.metric)
    scores = [estimate.mean for estimate in found.scores(learner).values()]
    if not scores:
        return ""
    opening = f"the {notation.label} of {found.main.labels[learner]} was"
    if len(scores) == 1:
        return f"At the one centre that could be left out, {opening} {notation.score(scores[0])}."
    text = (
        f"At the {len(scores)} centres that were left out in turn, {opening} "
        f"{notation.score(found.mean(learner))} on average, and ran from "
        f"{notation.score(min(scores))} to {notation.score(max(scores))}."
    )
    if summary := found.summary(learner):
        ends = interval_text(notation, summary.prediction_interval)
        text += f" For a new centre, the 95% prediction interval is {ends}."
    return text


def interval_text(notation: Notation, ends: tuple[float, float]) -> str:
    """Write a score's interval, as "low to high"."""
    return " to ".join(map(notation.number, ends))

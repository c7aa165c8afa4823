"""The verdict of a validation, and its methods. Each claim rests on an interval."""

from dataclasses import replace
from math import isnan

import numpy as np

from study.analysis.curves import gain_of_acting
from study.analysis.validation import CLOSE, DESCRIBED, FEWEST_TO_JUDGE, Assessment, Subset
from study.core.checks import Check, cautions, messages, other_than_cautions
from study.core.option_names import option
from study.core.wording import listing
from study.reporting.text.notation import Notation, notation_of
from study.reporting.text.validation_weights import asking_for_horizon, weighting_methods
from study.stats.calibration import is_uncertain
from study.stats.validation_intervals import count_clusters

ADVISED_EVENTS = 100
_LEVEL = {1: "too low on average", -1: "too high on average"}
_SPREAD = {1: "too close together", -1: "too extreme"}


def notation_for(measure: str, subset: Subset) -> Notation:
    """The notation for one measure of a validation."""
    notation = notation_of(DESCRIBED[measure])
    is_logit = measure == "calibration-intercept" and subset.rows.classes
    return replace(notation, decimals=2) if is_logit else notation


def _with_interval(subset: Subset, measure: str) -> str:
    """Write a measure's name and value, with its interval if it has one."""
    notation, found = notation_for(measure, subset), subset.measures[measure]
    text = f"{notation.label} {notation.score(found.value)}"
    if isnan(found.low):
        return text
    return f"{text} ({notation.number(found.low)} to {notation.score(found.high)})"


def _with_intervals(subset: Subset, *measures: str) -> str:
    return ", ".join(_with_interval(subset, measure) for measure in measures)


def size_needed(found: Assessment) -> str:
    """Say how many rows a verdict needs."""
    if found.rows.task == "regression":
        return f"{2 * FEWEST_TO_JUDGE} independent rows"
    return f"{FEWEST_TO_JUDGE} independent rows in each of two classes"


def what_was_scored(found: Assessment) -> str:
    """Say what was scored against which target, and on how many rows and events."""
    rows, table = found.rows, found.table
    text = f"{table.origin}: {found.source}, scored against {table.target!r} on "
    text += f"{len(rows.truth):,} row(s)"
    if found.positive is None:
        return f"{text}."
    by_then = "" if table.gathering.horizon is None else f" by {table.gathering.horizon:g}"
    return f"{text}, of which {rows.event_count:,} are events ({found.positive!r}{by_then})."


_DEPENDS_ON_CENSORING = (
    "There is no verdict on calibration or net benefit, because censoring depends on the risk."
)


def validation_checks(found: Assessment) -> list[Check]:
    """All checks of a validation: those from reading its table, and those on its predictions."""
    rows, checks = found.rows, list(found.table.checks)
    gathering = found.table.gathering
    checks += [Check("no-horizon", column=name) for name in gathering.times_without_horizon[:1]]
    if short := [part.name for part in found.subgroups if not part.rows.is_estimable]:
        checks.append(
            Check("subgroups-short-of-horizon", subgroups=short, horizon=gathering.horizon)
        )
    if side := found.whole.censoring_by_risk:
        checks.append(Check("censoring-by-risk", is_sooner=side > 0))
    if rows.has_risks and (certain := (~is_uncertain(rows.risks)).sum()):
        checks.append(Check("certain-risks", count=certain, wrong=found.whole.certain_and_wrong))
    if absent := [own.name for own in found.each_class if not own.rows.events.any()]:
        checks.append(Check("absent-classes", classes=absent))
    return checks


def caveats(found: Assessment) -> list[str]:
    """The cautions in words, which stand before the verdict."""
    return messages(cautions(validation_checks(found)))


def how_it_was_read(found: Assessment) -> list[str]:
    """What was scored, and then the decisions and notes in words."""
    return [what_was_scored(found), *messages(other_than_cautions(found.table.checks))]


def verdict(found: Assessment) -> list[str]:
    """Judge the predictions: discrimination, calibration, net benefit and subgroups."""
    whole, task = found.whole, found.rows.task
    if whole.is_too_small:
        said = [_too_small(found)]
    elif found.rows.has_points:
        said = [_discrimination(found), *_points_verdict(found), *_few_events(whole)]
    elif task == "binary" and found.rows.lacks_horizon:
        said = [_discrimination(found), *_few_events(whole)]
    elif task == "binary" and whole.censoring_by_risk:
        said = [_discrimination(found), _DEPENDS_ON_CENSORING, *_few_events(whole)]
    elif task == "binary":
        said = [
            _discrimination(found),
            _calibration(whole),
            *_threshold_verdict(found),
            *_few_events(whole),
        ]
    elif task == "multiclass":
        said = [_multiclass_verdict(whole), *_subset_verdicts(found.each_class, "classes", found)]
    else:
        said = [_regression_verdict(whole), _calibration(whole)]
    if found.rows.lacks_horizon and not found.rows.has_points:
        said.append(asking_for_horizon(found.table.gathering, task == "binary"))
    return said + _subset_verdicts(found.subgroups, f"subgroups of {found.table.by!r}", found)


def _too_small(found: Assessment) -> str:
    """Say why the table is too small for a verdict, and give the main measures anyway."""
    rows, whole = found.rows, found.whole
    if rows.classes and len(np.unique(rows.truth)) == 1:
        said = (
            "No verdict: the rows have only one class, so they cannot show whether the classes "
            "are told apart. Validate on rows of every class."
        )
        shown = ["sensitivity" if rows.truth[0] else "specificity"]
    else:
        said = f"No verdict: the table is too small to judge. That takes {size_needed(found)}."
        if rows.weighting is not None:
            sizes = listing([f"{size:,}" for size in rows.effective_sizes])
            said += f" With their weights, the rows count as only {sizes}."
        elif (clusters := count_clusters(rows.clusters)) < len(rows.truth):
            said += f" Its {len(rows.truth):,} rows count as only {clusters:,}."
        shown = ["auc", "observed-expected"]
    first = {"binary": shown, "multiclass": ("error",), "regression": ("rmse", "r2")}[rows.task]
    given = [measure for measure in first if measure in whole.measures]
    return f"{said} It gives {_with_intervals(whole, *given)}." if given else said


def _discrimination(found: Assessment) -> str:
    """Say whether the AUC is better than chance."""
    whole = found.whole
    side = whole.measures["auc"].side_of(0.5)
    claim = {
        1: "rank events above the other rows better than chance",
        0: "are not shown to rank the rows better than chance",
        -1: "rank the rows worse than chance",
    }[side]
    subject = "points" if found.rows.has_points else "risks"
    said = f"The {subject} {claim}: {_with_interval(whole, 'auc')}."
    if side < 0 and found.is_column and found.table.gathering.horizon is not None:
        said += " If the column holds the chance of staying free of the event, give one minus it."
    elif side < 0 and found.is_column:
        other = next(name for name in found.table.classes if name != found.positive)
        said += f" If higher values mean {other!r}, pass {option('positive', other)}."
    return said


def _points_verdict(found: Assessment) -> list[str]:
    """Say what a score in points gives at its cutoff. Points are no probabilities."""
    said = "Points are no risks, so there is no verdict on calibration or net benefit."
    if found.threshold is None:
        return [f"{said} {option('cutoff')} gives the sensitivity and specificity."]
    return [
        said,
        f"At {found.threshold:g} points or more, {_flagged(found.whole)}",
    ]


def _flagged(whole: Subset) -> str:
    """Say how many rows are flagged, and how rightly."""
    flagged, weighting = whole.rows.predictions == 1, whole.rows.weighting
    said = f"{flagged.sum():,} row(s) are flagged"
    if weighting is not None and np.ptp(weighting.sampling):
        said += f", or {np.average(flagged, weights=weighting.sampling):.1%} by weight"
    return f"{said}: {_with_intervals(whole, 'sensitivity', 'specificity')}."


def _calibration_faults(subset: Subset, tests: int) -> list[str]:
    """Name the kinds of miscalibration that are significant, allowing for so many `tests`."""
    level, spread = subset.miscalibration(tests)
    faults = []
    if level:
        is_slight = subset.rows.classes and subset.is_close_to_one("observed-expected")
        faults.append("a little " * bool(is_slight) + _LEVEL[level])
    if subset.measures["calibration-slope"].side_of(0, tests) < 0:
        faults.append("in the wrong order")
    elif spread:
        faults.append("a little " * subset.is_close_to_one("calibration-slope") + _SPREAD[spread])
    return faults


def _calibration(whole: Subset) -> str:
    """Say whether the predictions are right on average and in their spread."""
    has_risks = bool(whole.rows.classes)
    subject = "The risks" if has_risks else "The predictions"
    measures = "observed-expected" if has_risks else "mean-error", "calibration-slope"
    if faults := _calibration_faults(whole, tests=2):
        claim = f"{subject} are {' and '.join(faults)}"
    elif faults := _calibration_faults(whole, tests=1):
        claim = f"{subject} may be {' and '.join(faults)}, though chance could explain it"
    elif not has_risks and isnan(whole.measures["mean-error"].low):
        claim = "Every prediction has the same error"
    elif not has_risks:
        claim = "No bias in the predictions is shown"
    elif whole.certain_and_wrong:
        claim = "Some risks of exactly 0 or 1 were wrong, and no other miscalibration is shown"
    elif all(map(whole.is_close_to_one, measures)):
        claim = f"{subject} are about right on average and in their spread"
    else:
        claim = "No miscalibration is shown, but these rows cannot rule it out"
    return f"{claim}: {_with_intervals(whole, *measures)}."


def _threshold_verdict(found: Assessment) -> list[str]:
    """Give the sensitivity, specificity and net benefit at the threshold."""
    whole, threshold, flagged = found.whole, found.threshold, found.rows.predictions == 1
    assert threshold is not None
    said = f"At a threshold of {threshold:.3g} ({found.threshold_note}), {_flagged(whole)}"
    if "net-benefit" not in whole.measures:
        return [said]
    sides = dict(
        zip(("treating none", "treating all"), whole.against_treating_none_and_all, strict=True)
    )
    if flagged.all() or not flagged.any():
        claim = f"is the same as treating {'all' if flagged.all() else 'none'}"
    elif worse := [rule for rule, side in sides.items() if side < 0]:
        claim = f"is worse than {listing(worse)}"
    elif unsure := [rule for rule, side in sides.items() if not side]:
        claim = f"is not shown to beat {' or '.join(unsure)}"
    else:
        claim = "beats both treating all and treating none"
    notation = notation_for("net-benefit", whole)
    own = notation.number(whole.measures["net-benefit"].value)
    gains = gain_of_acting(found.rows.events, threshold)
    everyone = notation.number(float(np.average(gains, weights=found.rows.weights)))
    return [
        said,
        f"Acting at that threshold {claim}: net benefit {own}, against {everyone} for all and 0 "
        "for none.",
    ]


def _few_events(whole: Subset) -> list[str]:
    if (rarer := min(whole.rows.clusters_by_class)) >= ADVISED_EVENTS:
        return []
    return [
        f"The rarer class has only {rarer} independent rows. A firm validation usually takes "
        f"{ADVISED_EVENTS} or more."
    ]


def _multiclass_verdict(whole: Subset) -> str:
    side = whole.measures["macro-auc"].side_of(0.5)
    claim = {1: "does better", 0: "is not shown to do better", -1: "does worse"}[side]
    figures = _with_intervals(whole, "macro-auc", "balanced-accuracy", "error")
    if isnan(whole.measures["macro-auc"].low):
        return f"A class has too few rows for a verdict on all classes together: {figures}."
    return f"The model {claim} than chance at telling the classes apart: {figures}."


def _regression_verdict(whole: Subset) -> str:
    side = whole.measures["r2"].side_of(0)
    claim = {1: "beat", 0: "are not shown to beat", -1: "are worse than"}[side]
    figures = _with_intervals(whole, "r2", "rmse", "mae")
    if isnan(whole.measures["r2"].low):
        return f"The outcomes or the errors do not vary: {figures}."
    return f"The predictions {claim} guessing the mean of these rows: {figures}."


def _subset_verdicts(parts: list[Subset], called: str, found: Assessment) -> list[str]:
    """Judge the subgroups or classes. Each claim allows for how many of them were looked at."""
    judged, said = [part for part in parts if not part.is_too_small], []
    if judged:
        lead = {"binary": "auc", "multiclass": "error", "regression": "rmse"}[judged[0].rows.task]
        ranked = sorted(judged, key=lambda part: part.measures[lead].value)
        extremes = dict.fromkeys([ranked[0], ranked[-1]])
        ends = [f"{_with_interval(part, lead)} for {part.name!r}" for part in extremes]
        span = f"from {ends[0]} to {ends[1]}" if len(ends) > 1 else ends[0]
        said.append(f"Among the {called} that can be judged: {span}.")
    can_be_calibrated = judged and (judged[0].rows.has_risks or judged[0].rows.task == "regression")
    if can_be_calibrated and not found.whole.censoring_by_risk:
        subject = "risks" if found.rows.classes else "predictions"
        faulty = [
            f"For {part.name!r}, the {subject} are {' and '.join(faults)}."
            for part in judged
            if (faults := _calibration_faults(part, tests=2 * len(judged)))
        ]
        none = "Allowing for their number, none is shown to be miscalibrated."
        said[-1] = " ".join([said[-1], *(faulty or [none])])
    if small := [repr(part.name) for part in parts if part.is_too_small]:
        said.append(
            f"Too small to judge, among the {called}: {listing(small)}. That takes "
            f"{size_needed(found)}."
        )
    return said


def methods(found: Assessment) -> str:
    """Write the validation's methods for a manuscript."""
    rows = found.rows
    clusters = count_clusters(rows.clusters)
    said = [f"We scored {found.source} on {len(rows.truth):,} rows of {found.table.origin}."]
    said += weighting_methods(found.table.gathering, bool(found.subgroups))
    if rows.has_points:
        said.append("Its values are points and not risks, so calibration was not assessed.")
        if found.threshold is not None:
            said.append(f"A row was flagged from {found.threshold:g} points on.")
    elif rows.lacks_horizon:
        said.append(
            "Follow-up seemed to differ between rows and no horizon was set, so calibration and "
            "net benefit were not assessed."
        )
    elif rows.task == "regression":
        said.append(
            "The calibration intercept and slope are those of a least-squares line of observed on "
            "predicted values."
        )
    else:
        said.append(
            "The calibration slope is the coefficient of logit(risk) in a logistic model of the "
            "outcome, and the intercept is that of a model with logit(risk) as an offset. The "
            "calibration curve is a logistic model on a restricted cubic spline of logit(risk)."
        )
    if rows.has_risks:
        said.append(
            f"The threshold was {found.threshold:.3g}. Net benefit at a threshold t is (true "
            "positives − false positives × t / (1 − t)) / rows"
            + ("." if rows.weighting is None else ", each counted by weight.")
        )
    of_proportions = "Wilson's"
    if rows.weighting is not None:
        of_proportions = "on the logit scale, or Wilson's where the rows agree or weigh the same"
    said.append(
        "The 95% intervals come from each row's influence on the measure"
        + (f", summed within each of {clusters:,} units." if clusters < len(rows.truth) else ".")
        + (f" Those of proportions are {of_proportions}." if rows.classes else "")
    )
    if rows.has_points or rows.lacks_horizon:
        return " ".join(said)
    said.append(
        "Claims of miscalibration have a Bonferroni correction for the two measures behind them, "
        "and for the number of any subgroups. A ratio or slope counts as close to 1 if its whole "
        f"interval lies between {CLOSE[0]} and {CLOSE[1]}."
    )
    return " ".join(said)

"""Says whom each score is for: the run's own, that on random splits, and that at new centres."""

from collections.abc import Iterator

from study.analysis.centres import centre_results
from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence, changed
from study.core.checks import Check, messages
from study.evaluation.resampling import BY_CENTRE, RANDOM
from study.reporting.text.centres import centre_checks, centres_sentence
from study.reporting.text.notation import notation_of
from study.studies.other_splits import KINDS
from study.studies.plan import BASELINE


def random_splits_sentence(main: Comparison, name: str) -> str:
    """Set the best learner's score beside that on random splits. Empty if there is no such pair."""
    other = main.evidence.on_other_splits(name).get(RANDOM)
    audience = main.evidence.resampling(name).audience
    if main.experiment != BASELINE or not (audience and other and other.run.plan):
        return ""
    learner, metric = main.reference(name), other.metric(BASELINE)
    arm, notation = changed(main.arms[learner], score=metric), notation_of(metric)
    own, at_random = main.evidence.sample(arm, name), other.sample(arm, name)
    if not own.values or len(at_random.values) < len({cell.fold for cell in other.run.plan}):
        return ""
    return (
        f"On {name}, the {notation.label} of {main.labels[learner]} is {notation.score(own.mean)} "
        f"for {audience.of_these_splits}, which the verdict is about. On random splits it is "
        f"{notation.score(at_random.mean)}, which is for {audience.of_random_splits}."
    )


def unfinished_checks(evidence: Evidence, name: str) -> Iterator[Check]:
    """The checks on trials on other splits that failed, or are missing from a finished run."""
    for kind, other in evidence.on_other_splits(name).items():
        counts = other.run.trial_counts()
        # A run of an earlier release has none of the random splits, and is whole without them.
        is_older = kind == RANDOM and not (counts["ok"] or counts["failed"])
        is_missing = counts["missing"] and evidence.run.is_finished and not is_older
        if counts["failed"] or is_missing:
            reason = next(iter(other.run.failures()), "")[:200]
            facts = {"kind": KINDS[kind], "reason": f" ({reason})" * bool(reason)}
            count = counts["failed"] + counts["missing"]
            yield Check("other-splits-unfinished", dataset=name, count=count, **facts)


def other_splits_lines(main: Comparison, name: str) -> list[str]:
    """The lines that stand beside a dataset's verdict."""
    found = centre_results(main, name)
    checks = [*centre_checks(main, name), *unfinished_checks(main.evidence, name)]
    lines = [centres_sentence(found) if found else "", " ".join(messages(checks))]
    place = f"{name}: " * (len(main.datasets) > 1)
    return [*filter(None, [random_splits_sentence(main, name)]), *(place + x for x in lines if x)]


def other_splits_methods(evidence: Evidence) -> Iterator[str]:
    """Describe the trials on other splits, for a manuscript's methods."""
    purposes = {
        BY_CENTRE: "see how the models do at a new centre",
        RANDOM: "show what the choice of splits changes",
    }
    for name in evidence.datasets():
        where = f" on {name}" * (len(evidence.datasets()) > 1)
        for kind, other in evidence.on_other_splits(name).items():
            if other.run.trial_counts()["ok"]:
                how = other.resampling(name).sentence("1 repeat")
                yield f"To {purposes[kind]}{where}, {how}."

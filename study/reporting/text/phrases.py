"""Clauses about a run's settings that many captions and sentences share."""

from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.analysis.standings import Standings
from study.core.wording import counted, listing
from study.evaluation.remedies import REMEDIES
from study.evaluation.treatments import TREATMENTS
from study.reporting.text.notation import level_text, p_phrase
from study.stats.paired_tests import Estimate
from study.stats.ranking import Ranking


def treatment_clause(evidence: Evidence, experiment: str, levels: tuple[float, ...]) -> str:
    """What is done to the training set. Empty if nothing is."""
    settings = evidence.experiment(experiment)
    return TREATMENTS[settings.treatment].about.format(
        " or ".join(map(level_text, levels)), trigger=level_text(settings.trigger)
    )


def condition(comparison: Standings) -> str:
    """Such as " with SMOTE when 5% of ...". Empty in plain generalisation."""
    if not isinstance(comparison, Comparison):
        return ""
    experiment = comparison.evidence.experiment(comparison.experiment)
    about = treatment_clause(comparison.evidence, comparison.experiment, experiment.levels[-1:])
    remedy = REMEDIES[experiment.remedies[0]].label
    remedied = f" with {remedy}" if experiment.remedies != ("none",) else ""
    return remedied + (f" when {about}" if about else "")


def family(comparison: Standings) -> str:
    """What p is adjusted for."""
    by_task = isinstance(comparison, Comparison) and comparison.by_task
    within = " within the binary and within the multiclass datasets" if by_task else ""
    return f"the number of comparisons{within}"


def repeat_range(evidence: Evidence, datasets: list[str] | None = None) -> str:
    return " to ".join(map(str, sorted(set(evidence.repeats(datasets)))))


def repeats_text(evidence: Evidence, datasets: list[str] | None = None) -> str:
    count = repeat_range(evidence, datasets)
    return "1 repeat" if count == "1" else f"{count} repeats"


def friedman_note(ranking: Ranking) -> str:
    phrase = p_phrase(Estimate(0, ranking.datasets, ranking.friedman_p))
    return f"Friedman test across {counted(ranking.datasets, 'dataset')}: {phrase}."


def focus_methods(standings: Standings) -> list[str]:
    return [
        f"Only the pairs with {standings.labels[i]} were tested, and adjusted for."
        for i in standings.focus
    ]


def cluster_names(evidence: Evidence) -> str:
    """What counts as one independent observation, such as "row or group of rows"."""
    names = (evidence.resampling(dataset).cluster_names[0] for dataset in evidence.run.datasets)
    return " or ".join(dict.fromkeys(names))


def untreated_note(evidence: Evidence, experiment: str) -> str:
    """Where a treatment found nothing to change, its scores say nothing of its effect."""
    run, changes = evidence.run, dict[str, float]()
    for cell, trial in run.default_plan.items():
        record = run.record(cell)
        if (
            cell.experiment == experiment
            and trial.treatment != "none"
            and record
            and not record.error
        ):
            changes[cell.dataset] = changes.get(cell.dataset, 0) + record.measures.get("changed", 1)
    same = [name for name, count in changes.items() if not count]
    return f"That changed nothing in {listing(same)}." if same else ""

"""Each learner's own results: the journal's table, importance, and the learning curve."""

from dataclasses import replace

from study.analysis.comparison import Comparison
from study.analysis.evidence import changed
from study.analysis.held_out import UNDEFINED, performance
from study.analysis.importance import importances, most_important_first
from study.analysis.learning_curve import learning_curve
from study.core.dataset import Dataset
from study.evaluation.treatments import TREATMENTS
from study.metrics.registry import reported_metrics
from study.reporting.tables.table import (
    INTERVAL_TITLES,
    Entry,
    Table,
    count_entry,
    dataset_entry,
    interval_entries,
    number_headings,
    score_entry,
    text_headings,
)
from study.reporting.text.inputs import inputs_sentence
from study.reporting.text.notation import Notation, level_text, notation_of
from study.reporting.text.risks import thresholds_note
from study.stats.paired_tests import Estimate


def _title(notation: Notation) -> str:
    return notation.title[0].upper() + notation.title[1:]


def _with_interval(notation: Notation, estimate: Estimate) -> Entry:
    text = notation.number(estimate.mean)
    if estimate.low is None:
        return Entry(text)
    return Entry(f"{text} ({notation.number(estimate.low)} to {notation.number(estimate.high)})")


def _mean_and_ends(notation: Notation, estimate: Estimate) -> list[Entry]:
    return [score_entry(notation, value) for value in (estimate.mean, estimate.low, estimate.high)]


def results_tables(comparison: Comparison) -> list[Table]:
    """Each learner's metrics with intervals: a table to print, and one with a number in each cell.

    There are no tables if the run kept no held-out predictions.
    """
    evidence, printed, long, meanings = comparison.evidence, [], [], {}
    for name in comparison.datasets:
        resampling = evidence.resampling(name)
        metrics = reported_metrics(resampling.dataset.task, comparison.measure)
        found = [
            performance([*evidence.sample(arm, name).records.values()], resampling, metrics)
            for arm in comparison.arms
        ]
        for metric in metrics:
            if any(metric.name in own for own in found):
                notation, meanings[metric.name] = notation_of(metric), metric.meaning
                start = [dataset_entry(name), Entry(_title(notation))]
                estimates = [own.get(metric.name, UNDEFINED) for own in found]
                printed.append([*start, *(_with_interval(notation, e) for e in estimates)])
                for label, estimate in zip(comparison.labels, estimates, strict=True):
                    long.append([*start, Entry(label), *_mean_and_ends(notation, estimate)])
    if not printed:
        return []
    datasets = [evidence.run.datasets[name] for name in comparison.datasets]
    notes = [
        "On held-out rows, as means over the splits. "
        + "Every measure is weighted. " * all(data.weights is not None for data in datasets)
        + "Each interval is one learner's own, so compare learners by their differences. "
        * (len(comparison.learners) > 1)
        + "An interval needs six independent units. " * any(row[-1].number is None for row in long)
        + f"Any tuning was for {comparison.measure.label}. {inputs_sentence(comparison)}",
        " ".join(filter(None, [_positive_classes(datasets), thresholds_note(comparison)])),
        " ".join(filter(None, meanings.values()))
        + " The Brier score is summed over the classes."
        * ("brier" in meanings and any(d.task == "multiclass" for d in datasets)),
    ]
    headings = [*text_headings("Dataset", "Measure"), *number_headings(*comparison.labels)]
    caption, first = "Each learner's results, with 95% intervals", 0
    if len(datasets) == 1:
        caption, first = f"Each learner's results on {datasets[0].name}, with 95% intervals", 1
    table = Table(
        f"{comparison.experiment}-results",
        caption,
        headings[first:],
        [row[first:] for row in printed],
        list(filter(None, notes)),
    )
    as_numbers = replace(
        table,
        name=f"{table.name}-numbers",
        caption="Each learner's results, with one number in each cell",
        headings=[
            *text_headings("Dataset", "Measure", "Learner"),
            *number_headings(*INTERVAL_TITLES),
        ],
        rows=long,
    )
    return [table, as_numbers]


def _positive_classes(datasets: list[Dataset]) -> str:
    named = [
        f"“{data.classes[data.positive]}”" + (f" in {data.name}" if len(datasets) > 1 else "")
        for data in datasets
        if data.positive is not None
    ]
    return f"The positive class is {', '.join(named)}." if named else ""


def worsening(comparison: Comparison) -> str:
    """The title for how much worse the score gets, such as "Rise in error (points)"."""
    notation = notation_of(comparison.measure)
    return f"{'Rise' if notation.lower_is_better else 'Fall'} in {notation.difference_title}"


def importance_table(comparison: Comparison) -> Table:
    """Each column's permutation importance for each learner. It is empty if none was computed."""
    notation, rows = notation_of(comparison.measure), []
    by_dataset = {name: importances(comparison, name) for name in comparison.datasets}
    shares = [own.measured for found in by_dataset.values() for own in found.values()]
    is_partial = any(share is not None and share.min() < 1 for share in shares)
    for name, found in by_dataset.items():
        for column in most_important_first(found) if found else ():
            title = comparison.evidence.run.datasets[name].columns[column].name
            row = [dataset_entry(name), Entry(title)]
            for own in map(found.get, range(len(comparison.arms))):
                values = (own.mean[column], own.sd[column]) if own else (None, None)
                row += [score_entry(notation, value) for value in values]
                if is_partial:
                    share = 1 if own is None or own.measured is None else own.measured[column]
                    row.append(count_entry(round(100 * share) if own else None))
            rows.append(row)
    headings = text_headings("Dataset", "Column")
    for label in comparison.labels:
        headings += number_headings("Mean", "SD", *["Measured (%)"] * is_partial, group=label)
    notes = [
        f"{worsening(comparison)} on held-out rows when one column is shuffled, with its standard "
        f"deviation (SD) over the splits. {inputs_sentence(comparison)}",
        "Importance shows which columns a model relies on, not what causes the outcome. Columns "
        "that carry the same information hide each other. The splits share rows, so the SD cannot "
        "be read as a standard error.",
    ]
    first = int(len(comparison.datasets) == 1)
    name, caption = f"{comparison.experiment}-importance", "Permutation importance of each column"
    if any(share is not None for share in shares):
        caption = "Permutation importance of the columns that matter most"
    if is_partial:
        notes.append("“Measured” is the share of the splits that measured it. The rest count as 0.")
    return Table(name, caption, headings[first:], [row[first:] for row in rows], notes)


def learning_curve_table(comparison: Comparison) -> Table:
    """Each learner's score at each size of training set, and the change up to the largest."""
    evidence, notation, rows = comparison.evidence, notation_of(comparison.measure), []
    one_test_set = TREATMENTS[evidence.experiment(comparison.experiment).treatment].one_test_set
    parts = [notation_of(part) for part in ("bias", "variance")] if one_test_set else []
    for name in comparison.datasets:
        for label, arm in zip(comparison.labels, comparison.arms, strict=True):
            for point in learning_curve(evidence, arm, name):
                row = [dataset_entry(name), Entry(label), Entry(level_text(point.share))]
                row += [count_entry(point.rows), *_mean_and_ends(notation, point.score)]
                row += interval_entries(notation, point.change) if point.change else [Entry("")] * 3
                for part in parts:
                    sample = evidence.sample(changed(point.arm, score=part.label), name)
                    row.append(score_entry(part, sample.mean))
                rows.append(row)
    headings = [
        *text_headings("Dataset", "Learner"),
        *number_headings("Share", "Rows", group="Training set"),
        *number_headings(*INTERVAL_TITLES, group=f"Test {notation.title}"),
        *number_headings(*INTERVAL_TITLES, group="Largest share minus this"),
        *number_headings(*map(_title, parts)),
    ]
    notes = [
        "Each learner is tuned anew at each size. Rows are the mean over the splits. "
        + inputs_sentence(comparison),
        "Where the interval of a difference excludes zero, the added rows changed the score. "
        "These intervals are not adjusted for their number.",
    ]
    if not one_test_set:
        notes.append(
            "All sizes are scored on the same rows. A share with too few rows to tune on is "
            "raised until it has enough."
        )
    caption = f"Test {notation.label} against the number of training rows"
    return Table(f"{comparison.experiment}-sizes", caption, headings, rows, notes)

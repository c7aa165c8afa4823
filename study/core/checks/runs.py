"""The wording of the checks on a run: its scope, its metric and budget, and how its trials went."""

from typing import Any

from study.core.option_names import option
from study.core.wording import counted, first_few, listing

MOST_STAND_INS = 3  # that are named


def budget_cuts(cuts: dict[str, Any]) -> list[str]:
    """A phrase for each way in which the budget cuts down the tuning."""
    folds = "{folds} folds in place of {full_folds}"
    rows = "a sample of about {tuning_rows:,} training rows (the refit uses all)"
    shared = [text for key, text in (("folds", folds), ("tuning_rows", rows)) if key in cuts]
    return [text.format_map(cuts) for text in shared] + cuts.get("grids", [])


def _budget(dataset: str, repeats: int, cuts: dict[str, Any], is_automatic: bool) -> str:
    line = f"Budget for {dataset}: {counted(repeats, 'repeat')}, "
    if not cuts:
        return f"{line}and the full tuning."
    way_out = f" {option('budget', 'full')} tunes in full." * is_automatic
    return f"{line}and tuning with {'; '.join(budget_cuts(cuts))}.{way_out}"


def _default_metric(label: str, uneven_dataset: str | None, largest_share: float) -> str:
    text = f"The learners are tuned and compared by {label}. {option('metric')} chooses another."
    if uneven_dataset is None:
        return text
    return (
        f"{largest_share:.0%} of the rows of {uneven_dataset} are of one class, so error could "
        f"hide a real model. {text}"
    )


def _key_columns(dataset: str, learner: str, columns: list, label: str, shown: list[str]) -> str:
    whole, without, alone = shown
    them, they_are = ("it", "it is") if sum(map(len, columns)) == 1 else ("them", "they are")
    return (
        f"On {dataset}, most of what {learner} gains over the baseline rests on "
        f"{' and on '.join(map(_with_stand_ins, columns))}. Shuffling {them} among the test rows "
        f"takes its {label} from {whole} to {without}, and shuffling all other columns instead, to "
        f"{alone}. That may be genuine, but check that {they_are} known before the outcome, and no "
        "trace of how the rows were collected."
    )


def _with_stand_ins(columns: list[str]) -> str:
    first, *others = map(repr, columns)
    if len(others) > MOST_STAND_INS + 1:
        others = first_few(others, MOST_STAND_INS)
    return f"{first} (with {listing(others)}, which can stand in for it)" if others else first


def _incomplete(trials: int, failed: int, missing: int) -> str:
    lacking = [f"{n} {status}" for n, status in ((failed, "failed"), (missing, "missing")) if n]
    return f"Incomplete: of {trials} trials, {listing(lacking)}."


# By level and then by code: a format string of the check's facts, or a function of them.
WORDING: dict[str, dict[str, Any]] = {
    "caution": {
        "quick-run": "Quick run: it uses too few datasets, repeats and folds for its results to "
        "be quoted.",
        "partial-run": "Partial run: it covers only part of the study.",
        "wider-run": lambda extras: (
            f"Wider than the study: tables and verdicts also cover {listing(extras)}."
        ),
        "uneven-run": "Uneven run: the learners do not all have the same datasets and repeats, and "
        "each difference uses only those that its two sides share.",
        "incomplete-run": _incomplete,
        "partial-benchmark": lambda count, datasets, unfinished: (
            f"Partial benchmark: {count} of the {datasets} datasets."
            + f" Trials are missing on {unfinished}: the same command computes them."
            * bool(unfinished)
        ),
        "text-as-levels": lambda columns, learners: (
            f"{listing(learners)} cannot read the text in {listing(list(map(repr, columns)))}, and "
            "can only tell whether two texts are the same. A pipeline that reads it may win for "
            "that alone. To give all learners the same input, pass its transformer as `steps`."
        ),
        "key-columns": _key_columns,
        "splits-left-out": lambda dataset, count, splits, has_classes: (
            f"{count} of the {splits} splits of {dataset} were left out, since their test rows "
            f"lack {'a class' if has_classes else 'the spread'} that the metric needs, or too few "
            "rows come before them."
        ),
    },
    "decision": {
        "default-metric": _default_metric,
        "budget": _budget,
        "same-datasets": lambda names, original: (
            f"{listing(names)} hold the same rows, so across datasets only {original} counts."
        ),
        "sklearn-fallback": lambda count: (
            f"{counted(count, 'trial')} that no compiled sweep supports ran in scikit-learn."
        ),
        "unscored-probabilities": "The probabilities of {learner} are not scored. {reason}",
    },
    "note": {
        "study-note": "{text}",
        "solver": "{text}",
        "learner-warning": lambda learner, warning, count: (
            f"{learner} gave a {warning} in {counted(count, 'trial')}."
        ),
        "categories-as-codes": "Under the sklearn engine, the forest cuts categories as integer "
        "codes.",
    },
}

"""Tells from a metric's name if lower is better. The wrong way would crown the worst learner."""

import re
from collections.abc import Iterable
from pathlib import Path

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells
from study.data.scores import names
from study.data.scores.score_table import ScoreTable

_LOWER = re.compile(
    r"\b(err(or)?|(log)?loss(es)?|brier|n?rms[el]?e?|mse|msle|mae|medae|s?mape|mase|sse|deviance"
    r"|(cross ?)entropy|misclassifi\w+|nll|perplexity|regret|ece|crps|fpr|fnr|fdr|eer|wer|aic|bic"
    r"|false (positive|negative|alarm|discovery)|rank|latency|runtime|seconds|错误率|误差"
    r"|(fit|run|cpu|wall|train|training|inference|score) time|^time$)s?\b"
)
_HIGHER = re.compile(
    r"\b(b?acc|accuracy|accuracies|(roc|pr)?auc(roc|pr)?|auroc|auprc|f1|f (1|score|measure)|fbeta"
    r"|mcc|matthews|kappa|precision|recall|sensitivity|specificity|tpr|tnr|ppv|npv|g ?mean|r2|r²"
    r"|r squared|explained variance|predictive value|true (positive|negative)|c (index|statistic)"
    r"|concordance|jaccard|iou|dice|ndcg|mrr|(log)?likelihood|correct|准确率)s?\b"
)
_NEGATED = re.compile(
    r"(?i)(^|[\W_])(neg|negated|minus|negative(?![\W_]*(pred|rate|class)))[\W_]"
    r"|^\W*(1|100)\s*[-−–]|^[-−–]"
)
# A change in a metric, or another figure about it, may run either way.
_DERIVED = names.SPREAD | {"reduction", "decrease", "drop", "improvement", "gain", "skill", "d2"}
_DERIVED |= {"diff", "difference", "delta", "δ", "change", "gap", "inverse", "reciprocal", "free"}
_DERIVED |= {"normalised", "normalized", "saved", "ratio"}
# The words that a file's name may have beside its metric's.
_PLAIN = names.FILLER | names.CENTRE | {"results", "scores", "table", "rate", "rates", "cv", "my"}
_PLAIN |= {"final", "balanced", "roc", "squared", "absolute", "by", "per", "datasets", "folds"}


def lower_is_better_for(name: str) -> bool | None:
    """Whether a metric's name says that lower is better. None if it says neither, or both."""
    words = names.words_of(name)
    text = " ".join(words)
    is_lower, is_higher = bool(_LOWER.search(text)), bool(_HIGHER.search(text))
    if is_lower == is_higher or _DERIVED.intersection(words):
        return None
    is_negated = _NEGATED.search(name) and not re.search(r"(false|true) negative", text)
    return is_lower != bool(is_negated)


def refuse_wrong_direction(
    table: ScoreTable, cells: Cells, metric: str | None, sheet: str | None, lower_is_better: bool
) -> None:
    """Raise if a name in or around the table contradicts `lower_is_better`.

    `metric` and `sheet` are as the user gave them.
    """
    # scikit-learn negates its errors, and people often leave that out of the name.
    if (table.rows["score"].dropna() <= 0).all():
        return
    stated = {"the metric": metric, "the table's metric": table.metric}
    around = {
        "the heading": _heading_with_shared_metric(table),
        "the title": " ".join(cells.titles),
        "the first heading": _if_only_a_metric(cells.names[0]),
        "the sheet's name": _if_only_a_metric(sheet or ""),
        "the file's name": _if_only_a_metric(Path(cells.origin).stem),
    }
    said = _directions(stated.items())
    # What stands around the scores counts only where nothing nearer to them names the metric.
    for source, name, is_lower in said or _directions(around.items())[:1]:
        if is_lower != lower_is_better:
            right, wrong = ("lower", "higher") if is_lower else ("higher", "lower")
            other_metric = "" if said else f"name their metric with {option('metric')}, or "
            raise StudyError(
                f"{table.origin}: {source}, {name!r}, says that a {right} score is better, so "
                f"{option(f'{wrong}_is_better', True)} would put the worst learner first. Pass "
                f"{option(f'{right}_is_better', True)}. If {wrong} really is better for these "
                f"scores, {other_metric}add {option('as_written', True)}."
            )


def _directions(sources: Iterable[tuple[str, str | None]]) -> list[tuple[str, str, bool]]:
    return [
        (source, name, is_lower)
        for source, name in sources
        if name and (is_lower := lower_is_better_for(name)) is not None
    ]


def _heading_with_shared_metric(table: ScoreTable) -> str:
    """A heading that names a metric which all the headings share, or "".

    As svm_error and knn_error share one. Learners named after different losses do not.
    """
    for role in ("learner", "dataset"):
        given = list(dict.fromkeys(table.rows[role]))
        if len(given) > 1 and set.intersection(*map(names.metrics_in, given)):
            return str(given[0])
    return ""


def _if_only_a_metric(name: str) -> str:
    """The name if it names only a metric, as test_errors does and credit_loss does not. Else ""."""
    rest = _HIGHER.sub("", _LOWER.sub("", " ".join(names.words_of(name)))).split()
    return name if all(word in _PLAIN or word.isdecimal() for word in rest) else ""

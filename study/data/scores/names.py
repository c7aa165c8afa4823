"""Recognises headings and row labels that name a summary, a spread, a size or a metric."""

import re
from collections.abc import Collection

from study.data.formats.cells import without_duplicate_suffix

SPREAD = {"sd", "std", "stdev", "stddev", "dev", "deviation", "stderr", "±"}
# Alone, these could name a learner or a dataset. After a learner's name they are about its score.
COMPANION = SPREAD | {"se", "sem", "var", "variance", "ci", "iqr", "lo", "hi", "low", "high"}
COMPANION |= {"lower", "upper", "min", "max", "rank", "p", "pvalue"}
CENTRE = {"mean", "average", "avg", "ave", "median"}
SUMMARY = SPREAD | CENTRE | {"geomean", "overall", "total", "sum", "summary", "min", "max", "best"}
SUMMARY |= {"rank", "ranking", "win", "tie", "loss", "losses", "wtl", "pvalue", "worst"}
SUMMARY |= {"minimum", "maximum", "diff", "difference", "improvement", "gain", "delta", "δ"}
FILLER = {"of", "over", "across", "on", "the", "all", "no", "number", "data", "set", "dataset"}
FILLER |= {"task", "fold", "score", "value", "result", "standard", "geometric", "harmonic"}
FILLER |= {"arithmetic", "weighted", "macro", "grand", "friedman", "test", "and", "draw"}
SIZE = {"n", "size", "instance", "inst", "sample", "example", "row", "case", "record", "obs"}
SIZE |= {"observation", "feature", "feat", "attribute", "attr", "variable", "column", "dim"}
SIZE |= {"dimension", "class", "classes", "label", "train", "test", "year", "id", "no", "#"}
RATIO = {"ir", "imbalance", "missing", "minority"}
# Each spelling, with the metric that it stands for.
METRIC_OF = {word: word for word in ("f1", "mcc", "kappa", "brier", "precision", "recall")}
METRIC_OF |= {word: word for word in ("rmse", "mse", "mae", "mape", "r2", "logloss")}
METRIC_OF |= {"acc": "accuracy", "accuracy": "accuracy", "auc": "auc", "auroc": "auc"}
METRIC_OF |= {"err": "error", "error": "error"}
TIME = {"time", "seconds", "sec", "runtime"}


def simple_name(name: str) -> str:
    """A name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]+", "", name.lower())


def words_of(name: str) -> list[str]:
    """Split a name into lower-case words, at punctuation and at camelCase."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower().replace("+/-", "±")
    joined = re.sub(r"\b(log|p|w)[\W_]+(loss|val(?:ue)?|t/l)", r"\1\2", spaced).replace("t/l", "tl")
    return re.findall(r"[^\W_]+|[±#]", joined)


def _is_among(word: str, words: Collection[str]) -> bool:
    return word in words or word.removesuffix("s") in words


def is_summary(name: str) -> bool:
    """Whether it names a summary: "Mean rank" or "Average (8 datasets)", but not "Nearest mean"."""
    words = words_of(re.sub(r"\(.*\)|\[.*\]", "", name))
    telling = [w for w in words if w.isalpha() and w not in METRIC_OF and not _is_among(w, FILLER)]
    is_joined = bool(re.fullmatch(r"(mean|average|avg|median)ranks?", simple_name(name)))
    return is_joined or (bool(telling) and all(_is_among(word, SUMMARY) for word in telling))


def names_a_size(name: str) -> bool:
    """Whether a heading names a dataset's size, such as "Instances" or "# features"."""
    return any(_is_among(word, SIZE) for word in words_of(name))


def names_a_ratio(name: str) -> bool:
    """Whether a heading names a dataset's ratio, such as "Imbalance ratio" or "% missing"."""
    words = set(words_of(name))
    return bool(words & RATIO) and words <= RATIO | {"ratio", "rate", "class", "values"}


def has_no_name(name: str) -> bool:
    """Whether this is the placeholder for an empty heading."""
    return bool(re.fullmatch(r"column \d+|Unnamed: \d+", name))


def metrics_in(name: str) -> set[str]:
    """The metrics that a name mentions, each in its standard spelling."""
    return {METRIC_OF[word] for word in words_of(name) if word in METRIC_OF}


def auxiliary_names(names: Collection[str]) -> list[str]:
    """The names that say more about another's score, as knn_sd does beside knn or knn_mean."""
    about = COMPANION | TIME
    stems = {name: _stem(name, about) for name in names}
    marked = [name for name in names if about & set(words_of(name))]
    learners = {stems[name] for name in names if name not in marked}
    twinned = [name for name in marked if stems[name] in learners or not stems[name]]
    # "svm low" may be a variant of svm, unless every learner has such a twin.
    is_systematic = len(twinned) >= len(learners) > 1 and (
        learners <= {stems[name] for name in twinned}
        or sum(not stems[name] for name in twinned) > 1
    )
    return [name for name in twinned if is_systematic or SPREAD & set(words_of(name))]


def _stem(name: str, about: set[str]) -> str:
    fillers = about | CENTRE | set(METRIC_OF) | {"standard", "95", "s", "score"}
    return "".join(word for word in words_of(without_duplicate_suffix(name)) if word not in fillers)


def without_average_word(name: str) -> str:
    """A name without its word for an average: knn from knn_mean or "Mean (knn)"."""
    centre = "|".join(CENTRE)
    pattern = rf"[\W_]+({centre})\W*$|^({centre})[\W_]+(.*?)\)?$"
    return re.sub(pattern, lambda found: found[3] or "", name, flags=re.IGNORECASE)

"""For the methods: how one learner was tuned, by its settings and by what its trials did."""

from collections.abc import Iterator
from typing import Any

from study.core.trial import Record
from study.reporting.tables.dataset_details import setting_text
from study.reporting.text.notation import listing
from study.studies.run import Run

MOST_LISTED_VALUES = 5
PROPER_ADJECTIVES = ("Gaussian", "Bayesian")
MTRY_RULES = {
    "all": "every value from 1 to the number of attributes",
    "geometric": "doubling values around the square root of the number of attributes",
    "sqrt": "the square root of the number of attributes",
    "third": "a third of the attributes",
}


def learner_sentences(run: Run, learner: str) -> Iterator[str]:
    info = run.learners[learner]
    found = (run.record(cell) for cell in run.default_plan if cell.learner == learner)
    records = [record for record in found if record and record.status == "ok"]
    grid, params = dict(info.settings["grid"]), dict(info.settings["params"])
    subject = info.label
    if info.about.strip():
        subject += f" ({_in_a_sentence(info.about)})"
    if info.settings["estimator"] == "rf":
        yield from _forest_tuning(subject, grid, params, records)
        yield from _forest_trees(run, learner)
        return
    if info.settings["estimator"] == "svm" and records:
        grid = grid | {k: v for k, v in records[0].surface["axes"].items() if k not in grid}
    yield _search(subject, grid, params)


def _in_a_sentence(about: str) -> str:
    """Without its opening capital, unless that belongs to a name."""
    first = about.split()[0]
    is_plain_word = first.replace("-", "").isalpha() and first == first.capitalize()
    if is_plain_word and first not in PROPER_ADJECTIVES:
        return about[0].lower() + about[1:]
    return about


def _values(name: str, values: list[Any]) -> str:
    if name == "mtry" and values[0] in list(MTRY_RULES):
        return MTRY_RULES[values[0]]
    if len(values) > MOST_LISTED_VALUES and all(type(value) in (int, float) for value in values):
        low, high = setting_text(name, min(values)), setting_text(name, max(values))
        return f"{len(values)} values from {low} to {high}"
    return listing([setting_text(name, value) for value in values])


def _search(subject: str, grid: dict[str, list[Any]], params: dict[str, Any]) -> str:
    searched = []
    fixed = [f"{name} at {value}" for name, value in params.items()]
    for name, values in grid.items():
        if len(values) > 1 or values in (["all"], ["geometric"]):
            searched.append(f"{name} ({_values(name, values)})")
        else:
            fixed.append(f"{name} at {_values(name, values)}")
    if searched:
        held = f", and fixed {listing(fixed)}" if fixed else ""
        return f"For {subject}, we searched {listing(searched)}{held}."
    held = f": we fixed {listing(fixed)}" if fixed else ""
    return f"{subject} was not tuned{held}."


def _forest_tuning(
    subject: str, grid: dict[str, list[Any]], params: dict[str, Any], records: list[Record]
) -> Iterator[str]:
    """Its first step reads ntree off a curve, so it can choose values that the grid lacks."""
    by_curves = [record for record in records if "out_of_bag" in record.details]
    if not by_curves:
        yield _search(subject, grid, {})
        return
    chosen = sorted({record.params["ntree"] for record in by_curves})
    yield (
        f"For {subject}, we first chose nodesize (from {_values('nodesize', grid['nodesize'])}) "
        f"and the number of trees, ntree, from out-of-bag curves, read every {params['oob_step']} "
        f"trees up to {max(grid['ntree'])}. The values of ntree chosen were {listing(chosen)}."
    )
    yield f"We then cross-validated mtry ({_values('mtry', grid['mtry'])})."
    if others := len(records) - len(by_curves):
        yield (
            f"In {others} of its {len(records)} trials the out-of-bag rows were not independent "
            "of the bag, so all three were cross-validated together, with ntree among "
            f"{_values('ntree', grid['ntree'])}."
        )


def _forest_trees(run: Run, learner: str) -> Iterator[str]:
    has_level_sets = {
        trial.revision > 1 and trial.protocol.engine == "fast"
        for cell, trial in run.default_plan.items()
        if cell.learner == learner
    }
    if True in has_level_sets:
        yield (
            "Its trees followed the rules of R's randomForest, which splits a categorical "
            "attribute by sets of levels."
        )
    if False in has_level_sets:
        start = "In some trials its" if True in has_level_sets else "Its"
        yield (
            f"{start} trees followed the rules of scikit-learn, which splits a categorical "
            "attribute's integer codes as if they were numbers."
        )

"""Older stores, brought to today's form as they are read. The file itself stays as it is.

They also lack fields of datasets, studies and trials, whose defaults suit them. Format 6 only
adds such fields: the protocol's `select`, and the `map_clusters` of a dataset's places.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from study.studies.run import Run

# Format 1 kept a plan's cells and trials as lists, in these orders.
_CELL = "experiment dataset repeat learner preprocessing treatment level remedy"
_TRIAL = (
    "fingerprint seed repeat test_fraction folds treatment level treatment_options "
    "preprocessing clip_sd remedy learner_digest metric engine revision"
)
_PROTOCOL = ("seed", "test_fraction", "folds", "clip_sd", "metric", "engine")


def from_format_1(documents: dict[str, Any]) -> dict[str, Any]:
    plan = []
    for cell, values in documents["plan"]:
        trial = dict(zip(_TRIAL.split(), values, strict=True))
        protocol = {name: trial.pop(name) for name in _PROTOCOL}
        protocol["clip_sd"] = protocol["clip_sd"] or documents["study"]["protocol"]["clip_sd"]
        plan.append([dict(zip(_CELL.split(), cell, strict=True)), trial | {"protocol": protocol}])
    return documents | {"plan": plan}


def with_checks(dataset: dict[str, Any]) -> dict[str, Any]:
    """Turn the sentences that a dataset held up to format 4 into checks that quote them."""
    body = dict(dataset)
    texts = {
        "stored-note": body.pop("notes", ()),
        "stored-caution": body.pop("cautions", ()),
        "stored-grouping": filter(None, [body.pop("units_note", "")]),
    }
    return {"checks": [[code, {"text": text}] for code in texts for text in texts[code]]} | body


def with_scored_rows(run: "Run") -> "Run":
    """Records of format 1 do not name their rows, so their splits are drawn again.

    A record whose split comes out otherwise stays without rows, and gets the corrected t-test.
    """
    # These are slow to import, and `status` does without them.
    from study.evaluation.treatments import Split, make_split
    from study.metrics.registry import METRICS

    splits: dict[str, Split] = {}
    records = dict(run.records)
    for cell, trial in run.plan.items():
        record, dataset = records.get(trial.key), run.datasets[cell.dataset]
        if record is None or record.rows or record.error:
            continue
        if record.split not in splits:
            split = make_split(dataset, trial)
            splits[split.digest] = split
        if found := splits.get(record.split):
            guess = METRICS[trial.metric].best_guess(dataset.y[found.train])
            records[trial.key] = replace(record, rows=found.test.tolist(), guess=guess)
    return replace(run, records=records)

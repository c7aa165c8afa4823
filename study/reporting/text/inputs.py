"""Says which input (raw, scaled or standardised) each learner got, and defines a report's terms."""

from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.core.protocol import Protocol
from study.core.wording import listing
from study.reporting.text.notation import notation_of

BY_SPLIT = "Each split takes the input with the best CV score."
BY_DATASET = "Each dataset takes the input with the best mean CV score."


def inputs_text(evidence: Evidence, experiment: str, learners: list[str] | None = None) -> str:
    """Name each learner's input, as in "raw input for RF and standardised input for SVM"."""
    users: dict[tuple[str, ...], list[str]] = {}
    for learner in learners or evidence.learners(experiment):
        users.setdefault(evidence.preprocessings(experiment, learner), []).append(
            evidence.label(learner)
        )
    return listing(
        [
            f"{' or '.join(ways)} input" + (f" for {listing(labels)}" if len(users) > 1 else "")
            for ways, labels in users.items()
        ]
    )


def has_choice(evidence: Evidence, experiment: str) -> bool:
    """Whether any learner of the experiment was tried with several kinds of input."""
    return any(
        len(evidence.preprocessings(experiment, name)) > 1 for name in evidence.learners(experiment)
    )


def input_note(evidence: Evidence, experiment: str, rule: str = BY_SPLIT) -> str:
    """Say, for a caption, which input an experiment's learners got and how it was chosen."""
    note = f"With {inputs_text(evidence, experiment)}."
    return f"{note} {rule}" if has_choice(evidence, experiment) else note


def inputs_sentence(comparison: Comparison, learners: list[str] | None = None) -> str:
    """Say, for a caption, which input these learners of a comparison got. By default, all."""
    evidence, experiment = comparison.evidence, comparison.experiment
    note = f"With {inputs_text(evidence, experiment, learners)}."
    chooses = any(
        len(evidence.preprocessings(experiment, k)) > 1 for k in learners or comparison.learners
    )
    return f"{note} {BY_SPLIT}" if chooses else note


def _scaling(protocol: Protocol) -> str:
    reach, mapped = f"mean ± {protocol.clip_sd:g} standard deviations", "mapped to the range 0 to 1"
    return {
        "clip": f"with each numeric column clipped to its {reach} and then {mapped}",
        "keep": f"with each numeric column {mapped}",
        "delete": f"without the training rows that have a value outside its column's {reach}, "
        f"and with each numeric column {mapped}",
    }[protocol.outliers]


def input_meanings(evidence: Evidence) -> dict[str, str]:
    """Define each kind of input that the run uses. Each text completes "Raw input is ..."."""
    run = evidence.run
    meanings = {
        "raw": "the data in their own units",
        "scaled": f"the data {_scaling(run.study.protocol)}",
        "standardised": "the data with each numeric column turned into z-scores",
    }
    used = {cell.preprocessing for cell in run.plan}
    return {way: meaning for way, meaning in meanings.items() if way in used}


def glossary(evidence: Evidence) -> dict[str, str]:
    """Define the terms that the run's report uses. Each text completes one like "CV is ..."."""
    tasks = {dataset.task for dataset in evidence.run.datasets.values()}
    found = {
        "A test score": "measured on rows that the model never saw",
        "CV": "cross-validation within the training rows, which chooses a learner's settings",
    }
    metrics = {evidence.metric(name) for name in evidence.experiments}
    if "auc" in metrics or ("binary" in tasks and evidence.run.study.protocol.explain):
        found["AUC"] = "the area under the ROC curve, where 1 is perfect and 0.5 is chance"
    if any(notation_of(metric).percent for metric in metrics):
        found["A point"] = "one percentage point"
    meanings = input_meanings(evidence)
    return found | {f"{way.capitalize()} input": meaning for way, meaning in meanings.items()}

"""What was done, in words drawn from the run's own settings."""

from collections.abc import Iterator
from typing import Any

from study.analysis.dataset_details import setting_text
from study.analysis.results import Results
from study.analysis.statistics import FEWEST_PAIRS
from study.analysis.units import counted, listing, unit_of
from study.reporting.latex import escape
from study.tuning.remedies import REMEDIES

PAPER_BIBTEX = """@article{huang2012comparison,
  author  = {Huang, Yan and Zha, Weixiong},
  title   = {Comparison on Classification Performance between Random Forests
             and Support Vector Machine},
  journal = {Software},
  volume  = {33},
  number  = {6},
  pages   = {107--110},
  year    = {2012}
}"""
TEST_BIBTEX = """@article{nadeau2003inference,
  author  = {Nadeau, Claude and Bengio, Yoshua},
  title   = {Inference for the Generalization Error},
  journal = {Machine Learning},
  volume  = {52},
  number  = {3},
  pages   = {239--281},
  year    = {2003}
}"""


def _axis_text(name: str, values: list[Any]) -> str:
    texts = [setting_text(name, value) if not isinstance(value, str) else value for value in values]
    return f"{name} {', '.join(texts if len(texts) <= 5 else [*texts[:2], '...', texts[-1]])}"


def _learner_sentences(results: Results) -> Iterator[str]:
    for info in results.run.learners.values():
        params, grid = info.settings["params"], info.settings["grid"]
        searched = "; ".join(_axis_text(*axis) for axis in grid)
        if params.get("tuning") == "paper" and "oob_step" in params:
            searched += "; ntree and nodesize from out-of-bag curves where those are valid"
        fixed = [
            f"{k} {v}" for k, v in params.items() if k != "tuning" and not k.startswith("oob_")
        ]
        settings = "; ".join(filter(None, [searched, *fixed]))
        yield f"{info.label}: {info.about}{f' ({settings})' if settings else ''}."


def _experiment_sentences(results: Results) -> Iterator[str]:
    for name in results.experiments:
        experiment = results.experiment(name)
        parts = [
            f"{counted(len(results.datasets(name)), 'dataset')}, "
            f"{listing(experiment.preprocessing)} input, "
            f"tuned for {unit_of(results.metric(name)).label}",
            results.treatment(name, experiment.levels),
        ]
        if experiment.remedies != ("none",):
            remedies = listing([REMEDIES[remedy].label for remedy in experiment.remedies])
            parts.append(f"{remedies}, each applied within the folds")
        yield f"{results.title(name)}: {'; '.join(filter(None, parts))}."


def _splitting(results: Results) -> Iterator[str]:
    protocol, datasets = results.run.study.protocol, results.run.datasets.values()
    with_file = [data.name for data in datasets if data.is_test is not None]
    if len(with_file) < len(datasets):
        kind = "random stratified split" if any(d.classes for d in datasets) else "random split"
        held_out = f"{protocol.test_fraction:.1%} of the rows"
        yield f"We drew {results.repeated(kind)}, holding out {held_out}."
    if with_file:
        yield (
            f"For {listing(with_file)}, a separate test file was scored in "
            f"{results.repeated('repeat')}, each with new folds and seeds."
        )
    if any(data.groups is not None for data in datasets):
        yield "Groups of rows were kept whole."


def _testing(results: Results) -> str:
    have_file = {data.is_test is not None for data in results.run.datasets.values()}
    tests = {
        False: "the corrected resampled t-test of Nadeau and Bengio (2003)",
        True: "a t-test whose standard error came from a paired bootstrap of the test file's rows",
    }
    used = " or ".join(tests[has_file] for has_file in sorted(have_file))
    across = "Differences across datasets were judged by paired two-sided permutation tests. "
    return (
        across
        * (len(results.run.datasets) >= FEWEST_PAIRS)
        + f"Differences on one dataset were judged by {used}, "
        "with Holm's adjustment, at the 5% level."
    )


def methods_paragraph(results: Results) -> str:
    run, protocol = results.run, results.run.study.protocol
    return " ".join(
        [
            f"We compared {counted(len(run.learners), 'learner')} on "
            f"{counted(len(run.datasets), 'dataset')} (seed {protocol.seed}).",
            *_splitting(results),
            f"On each training set a learner was tuned by {protocol.folds}-fold cross-validation, "
            "refitted, and scored once on the test rows. Learners shared their splits and folds.",
            *_learner_sentences(results),
            "Raw input was only imputed (median or mode) and encoded. Scaled input was also "
            f"clipped to the mean ± {protocol.clip_sd:g} SD and scaled to 0-1. Both were fitted on "
            "the training rows of each fold.",
            *_experiment_sentences(results),
            _testing(results),
        ]
    )


def departures(results: Results) -> list[str]:
    """Where this run decides what the paper leaves open, or goes another way."""
    run, protocol = results.run, results.run.study.protocol
    found = [
        "Only the paper's running text was available, without its tables or its list of datasets. "
        "This replicates its protocol and claims on datasets of our choice, not its cell values.",
        f"The paper gives no split. Each repeat here holds out a new stratified "
        f"{protocol.test_fraction:.1%} of the rows.",
        f"Its outlier reduction is read as clipping to the mean ± {protocol.clip_sd:g} SD. Its "
        "“before” is read as unscaled input, though its SVM package standardises by default.",
    ]
    if forest := run.learners.get("rf"):
        params = forest.settings["params"]
        found.append(
            "It picks ntree and nodesize where the out-of-bag error is “low enough and stable”. "
            "Here "
            + (
                f"that is the lowest mean from {params['oob_from']} trees on, "
                f"and the first count from which the curve stays within "
                f"{params['oob_tolerance']:g} of its end."
                if params.get("tuning") == "paper"
                else "they are cross-validated together with mtry instead."
            )
        )
    found.append(
        "Trees split a categorical attribute as integer codes, where R's randomForest splits sets "
        "of levels. The paper gives no Cost and Gamma grid; ours is under Methods."
    )
    if "noise" in results.experiments:
        flips = results.experiment("noise").noise == "flip"
        how = "gets another class" if flips else "gets the label of another chosen row"
        found.append(f"It says that labels are “scrambled”. Here each chosen row {how}.")
    if "imbalance" in results.experiments:
        imbalance = results.experiment("imbalance")
        found.append(
            f"Where a dataset's class ratio is above {imbalance.trigger:g}, minority rows are "
            f"deleted from the training set only, down to a ratio of {imbalance.levels[-1]:g}."
        )
    return [*found, "The corrected test, the clean-test rise and the test AUC are our additions."]


def bibtex(results: Results) -> str:
    entries = [PAPER_BIBTEX] * (results.run.study.layout == "paper") + [TEST_BIBTEX]
    for name in results.datasets():
        if doi := (data := results.run.datasets[name]).doi:
            key = "".join(filter(str.isalnum, name.encode("ascii", "ignore").decode())) or doi[-6:]
            authors = " and ".join(f"{{{escape(who.strip())}}}" for who in data.credit.split(";"))
            fields = {"author": authors, "title": f"{escape(name)} (dataset)", "doi": doi}
            body = ",\n".join(f"  {field:7} = {{{value}}}" for field, value in fields.items())
            entries.append(f"@misc{{{key},\n{body}\n}}")
    return "\n\n".join(entries) + "\n"


def solver_notes(results: Results) -> list[str]:
    """What went less than smoothly within the trials that count as done."""
    run = results.run
    done = {trial.key: (slot, trial, run.record(slot)) for slot, trial in run.plan.items()}
    records = [(s, t, r) for s, t, r in done.values() if r and r.status == "ok"]
    notes = []
    if solved := [r.details for _, _, r in records if "capped_in_search" in r.details]:
        search, refit = (
            sum(d[key] for d in solved) for key in ("capped_in_search", "capped_in_refit")
        )
        notes.append(
            f"SVM solves that hit the iteration cap: {search} in searches, {refit} in refits."
        )
    if plain := sum(trial.engine != record.engine for _, trial, record in records):
        notes.append(
            f"{counted(plain, 'trial')} that no compiled sweep supports ran in scikit-learn."
        )
    warned: dict[tuple[str, str], int] = {}
    for slot, _, record in records:
        for warning in record.details.get("warnings", ()):
            warned[slot.learner, warning] = warned.get((slot.learner, warning), 0) + 1
    return notes + [
        f"{results.label(learner)} gave a {warning} in {counted(count, 'trial')}."
        for (learner, warning), count in warned.items()
    ]

"""What was done, in words drawn from the run's own settings."""

from collections.abc import Iterator
from typing import Any

from study.analysis.evidence import Evidence
from study.analysis.statistics import FEWEST_PAIRS
from study.protocol.remedies import REMEDIES
from study.reporting.dataset_details import setting_text
from study.reporting.latex import escape
from study.reporting.phrases import repeats_text, treatment_clause
from study.reporting.wording import counted, listing, notation_of
from study.studies.budget import cuts

HOLM_BIBTEX = """@article{holm1979simple,
  author  = {Holm, Sture},
  title   = {A Simple Sequentially Rejective Multiple Test Procedure},
  journal = {Scandinavian Journal of Statistics},
  volume  = {6},
  number  = {2},
  pages   = {65--70},
  year    = {1979}
}"""


def _axis_text(name: str, values: list[Any]) -> str:
    texts = [setting_text(name, value) if not isinstance(value, str) else value for value in values]
    return f"{name} {', '.join(texts if len(texts) <= 5 else [*texts[:2], '...', texts[-1]])}"


def _learner_sentences(evidence: Evidence) -> Iterator[str]:
    for info in evidence.run.learners.values():
        params, grid = info.settings["params"], info.settings["grid"]
        searched = "; ".join(_axis_text(*axis) for axis in grid)
        if params.get("tuning") == "paper" and "oob_step" in params:
            searched += "; ntree and nodesize from out-of-bag curves where those are valid"
        fixed = [
            f"{k} {v}" for k, v in params.items() if k != "tuning" and not k.startswith("oob_")
        ]
        settings = "; ".join(filter(None, [searched, *fixed]))
        yield f"{info.label}: {info.about}{f' ({settings})' if settings else ''}."


def _inputs(evidence: Evidence, experiment: str) -> str:
    users: dict[tuple[str, ...], list[str]] = {}
    for learner in evidence.learners(experiment):
        users.setdefault(evidence.ways(experiment, learner), []).append(evidence.label(learner))
    return listing(
        [
            f"{' or '.join(ways)} input" + (f" for {listing(labels)}" if len(users) > 1 else "")
            for ways, labels in users.items()
        ]
    )


def _experiment_sentences(evidence: Evidence) -> Iterator[str]:
    for name in evidence.experiments:
        experiment = evidence.experiment(name)
        parts = [
            f"{counted(len(evidence.datasets(name)), 'dataset')}, "
            f"{_inputs(evidence, name)}, "
            f"tuned for {notation_of(evidence.metric(name)).label}",
            treatment_clause(evidence, name, experiment.levels),
        ]
        if experiment.remedies != ("none",):
            remedies = listing([REMEDIES[remedy].label for remedy in experiment.remedies])
            parts.append(f"{remedies}, each applied within the folds")
        yield f"{evidence.title(name)}: {'; '.join(filter(None, parts))}."


def _splitting(evidence: Evidence) -> Iterator[str]:
    datasets = evidence.datasets()
    ways: dict[str, list[str]] = {}
    for name in datasets:
        sentence = evidence.resampling(name).sentence(repeats_text(evidence, [name]))
        ways.setdefault(sentence, []).append(name)
    for sentence, names in ways.items():
        yield f"On {listing(names) if len(ways) > 1 else 'each dataset'}, {sentence}."
    if grouped := [name for name in datasets if evidence.run.datasets[name].groups is not None]:
        yield f"In {listing(grouped)}, groups of rows were kept whole in every split and fold."


def _budgets(evidence: Evidence) -> Iterator[str]:
    for name in evidence.datasets():
        if found := cuts(evidence.run, name):
            yield f"For the size of {name}, its tuning departed from this: {'; '.join(found)}."


def _input_sentences(evidence: Evidence) -> Iterator[str]:
    run = evidence.run
    if any(trial.protocol.missing_cells == "mark" for trial in run.plan.values()):
        yield "A missing category was a level of its own, and a missing number got a 0-1 column."
    if own := [
        info.label for info in run.learners.values() if info.settings["encoding"] == "frame"
    ]:
        yield f"For {listing(own)}, raw input was the table as given, wherever it could take that."


def _testing(evidence: Evidence) -> Iterator[str]:
    yield (
        "A difference on one dataset was judged by a t-test whose standard error came from the "
        "influence of each independent unit (a row, a group or a block of time) on the held-out "
        "scores, allowing for units that were also trained on."
    )
    if len(evidence.distinct(evidence.datasets())) >= FEWEST_PAIRS:
        yield (
            "Differences across datasets were judged by paired sign-flip permutation tests, "
            "whose intervals hold every difference that the test does not reject."
        )
        if any(len(evidence.learners(name)) > 2 for name in evidence.experiments):
            yield "Three or more learners were also ranked, and their ranks put to Friedman's test."
    yield "All tests were two-sided at the 5% level, with Holm's (1979) adjustment."


def methods_paragraph(evidence: Evidence) -> str:
    run, protocol = evidence.run, evidence.run.study.protocol
    return " ".join(
        [
            f"We compared {counted(len(run.learners), 'learner')} on "
            f"{counted(len(run.datasets), 'dataset')} (seed {protocol.seed}).",
            *_splitting(evidence),
            f"On each training set a learner was tuned by {protocol.folds}-fold cross-validation, "
            "refitted, and scored once on the test rows. Learners shared their splits and folds.",
            *_learner_sentences(evidence),
            *_budgets(evidence),
            "Raw input was only imputed (median or mode) and encoded. Scaled input was also "
            f"clipped to the mean ± {protocol.clip_sd:g} SD and scaled to 0-1, and standardised "
            "input was turned into z-scores. All were fitted on the training rows of each fold.",
            *_input_sentences(evidence),
            *_experiment_sentences(evidence),
            *_testing(evidence),
        ]
    )


def bibtex(evidence: Evidence, works: list[str]) -> str:
    entries = list(works)
    for name in evidence.datasets():
        if doi := (data := evidence.run.datasets[name]).doi:
            key = "".join(filter(str.isalnum, name.encode("ascii", "ignore").decode())) or doi[-6:]
            authors = " and ".join(f"{{{escape(who.strip())}}}" for who in data.credit.split(";"))
            fields = {"author": authors, "title": f"{escape(name)} (dataset)", "doi": doi}
            body = ",\n".join(f"  {field:7} = {{{value}}}" for field, value in fields.items())
            entries.append(f"@misc{{{key},\n{body}\n}}")
    return "\n\n".join(entries) + "\n"


def solver_notes(evidence: Evidence) -> list[str]:
    """What went less than smoothly within the trials that count as done."""
    run = evidence.run
    done = {trial.key: (cell, trial, run.record(cell)) for cell, trial in run.plan.items()}
    records = [(s, t, r) for s, t, r in done.values() if r and r.status == "ok"]
    notes = []
    if solved := [r.details for _, _, r in records if "capped_in_search" in r.details]:
        search, refit = (
            sum(d[key] for d in solved) for key in ("capped_in_search", "capped_in_refit")
        )
        notes.append(
            f"SVM solves that hit the iteration cap: {search} in searches, {refit} in refits."
        )
    if plain := sum(trial.protocol.engine != record.engine for _, trial, record in records):
        notes.append(
            f"{counted(plain, 'trial')} that no compiled sweep supports ran in scikit-learn."
        )
    has_categories = any(dataset.categorical.any() for dataset in run.datasets.values())
    if has_categories and run.study.protocol.engine == "sklearn":
        notes.append("Under the sklearn engine, the forest cuts categories as integer codes.")
    warned: dict[tuple[str, str], int] = {}
    for cell, _, record in records:
        for warning in record.details.get("warnings", ()):
            warned[cell.learner, warning] = warned.get((cell.learner, warning), 0) + 1
    return notes + [
        f"{evidence.label(learner)} gave a {warning} in {counted(count, 'trial')}."
        for (learner, warning), count in warned.items()
    ]

"""What was done, in words drawn from the run's own settings."""

from collections.abc import Iterator, Mapping

from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.analysis.stability import variants_of
from study.core.trial import Record
from study.core.wording import counted, listing
from study.evaluation.remedies import REMEDIES
from study.learners.tuner import Tuner
from study.reporting.text.inputs import has_choice, input_meanings, inputs_text
from study.reporting.text.notation import notation_of
from study.reporting.text.phrases import focus_methods, repeats_text, treatment_clause
from study.reporting.text.risks import risk_methods
from study.stats.paired_tests import FEWEST_PAIRS
from study.studies.budget import cuts
from study.studies.run import Run

PROPER_ADJECTIVES = ("Gaussian", "Bayesian")


def methods_paragraph(evidence: Evidence, own_rules: str = "") -> str:
    """In paragraphs: design, tuning, input, experiments and tests. A layout may add its rules."""
    paragraphs = [
        [*_design(evidence), *_splitting(evidence)],
        [*_tuning(evidence), *_budgets(evidence)],
        [*_input_sentences(evidence)],
        [*_experiment_sentences(evidence), *_explanations(evidence)],
        [*_testing(evidence), own_rules],
    ]
    return "\n\n".join(" ".join(sentences).strip() for sentences in paragraphs)


def _design(evidence: Evidence) -> Iterator[str]:
    run = evidence.run
    yield (
        f"We compared {counted(len(run.learners), 'learner')} on "
        f"{counted(len(run.datasets), 'dataset')}. All learners had the same splits and folds, "
        f"drawn from seed {run.study.protocol.seed}."
    )
    if variants := variants_of(evidence)[1:]:
        yield (
            f"The study was run as described here, and again under "
            f"{counted(len(variants), 'variant')}: {listing(variants)}."
        )


def _tuning(evidence: Evidence) -> Iterator[str]:
    run = evidence.run
    folds = sorted({trial.protocol.folds for trial in run.default_plan.values()})
    yield (
        f"On each training set, a learner's settings were chosen by "
        f"{'- or '.join(map(str, folds or [run.study.protocol.folds]))}-fold cross-validation "
        "(CV). It was then refitted, and scored once on the test rows."
    )
    for learner in run.learners:
        yield from learner_methods(run, learner)


def learner_methods(run: Run, learner: str) -> Iterator[str]:
    info = run.learners[learner]
    plan = {cell: trial for cell, trial in run.default_plan.items() if cell.learner == learner}
    records = [r for cell in plan if (r := run.record(cell)) and r.status == "ok"]
    subject = info.label + (f" ({_in_a_sentence(info.about)})" if info.about.strip() else "")
    return info.tuner.methods(subject, info.space, list(plan.values()), records)


def software(versions: Mapping[str, str]) -> str:
    return listing([f"{name} {version}" for name, version in versions.items()])


def _in_a_sentence(about: str) -> str:
    """Without its opening capital, unless that belongs to a name."""
    first = about.split()[0]
    is_plain_word = first.replace("-", "").isalpha() and first == first.capitalize()
    if is_plain_word and first not in PROPER_ADJECTIVES:
        return about[0].lower() + about[1:]
    return about


def _experiment_sentences(evidence: Evidence) -> Iterator[str]:
    for name in evidence.experiments:
        experiment = evidence.experiment(name)
        yield (
            f"The experiment “{evidence.title(name)}” used "
            f"{counted(len(evidence.datasets(name)), 'dataset')} with "
            f"{inputs_text(evidence, name)}, and tuned for "
            f"{notation_of(evidence.metric(name)).label}."
        )
        if treatment := treatment_clause(evidence, name, experiment.levels):
            yield f"In it, {treatment}."
        for learner, ways in experiment.extra_preprocessing.items():
            if ways and learner in evidence.learners(name):
                yield f"For comparison, {evidence.label(learner)} also got {listing(ways)} input."
        if experiment.remedies != ("none",):
            remedies = listing([REMEDIES[remedy].label for remedy in experiment.remedies])
            yield f"It compared {remedies}, each applied within the folds."


def _explanations(evidence: Evidence) -> Iterator[str]:
    run = evidence.run
    explained = {cell.dataset for cell, trial in run.default_plan.items() if trial.protocol.explain}
    yield from risk_methods(evidence)
    if explained:
        yield (
            "A column's importance was how much the score worsened when that column was permuted "
            "among the held-out rows."
        )


def _splitting(evidence: Evidence) -> Iterator[str]:
    datasets = evidence.datasets()
    ways: dict[str, list[str]] = {}
    for name in datasets:
        sentence = evidence.resampling(name).sentence(repeats_text(evidence, [name]))
        ways.setdefault(sentence, []).append(name)
    for sentence, names in ways.items():
        is_general = len(ways) == 1 and len(names) > 1
        yield f"On {'each dataset' if is_general else listing(names)}, {sentence}."
    if grouped := [
        name for name in datasets if evidence.resampling(name).dataset.groups is not None
    ]:
        yield f"In {listing(grouped)}, groups of rows were kept whole in every split and fold."


def _budgets(evidence: Evidence) -> Iterator[str]:
    cut: dict[str, list[str]] = {}
    for name in evidence.datasets():
        if found := cuts(evidence.run, name):
            cut.setdefault(listing(found), []).append(name)
    for how, names in cut.items():
        yield f"To save time on {listing(names)}, tuning used {how}."


def _input_sentences(evidence: Evidence) -> Iterator[str]:
    run = evidence.run
    for way, meaning in input_meanings(evidence).items():
        yield f"{way.capitalize()} input was {meaning}."
    yield "Preprocessing was fitted on the training rows of each fold or split only."
    if any(has_choice(evidence, name) for name in evidence.experiments):
        yield (
            "Where a learner had several kinds of input, each split took the one with the best CV "
            "score, so the test rows played no part in the choice."
        )
    else:
        yield "Each learner's kind of input was fixed before the run."
    if any(trial.protocol.missing_cells == "mark" for trial in run.default_plan.values()):
        yield (
            "A missing category was a level of its own. A missing number was filled with the "
            "median, and marked in one more column."
        )
    else:
        yield "Any missing cell was filled with its column's median or mode."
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
    broad = [
        name
        for name in evidence.experiments
        if len(evidence.distinct(evidence.datasets(name))) >= FEWEST_PAIRS
    ]
    if broad:
        yield (
            "Differences across datasets were judged by paired sign-flip permutation tests, "
            "whose intervals hold every difference that the test does not reject."
        )
    if any(len(evidence.learners(name)) > 2 for name in broad):
        yield (
            "Three or more learners were also ranked on each dataset, and their mean ranks were "
            "compared by the Friedman test."
        )
    yield (
        "All tests were two-sided at the 5% level. Where several pairs of learners or several "
        "datasets were tested together, p-values were adjusted by Holm's (1979) method."
    )
    yield from focus_methods(Comparison(evidence, evidence.experiments[0]))


def solver_notes(evidence: Evidence) -> list[str]:
    """What went less than smoothly within the trials that count as done."""
    run = evidence.run
    done = {trial.key: (cell, trial, run.record(cell)) for cell, trial in run.plan.items()}
    records = [(s, t, r) for s, t, r in done.values() if r and r.status == "ok"]
    by_tuner: dict[Tuner, list[Record]] = {}
    for cell, _, record in records:
        by_tuner.setdefault(run.learners[cell.learner].tuner, []).append(record)
    notes = [note for tuner, own in by_tuner.items() for note in tuner.notes(own)]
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

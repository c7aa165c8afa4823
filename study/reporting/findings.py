"""A run's findings in sentences. Each is worked out from the records."""

from study.analysis.claims import HOLDING, NOT_TESTED, JudgedClaim
from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.analysis.statistics import Estimate
from study.reporting.general_tables import friedman_note
from study.reporting.phrases import condition
from study.reporting.wording import counted, listing, notation_of, p_phrase


def caveat(evidence: Evidence) -> str:
    """How the run differs from its study as defined. Empty if it does not."""
    run = evidence.run
    counts, reasons = run.trial_counts(), []
    if run.quick:
        reasons.append("Quick run: cut down to show the path, and not to be quoted.")
    elif not run.covers_study:
        reasons.append("Partial run: it covers only part of the study.")
    elif run.study.claims and (extras := _beyond_the_study(evidence)):
        reasons.append(f"Wider than the study: tables and verdicts also cover {listing(extras)}.")
    if not evidence.is_even:
        reasons.append(
            "Uneven run: the learners do not all have the same datasets and repeats, "
            "and each difference uses only those that its two sides share."
        )
    lacking = [f"{counts[k]} {k}" for k in ("failed", "missing") if counts[k]]
    if lacking:
        reasons.append(f"Incomplete: of {sum(counts.values())} trials, {listing(lacking)}.")
    return " ".join(reasons)


def _beyond_the_study(evidence: Evidence) -> list[str]:
    run, study = evidence.run, evidence.run.study
    own = {name for source in study.datasets for name in run.loaded.get(source.key, ())}
    extras = [name for name in run.datasets if name not in own]
    extras += [evidence.label(name) for name in run.learners if name not in study.learners]
    if study.repeats != "auto" and evidence.repeats()[1] > study.repeats:
        extras.append(f"more than its {counted(study.repeats, 'repeat')}")
    return extras


def claims_sentence(claims: list[JudgedClaim], is_complete: bool) -> str:
    if all(claim.verdict == NOT_TESTED for claim in claims):
        subject = f"The study's {counted(len(claims), 'claim')}"
        if is_complete:
            return f"{subject} would need other trials, or more datasets or repeats, to be tested."
        return f"{subject} can be judged only by a complete run."
    parts = []
    for verdict in (*HOLDING, "inconclusive", "contradicted", NOT_TESTED):
        if found := [claim.number for claim in claims if claim.verdict == verdict]:
            wording = "consistent with the evidence" if verdict == "consistent" else verdict
            verb = "is" if len(found) == 1 else "are"
            parts.append(f"{len(found)} {verb} {wording} (no. {listing(found)})")
    return f"Of the {counted(len(claims), 'claim')}, {listing(parts)}."


def across_sentence(comparison: Comparison) -> str | None:
    labels, notation, datasets = (
        comparison.labels,
        notation_of(comparison.measure),
        comparison.datasets,
    )
    if ranking := comparison.ranking:
        best = ranking.order[0]
        leaders = [i for i in ranking.order if ranking.mean_ranks[i] == ranking.mean_ranks[best]]
        names = listing([labels[i] for i in leaders])
        text = (
            f"The best mean rank by test {notation.label}{condition(comparison)} is "
            f"{ranking.mean_ranks[best]:.2f} of {len(labels)}, for {names}"
        )
        if ranking.friedman_p is None:
            return f"{text}, but {counted(ranking.datasets, 'dataset')} cannot test a ranking."
        apart = [
            f"{labels[i]} from {sum(ranking.differ(i, j) for j in ranking.order if j != i)}"
            for i in leaders
        ]
        friedman = friedman_note(ranking).removesuffix(".")
        return (
            f"{text}; pairwise tests separate {listing(apart)} of the other "
            f"{len(labels) - 1} ({friedman})."
        )
    if len(labels) != 2 or len(datasets) < 2:
        return None
    estimate = comparison.contrast(0, 1).across(datasets)
    if estimate.p is None:
        return "There is no test across datasets, which needs six or more with results in one unit."
    outcome = (
        f"{notation.better(estimate.mean, *labels)} has the better test {notation.label}"
        if estimate.significant
        else f"neither learner's test {notation.label} is shown to be better"
    )
    return (
        f"Across {estimate.pairs} datasets{condition(comparison)}, {outcome}: {labels[0]} − "
        f"{labels[1]} is {notation.difference(estimate)}, {p_phrase(estimate)}."
    )


def by_dataset_sentence(comparison: Comparison) -> str | None:
    if not comparison.pairs:
        return None
    labels = comparison.labels
    tests = {key: estimate for key, estimate in comparison.pairs.items() if estimate.p is not None}
    if not tests:
        return "Dataset by dataset, there are too few results for the corrected test."
    tested = " that it can test" * (len(tests) < len(comparison.pairs))
    passed = {key: estimate for key, estimate in tests.items() if estimate.significant}
    if len(labels) > 2:
        return (
            f"Dataset by dataset, the corrected test, which has little power, separates "
            f"{len(passed)} of the {len(tests)} pairs of learners{tested}."
        )
    wins: dict[str, list[str]] = {}
    for (dataset, _, _), estimate in passed.items():
        wins.setdefault(notation_of(comparison.measure).better(estimate.mean, *labels), []).append(
            dataset
        )
    parts = [f"{label} better on {listing(names)}" for label, names in wins.items()]
    if not parts:
        none = f"none of the {len(tests)}{tested}"
        return f"Dataset by dataset, the corrected test separates them on {none}."
    rest = len(tests) - len(passed)
    tail = f", and cannot separate them on the other {rest}{tested}" if rest else ""
    return f"Dataset by dataset, the corrected test shows {' and '.join(parts)}{tail}."


def dataset_verdict(comparison: Comparison, dataset: str) -> list[str]:
    """The scores with the baseline, then a plain verdict on each pair."""
    notation, labels = notation_of(comparison.measure), comparison.labels
    means = comparison.scores[comparison.datasets.index(dataset)]
    scores = [f"{label} {notation.score(mean)}" for label, mean in zip(labels, means, strict=True)]
    kind = "majority" if comparison.evidence.run.datasets[dataset].classes else "mean"
    lines = [
        f"On {dataset}{condition(comparison)}, the test {notation.label} is {listing(scores)}, "
        f"against {notation.score(comparison.baseline(dataset))} for the {kind} baseline."
    ]
    return lines + [_pair_verdict(comparison, *pair) for pair in comparison.shown_pairs(dataset)]


def _pair_verdict(comparison: Comparison, a: int, b: int, estimate: Estimate) -> str:
    notation, first, second = (
        notation_of(comparison.measure),
        comparison.labels[a],
        comparison.labels[b],
    )
    if not estimate.pairs:
        return f"{first} and {second} have no results to compare."
    outcome = f"Neither {first} nor {second} is shown to be better"
    if estimate.significant:
        winner = notation.better(estimate.mean, first, second)
        outcome = f"{winner} is better than {second if winner == first else first}"
    test = "corrected test" + (", Holm-adjusted" if len(comparison.pairs) > 1 else "")
    figure = f"{first} − {second} is {notation.difference(estimate)}"
    return f"{outcome}: {figure}, {p_phrase(estimate)} ({test})."


def answer(comparison: Comparison, claims: list[JudgedClaim]) -> list[str]:
    """Three sentences for a study with claims. Without claims, a verdict on each dataset."""
    if claims:
        sentences = [
            claims_sentence(claims, comparison.evidence.run.complete),
            across_sentence(comparison),
            by_dataset_sentence(comparison),
        ]
        return [sentence for sentence in sentences if sentence]
    lines = [
        line for dataset in comparison.datasets for line in dataset_verdict(comparison, dataset)
    ]
    return [*lines, *filter(None, [across_sentence(comparison)])]

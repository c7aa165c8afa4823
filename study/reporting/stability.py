"""Which verdicts survive the study's variants, in sentences, tables and a figure."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from study.analysis.claims import JudgedClaim
from study.analysis.comparison import Comparison
from study.analysis.stability import (
    AdviceByVariant,
    ClaimByVariant,
    advice_by_variant,
    claims_by_variant,
    variants_of,
    winner,
)
from study.core.wording import counted, listing
from study.reporting.figures.stability import claims_against_variants
from study.reporting.figures.style import Figure
from study.reporting.tables.table import (
    Entry,
    Table,
    count_entry,
    dataset_entry,
    interval_entries,
    numbers,
    p_entry,
    words,
)
from study.reporting.text import scorecard
from study.reporting.text.notation import notation_of

RULE = (
    "A verdict is stable if it is the same under every variant. The variants reuse the same rows, "
    "so their agreement adds no evidence: it shows that the verdict is not the luck of one choice."
)


def _changes(claim: ClaimByVariant) -> str:
    """Such as "inconclusive under seed 1 and seed 2"."""
    parts = [f"{verdict} under {listing(names)}" for verdict, names in claim.other_verdicts.items()]
    return "; ".join(parts)


def _settings(changes: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in changes.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{key}.")
        elif prefix or key != "about":
            yield f"{prefix}{key} = {json.dumps(value, ensure_ascii=False, default=str)}"


class Stability:
    """Of a study's claims, or without claims of the verdict on each dataset."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._evidence = comparison, comparison.evidence
        self._run = self._evidence.run
        self._variants = variants_of(self._evidence)[1:] if self._run.study.variant else []

    @cached_property
    def _claims(self) -> list[ClaimByVariant]:
        return claims_by_variant(self._evidence) if self._variants else []

    @cached_property
    def _advice(self) -> dict[str, AdviceByVariant]:
        is_asked = self._variants and not self._claims and len(self._comparison.learners) > 1
        return advice_by_variant(self._comparison) if is_asked and self._run.complete else {}

    @property
    def claim_sentences(self) -> list[str]:
        tested = [claim for claim in self._claims if claim.is_tested]
        if not tested:
            return []
        stable = [claim.default for claim in tested if not claim.depends_on]
        opening = (
            f"Each claim was judged again under {counted(len(self._variants), 'variant')} of the "
            f"study. The verdict is stable, the same under all of them, for {len(stable)} of "
            f"{counted(len(tested), 'claim')}"
        )
        named = listing([f"{scorecard.quoted(judged)} ({judged.verdict})" for judged in stable])
        return [
            f"{opening}: {named}." if stable else f"{opening}.",
            *(
                f"{scorecard.quoted(claim.default)} is not stable. It is {claim.default.verdict} "
                "by "
                f"default, but {_changes(claim)}."
                for claim in tested
                if claim.depends_on
            ),
        ]

    @property
    def advice_sentences(self) -> list[str]:
        sentences = [
            f"The verdict on {name} is not stable: it changes under {listing(advice.depends_on)}."
            for name, advice in self._advice.items()
            if advice.depends_on
        ]
        if stable := [name for name, advice in self._advice.items() if not advice.depends_on]:
            sentences.append(
                f"The verdict on {listing(stable)} is stable: none of the variants changes it."
            )
        return sentences

    def remark_on(self, judged: JudgedClaim) -> str:
        """For the scorecard. Empty if the claim was not judged under variants."""
        for claim in self._claims:
            if claim.default.number == judged.number and claim.is_tested:
                return "not stable" if claim.depends_on else "stable"
        return ""

    @property
    def blocks(self) -> list[Table | Figure]:
        if self._claims:
            figure = claims_against_variants(self._evidence, self._claims)
            return [figure, self._summary_table(), self._variants_table()]
        return list(self._advice_tables())

    @property
    def folded(self) -> list[Table]:
        return [self._claims_table()] if self._claims else []

    def _variants_table(self) -> Table:
        study = self._run.study
        rows = [
            [
                Entry(name),
                Entry(study.variant_of(name).about),
                Entry(", ".join(_settings(study.variant[name]))),
            ]
            for name in self._variants
        ]
        headings = words("Variant", "What it changes", "In the study file")
        return Table("stability-variants", "The variants", headings, rows)

    def _summary_table(self) -> Table:
        rows = [
            [
                count_entry(claim.default.number),
                Entry(claim.default.claim.text),
                Entry(claim.default.verdict),
                Entry(self.remark_on(claim.default), bold=bool(claim.depends_on)),
                Entry(_changes(claim)),
            ]
            for claim in self._claims
        ]
        headings = [*numbers("No."), *words("Claim", "By default", "Stability", "Otherwise")]
        return Table("stability-summary", "Which verdicts are stable", headings, rows, [RULE])

    def _claims_table(self) -> Table:
        rows = [
            [
                count_entry(judged.number),
                Entry(judged.claim.text),
                Entry(variant or "default"),
                Entry(judged.verdict, bold=variant in claim.depends_on),
                Entry(". ".join(scorecard.figure_of(self._evidence, c) for c in judged.checks)),
            ]
            for claim in self._claims
            for variant, judged in claim.judged.items()
        ]
        headings = [*numbers("No."), *words("Claim", "Variant", "Verdict", "Result")]
        caption = f"Each claim under {counted(len(self._claims[0].judged) - 1, 'variant')}"
        return Table("stability", caption, headings, rows, ["Changed verdicts are bold."])

    def _advice_tables(self) -> list[Table]:
        labels, notation = self._comparison.labels, notation_of(self._comparison.measure)
        rows = []
        for name, by_variant in self._advice.items():
            for variant, advice in by_variant.advice.items():
                nearest = advice.rivals[0]
                verdict = "no winner" if winner(advice) is None else f"{labels[advice.leader]} wins"
                rows.append(
                    [
                        dataset_entry(name),
                        Entry(variant or "default"),
                        Entry(verdict, bold=variant in by_variant.depends_on),
                        Entry(f"{labels[advice.leader]} − {labels[nearest.learner]}"),
                        *interval_entries(notation, nearest.estimate),
                        p_entry(nearest.estimate),
                    ]
                )
        headings = words("Dataset", "Variant", "Verdict", "Leader − runner-up")
        headings += numbers(f"Difference in {notation.difference_title}", "Low", "High", "p")
        notes = [RULE, "A winner beats the baseline and every other learner. Changes are bold."]
        caption = "The verdict under each variant, with 95% intervals"
        return [Table("stability", caption, headings, rows, notes)] if rows else []

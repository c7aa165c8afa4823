"""Which verdicts survive the study's variants, in a sentence and in tables."""

from functools import cached_property

from study.analysis.comparison import Comparison
from study.analysis.stability import (
    BASE,
    AdviceByVariant,
    ClaimByVariant,
    advice_by_variant,
    claims_by_variant,
    variants_of,
    winner,
)
from study.reporting import scorecard
from study.reporting.table import (
    Entry,
    Table,
    count_entry,
    dataset_entry,
    interval_entries,
    numbers,
    p_entry,
    words,
)
from study.reporting.wording import counted, listing, notation_of

RULE = (
    "A verdict is stable if it is the same under every variant. The variants reuse the same rows, "
    "so their agreement adds no evidence: it shows that the verdict is not the luck of one choice."
)


class Stability:
    """Of a study's claims, or without claims of the verdict on each dataset."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._evidence = comparison, comparison.evidence
        run = self._evidence.run
        self._applies = bool(run.study.variant) and run.complete
        self._applies = self._applies and len(variants_of(self._evidence)) > 1

    @cached_property
    def _claims(self) -> list[ClaimByVariant]:
        return claims_by_variant(self._evidence) if self._applies else []

    @cached_property
    def _advice(self) -> dict[str, AdviceByVariant]:
        is_asked = self._applies and not self._claims and len(self._comparison.learners) > 1
        return advice_by_variant(self._comparison) if is_asked else {}

    @property
    def sentences(self) -> list[str]:
        depends = {f"claim {c.judged[BASE].number}": c.depends_on for c in self._claims}
        depends |= {name: by_variant.depends_on for name, by_variant in self._advice.items()}
        sentences = [
            f"The verdict on {subject} is not stable: it changes under {listing(variants)}."
            for subject, variants in depends.items()
            if variants
        ]
        if stable := [subject for subject, variants in depends.items() if not variants]:
            sentences.append(
                f"The verdict on {listing(stable)} is stable: none of the variants changes it."
            )
        return sentences

    @property
    def tables(self) -> list[Table]:
        return [*([self._claims_table()] if self._claims else []), *self._advice_tables()]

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
        return Table("stability", caption, headings, rows, [RULE, "Changed verdicts are bold."])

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

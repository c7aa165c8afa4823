"""What a run's report holds, section by section. The table files come from the same list."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from study.analysis.claims import JudgedCheck, JudgedClaim, judge_claims
from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.analysis.standings import Standings
from study.evaluation.treatments import TREATMENTS
from study.reporting import results_sections
from study.reporting.figures import behaviour
from study.reporting.figures import comparison as figures
from study.reporting.figures.ranks import critical_difference
from study.reporting.figures.style import Figure, Looks, learner_looks
from study.reporting.stability import Stability
from study.reporting.tables import general
from study.reporting.tables.claims import claim_table
from study.reporting.tables.table import Table
from study.reporting.text import inputs, references, scorecard
from study.reporting.text.findings import answer, caveat
from study.reporting.text.notation import notation_of, p_phrase
from study.reporting.text.phrases import condition
from study.studies.run import Run

MOST_PLOTTED_PAIRS = 40
MOST_UNFOLDED_ROWS = 12
Block = str | Table | Figure


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: list[Block]
    folded: list[Table] = field(default_factory=list)  # the longer tables, for those who ask
    leads: bool = False  # it qualifies the verdicts, so it stands right after them


class Contents:
    """The general layout. `paper.layout.contents_of` gives a run the one its study asks for."""

    source = "Source"  # of the claims
    works: tuple[str, ...] = (references.HOLM_BIBTEX,)  # to cite
    own_test = ""  # about a test that only this layout shows
    own_rules = ""  # what this layout adds to the methods
    headline_note = ""  # why the opening's figure differs from those in this layout's tables

    def __init__(self, run: Run) -> None:
        self.run, self.evidence = run, Evidence(run)
        self.caveat = caveat(self.evidence)
        self.comparisons = {name: self._comparison(name) for name in self.evidence.experiments}
        self.main = next(iter(self.comparisons.values()))
        self.stability = Stability(self.main)
        self.looks = learner_looks([*run.study.learners, *run.learners])

    def _comparison(self, experiment: str) -> Comparison:
        return Comparison(self.evidence, experiment)

    @property
    def departures(self) -> list[str]:
        return []

    @property
    def how_to_check(self) -> str:
        """Where to learn whether a borderline verdict holds."""
        if self.run.study.name == "paper":
            return "To find out, run “python -m study all --study stability”."
        return "To find out, add variants with other seeds, as the study “stability” does."

    def label_of(self, judged: JudgedCheck) -> str:
        return scorecard.label_of(self.evidence, judged.check)

    def figure_of(self, judged: JudgedCheck) -> str:
        return scorecard.figure_of(self.evidence, judged)

    def reasons_of(self, claim: JudgedClaim) -> list[str]:
        return scorecard.reasons_of(self.evidence, claim)

    def evidence_for(self, claim: JudgedClaim) -> list[Table]:
        """A table for each of its parts that has results."""
        return [
            self._claim_table(f"claim-{claim.number}-{place}", part)
            for place, part in enumerate(claim.checks, start=1)
            if part.estimate.pairs
        ]

    def _claim_table(self, name: str, part: JudgedCheck) -> Table:
        table = claim_table(self.evidence, name, part.check, self.figure_of(part))
        return replace(table, caveat=self.caveat)

    @cached_property
    def claims(self) -> list[JudgedClaim]:
        return judge_claims(self.evidence)

    @cached_property
    def answer(self) -> list[str]:
        """A learner that was added on a few datasets does not narrow a study's headline to them."""
        learners = self.evidence.everywhere(self.main.experiment)
        is_wider = self.claims and 2 <= len(learners) < len(self.main.learners)
        main = replace(self.main, only=tuple(learners)) if is_wider else self.main
        found = answer(main, self.claims)
        if by_variant := self.stability.claim_sentences:  # they qualify every verdict, so they lead
            return [*by_variant, "What follows is under the default choices.", *found]
        return [*found, *self.stability.advice_sentences]

    @cached_property
    def datasets_table(self) -> Table:
        return replace(general.datasets_table(self.evidence), caveat=self.caveat)

    @cached_property
    def sections(self) -> list[Section]:
        sections = self._sections()
        if blocks := self.stability.blocks:
            folded = self.stability.folded
            sections.insert(0, Section("variants", "Stability", [*blocks], folded, leads=True))
        return [self._with_caveat(self._with_inputs(section)) for section in sections]

    def _sections(self) -> list[Section]:
        sections = []
        for name, comparison in self.comparisons.items():
            sections.append(self._section(comparison, self.evidence.title(name)))
            sections += [Section(*p) for p in results_sections.own_results(comparison, self.looks)]
        return sections

    def panel_figures(self, dataset: str) -> list[Figure]:
        """Those of one dataset that would be too many for the sections."""
        sections = {section.name for section in self.sections}
        return [
            figure
            for name, comparison in self.comparisons.items()
            for figure in results_sections.panel_figures(
                comparison, dataset, self.looks, own=f"results-{name}" in sections
            )
        ]

    @property
    def tables(self) -> list[Table]:
        """The numbered ones first."""
        blocks = [
            block for section in self.sections for block in (*section.blocks, *section.folded)
        ]
        tables = [self.datasets_table, *(block for block in blocks if isinstance(block, Table))]
        return sorted(tables, key=lambda table: table.title == table.caption)

    def anchor_of(self, claim: JudgedClaim) -> str:
        """Of the table or section on which a claim rests."""
        anchors = {*(section.name for section in self.sections), *(t.name for t in self.tables)}
        return next((a for a in self._anchors_for(claim) if a in anchors), "datasets")

    def _anchors_for(self, claim: JudgedClaim) -> list[str]:
        return [f"experiment-{claim.checks[0].check.first.experiment}"]

    def _with_inputs(self, section: Section) -> Section:
        """Every figure says which input it uses, unless its own caption does."""
        experiment = section.name.removeprefix("experiment-")
        if experiment not in self.comparisons:
            return section
        note = inputs.input_note(self.evidence, experiment)
        blocks = [
            replace(b, caption=f"{b.caption} {note}")
            if isinstance(b, Figure) and " input" not in b.caption
            else b
            for b in section.blocks
        ]
        return replace(section, blocks=blocks)

    def _with_caveat(self, section: Section) -> Section:
        blocks = [
            replace(b, caveat=self.caveat) if isinstance(b, Table) else b for b in section.blocks
        ]
        folded = [replace(table, caveat=self.caveat) for table in section.folded]
        return replace(section, blocks=blocks, folded=folded)

    def _roc(self, comparison: Comparison) -> list[Figure]:
        ranks_rows = comparison.measure.ranks_rows
        return [figures.roc_curves(comparison, self.looks)] if ranks_rows else []

    def _section(self, comparison: Comparison, title: str) -> Section:
        experiment = self.evidence.experiment(comparison.experiment)
        treatment = TREATMENTS[experiment.treatment]
        section = Section(f"experiment-{comparison.experiment}", title, [])
        section.blocks.extend(results_sections.by_size(comparison, self.looks))
        if experiment.treatment == "training-share":
            return section
        if treatment.one_test_set:
            section.blocks.append(f"Measured{condition(comparison)}.")
            section.blocks.append(
                general.measures_table(comparison, "means", ("test", "bias", "variance"))
            )
            section.blocks.append(behaviour.bias_and_variance(comparison, self.looks))
            return section
        if treatment.damages:
            section.blocks.append(general.levels_table(comparison))
            section.blocks.append(behaviour.against_level(comparison, self.looks))
        if len(experiment.remedies) > 1:
            section.blocks.append(general.remedies_table(comparison))
        section.blocks.append(general.scores_table(comparison, "test"))
        add_tests(section, comparison, self.looks)
        own = general.learners_table(comparison)
        if len(own.rows) <= MOST_UNFOLDED_ROWS:
            section.blocks.append(own)
        else:
            section.folded.append(own)
        if not (experiment.treatment == "none" and self.run.study.protocol.explain):
            section.blocks.extend(self._roc(comparison))  # else they are among the own results
        section.folded.append(general.scores_table(comparison, "cv"))
        if experiment.treatment == "none":
            scores = ("test", "cv", *general.OTHER_MEASURES)
            section.blocks.append(general.measures_table(comparison, "means", scores))
            if len(comparison.learners) > 2:
                section.blocks.append(behaviour.against_time(comparison, self.looks))
            section.blocks.extend(behaviour.against_rounds(comparison, self.looks))
            section.blocks.extend(behaviour.inside_weighted_forest(comparison, self.looks))
        return section


def add_tests(section: Section, comparison: Standings, looks: Looks) -> None:
    """The ranking and the tests, for a run and for anyone's scores alike."""
    if ranking := comparison.ranking:
        section.blocks.append(general.ranks_table(comparison, ranking))
        section.blocks.append(critical_difference(comparison, ranking))
        section.folded.append(general.pairs_table(comparison, ranking))
    if len(comparison.learners) == 2 and (estimate := comparison.across(0, 1)).p is not None:
        wins, ties, losses = comparison.tally(0, 1, comparison.datasets)
        (first, second), notation = comparison.labels, notation_of(comparison.measure)
        section.blocks.append(
            f"Across {estimate.pairs} datasets, {first} − {second} is "
            f"{notation.difference(estimate)}, {p_phrase(estimate)}. "
            f"{first} wins {wins}, ties {ties} and loses {losses}."
        )
    if comparison.pairs:
        table = general.corrected_table(comparison)
        if len(table.rows) <= MOST_PLOTTED_PAIRS and len(comparison.learners) <= 4:
            section.blocks.extend([table, figures.differences(comparison, looks)])
        else:
            section.folded.append(table)

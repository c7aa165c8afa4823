"""What a run's report holds, section by section. The table files come from the same list."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from study.analysis import general_tables as general
from study.analysis import paper_tables as paper
from study.analysis.claims import JudgedClaim, judge_claims
from study.analysis.comparison import Comparison
from study.analysis.findings import answer, caveat
from study.analysis.results import Results
from study.analysis.table import Table
from study.analysis.units import p_phrase
from study.experiments.treatments import TREATMENTS
from study.reporting import comparison_figures as figures
from study.reporting import ensemble_figures as behaviour
from study.reporting.style import Figure, learner_looks
from study.running.run import Run
from study.tuning.metrics import METRICS

MOST_PLOTTED_PAIRS = 40
Block = str | Table | Figure


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: list[Block]
    folded: list[Table] = field(default_factory=list)  # the longer tables, for those who ask


class Contents:
    def __init__(self, run: Run) -> None:
        self.run, self.results = run, Results(run)
        self.caveat = caveat(self.results)
        self.comparisons = {
            name: Comparison(self.results, name) for name in self.results.experiments
        }
        self.main = next(iter(self.comparisons.values()))
        self.looks = learner_looks([*run.study.learners, *run.learners])
        self.is_paper = run.has_papers_form

    @cached_property
    def claims(self) -> list[JudgedClaim]:
        return judge_claims(self.results)

    @cached_property
    def answer(self) -> list[str]:
        """A learner that was added on a few datasets does not narrow a study's headline to them."""
        learners = self.results.everywhere(self.main.experiment)
        if self.claims and 2 <= len(learners) < len(self.main.learners):
            return answer(replace(self.main, only=tuple(learners)), self.claims)
        return answer(self.main, self.claims)

    @cached_property
    def datasets_table(self) -> Table:
        return replace(general.datasets_table(self.results), caveat=self.caveat)

    @cached_property
    def sections(self) -> list[Section]:
        sections = self._paper_sections() if self.is_paper else []
        for name, comparison in self.comparisons.items():
            is_covered = self.is_paper and name in ("generalisation", "noise", "imbalance")
            if not is_covered or set(comparison.learners) != set(paper.LEARNERS):
                title = self.results.title(name) + ": all learners" * is_covered
                sections.append(self._section(comparison, f"experiment-{name}", title))
        return [self._with_caveat(section) for section in sections]

    @property
    def tables(self) -> list[Table]:
        """The numbered ones first."""
        blocks = [
            block for section in self.sections for block in (*section.blocks, *section.folded)
        ]
        tables = [self.datasets_table, *(block for block in blocks if isinstance(block, Table))]
        return sorted(tables, key=lambda table: table.title == table.caption)

    def evidence(self, claim: JudgedClaim) -> str:
        """The anchor of the table or section on which a claim rests."""
        check = claim.checks[0].check
        experiment = check.first.experiment
        wanted = [f"experiment-{experiment}"]
        if self.is_paper and check.first.learner[0] in paper.LEARNERS:
            by_task = {"binary": "table2", "multiclass": "table3", None: "generalisation"}
            own = "preprocessing" if check.relative else by_task[check.task]
            wanted.insert(0, own if experiment == "generalisation" else experiment)
        anchors = {*(section.name for section in self.sections), *(t.name for t in self.tables)}
        return next((anchor for anchor in wanted if anchor in anchors), "datasets")

    def _with_caveat(self, section: Section) -> Section:
        blocks = [
            replace(b, caveat=self.caveat) if isinstance(b, Table) else b for b in section.blocks
        ]
        folded = [replace(table, caveat=self.caveat) for table in section.folded]
        return replace(section, blocks=blocks, folded=folded)

    def _paper_sections(self) -> list[Section]:
        results = self.results
        tables = [paper.generalisation_table(results, "table2", "binary")]
        tables.append(paper.generalisation_table(results, "table3", "multiclass"))
        main = Section("generalisation", "Generalisation", list(tables))
        noise = Section("noise", "Label noise", [paper.noise_table(results)])
        imbalance = Section("imbalance", "Class imbalance", [paper.imbalance_table(results)])
        sections = [main, noise, imbalance]
        for section in sections:
            comparison = self.comparisons.get(section.name)
            if comparison and set(comparison.learners) == set(paper.LEARNERS):
                if section is main:
                    main.blocks.append(figures.differences(comparison, self.looks))
                    main.folded.append(general.corrected_table(comparison))
                section.blocks.extend(self._roc(comparison))
        if "svm" in results.learners("generalisation"):
            blocks: list[Block] = [
                "The paper's SVM package standardises its input by default, so the paper's "
                "“before” may have been standardised rather than raw. Both readings are shown.",
                paper.preprocessing_table(results),
                figures.svm_inputs(self.comparisons["generalisation"], self.looks),
            ]
            sections.insert(1, Section("preprocessing", "What “before” means", blocks))
        return sections

    def _roc(self, comparison: Comparison) -> list[Figure]:
        ranks_rows = METRICS[self.results.metric(comparison.experiment)].response == "score"
        return [figures.roc_curves(comparison, self.looks)] if ranks_rows else []

    def _section(self, comparison: Comparison, name: str, title: str) -> Section:
        experiment = self.results.experiment(comparison.experiment)
        treatment, section = TREATMENTS[experiment.treatment], Section(name, title, [])
        if treatment.one_test_set:
            section.blocks.append(f"Measured{comparison.condition}.")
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
        self._add_tests(section, comparison)
        section.blocks.extend(self._roc(comparison))
        section.folded.append(general.scores_table(comparison, "cv"))
        if experiment.treatment == "none":
            scores = ("test", "cv", *general.OTHER_MEASURES)
            section.blocks.append(general.measures_table(comparison, "means", scores))
            if len(comparison.learners) > 2:
                section.blocks.append(behaviour.against_time(comparison, self.looks))
            section.blocks.extend(behaviour.against_rounds(comparison, self.looks))
            section.blocks.extend(behaviour.inside_weighted_forest(comparison, self.looks))
        return section

    def _add_tests(self, section: Section, comparison: Comparison) -> None:
        if ranking := comparison.ranking:
            section.blocks.append(general.ranks_table(comparison, ranking))
            section.blocks.append(figures.critical_difference(comparison, ranking, self.looks))
            section.folded.append(general.pairs_table(comparison, ranking))
        if len(comparison.learners) == 2:
            contrast, datasets = comparison.contrast(0, 1), comparison.datasets
            if (estimate := contrast.across(datasets)).p is not None:
                wins, ties, losses = contrast.tally(datasets)
                first, second = comparison.labels
                section.blocks.append(
                    f"Across {estimate.pairs} datasets, {first} − {second} is "
                    f"{comparison.unit.difference(estimate)}, {p_phrase(estimate)}. "
                    f"{first} wins {wins}, ties {ties} and loses {losses}."
                )
        if comparison.pairs:
            table = general.corrected_table(comparison)
            if len(table.rows) <= MOST_PLOTTED_PAIRS and len(comparison.learners) <= 4:
                section.blocks.extend([table, figures.differences(comparison, self.looks)])
            else:
                section.folded.append(table)

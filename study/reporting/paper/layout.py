"""The report in the paper's form: its five tables first, and its own test beside ours."""

from dataclasses import replace

from study.analysis.claims import JudgedCheck, JudgedClaim
from study.analysis.comparison import Comparison
from study.analysis.contrasts import Contrast
from study.reporting.contents import Block, Contents, Section
from study.reporting.figures import comparison as figures
from study.reporting.paper import tables
from study.reporting.paper.departures import PAPER_BIBTEX, departures
from study.reporting.paper.headline import headline_note, headline_table
from study.reporting.paper.wide import wide_sections
from study.reporting.tables import general
from study.reporting.tables.claims import datasets_of
from study.reporting.tables.table import Entry, Table, numbers, p_entry
from study.studies.run import Run

EXPERIMENTS = ("generalisation", "noise", "imbalance")


def contents_of(run: Run) -> Contents:
    """The paper's tables are about classes, so regression gets the general layout."""
    fits = run.study.layout != "general" and all(d.classes for d in run.datasets.values())
    return PaperContents(run) if fits else Contents(run)


class PaperContents(Contents):
    source = "Paper"
    works = (PAPER_BIBTEX, *Contents.works)
    own_test = (
        "The paper's permutation test (p) treats the repeats as independent. But they reuse the "
        "same rows, so it calls a difference significant about one time in three when there is "
        "none. The tables show it because the paper uses it. Beside it stands our test (Corr. p), "
        "and † marks the wins that pass it. Only those show that a learner is better on a dataset."
    )

    own_rules = (
        "The tables in the paper's form differ in two ways. They choose a learner's input once for "
        "each dataset: by the better mean of the score shown (Tables 2 and 3), or by the better "
        "mean CV score (Tables 4 and 5). And they also give the paper's own permutation test over "
        "the repeats, unadjusted, on which no verdict rests."
    )

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        learners = self.evidence.learners("generalisation")
        if set(tables.LEARNERS) <= set(learners):
            self.headline_note = headline_note(self.evidence)

    @property
    def departures(self) -> list[str]:
        return departures(self.evidence)

    def figure_of(self, judged: JudgedCheck) -> str:
        check, figure = judged.check, super().figure_of(judged)
        if check.expect != "no-difference":
            return figure
        datasets = self.evidence.datasets(check.first.experiment, check.task)
        wins = tables.significant_wins(Contrast(self.evidence, check.first, check.second), datasets)
        return f"{figure}; wins by the paper's test {wins}" if wins else figure

    def _claim_table(self, name: str, part: JudgedCheck) -> Table:
        """With the paper's test on each dataset, where the figure counts its wins."""
        table, check = super()._claim_table(name, part), part.check
        if check.expect != "no-difference":
            return table
        contrast = Contrast(self.evidence, check.first, check.second)
        tests = [p_entry(contrast.permutation(d)) for d in datasets_of(self.evidence, check)]
        rows = [[*row, p] for row, p in zip(table.rows, [*tests, Entry("")], strict=False)]
        return replace(table, headings=[*table.headings, *numbers("Paper's p")], rows=rows)

    def _anchors_for(self, claim: JudgedClaim) -> list[str]:
        check, anchors = claim.checks[0].check, super()._anchors_for(claim)
        if check.first.learner[0] not in tables.LEARNERS:
            return anchors
        if check.first.experiment != "generalisation":
            return [check.first.experiment, *anchors]
        by_task = {"binary": "table2", "multiclass": "table3", None: "generalisation"}
        return ["preprocessing" if check.relative else by_task[check.task], *anchors]

    def _comparison(self, experiment: str) -> Comparison:
        # Two learners get the same adjusted p as in Tables 2 and 3.
        by_task = experiment == "generalisation" and len(self.evidence.learners(experiment)) == 2
        return Comparison(self.evidence, experiment, by_task=by_task)

    def _sections(self) -> list[Section]:
        is_wide = self.run.study.layout == "wide"
        sections = wide_sections(self.main, self.claims) if is_wide else []
        sections += self._own_sections()
        for name, comparison in self.comparisons.items():
            title = self.evidence.title(name)
            if name not in EXPERIMENTS:
                sections.append(self._section(comparison, title))
            elif set(comparison.learners) != set(tables.LEARNERS):
                sections.append(self._section(comparison, f"{title}: all learners"))
        return sections

    def _own_sections(self) -> list[Section]:
        evidence = self.evidence
        by_task = [tables.generalisation_table(evidence, "table2", "binary")]
        by_task.append(tables.generalisation_table(evidence, "table3", "multiclass"))
        main = Section("generalisation", "Generalisation", list(by_task))
        if self.headline_note:
            main.folded.append(headline_table(evidence))
        noise = Section("noise", "Label noise", [tables.noise_table(evidence)])
        imbalance = Section("imbalance", "Class imbalance", [tables.imbalance_table(evidence)])
        sections = [main, noise, imbalance]
        for section in sections:
            comparison = self.comparisons.get(section.name)
            if comparison and set(comparison.learners) == set(tables.LEARNERS):
                if section is main:
                    main.blocks.append(figures.differences(comparison, self.looks))
                    main.folded.append(general.corrected_table(comparison))
                    main.folded.append(general.learners_table(comparison))
                section.blocks.extend(self._roc(comparison))
        planned = {(c.experiment, c.learner, c.preprocessing) for c in self.run.plan}
        if ("generalisation", "svm", "standardised") in planned:
            blocks: list[Block] = [
                "The paper's SVM package standardises its input by default, so the paper's "
                "“before” may have been standardised rather than raw. Both readings are shown.",
                tables.preprocessing_table(evidence),
                figures.svm_inputs(self.comparisons["generalisation"], self.looks),
            ]
            sections.insert(1, Section("preprocessing", "What “before” means", blocks))
        return sections

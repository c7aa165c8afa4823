"""The report on scores computed elsewhere. Its tables, figures and sentences are a run's."""

from study.core.wording import counted
from study.reporting.figures.style import learner_styles
from study.reporting.report import (
    Bullets,
    Methods,
    Report,
    Section,
    Subheading,
)
from study.reporting.sections.experiment import ranks_and_tests
from study.reporting.sections.opening import answer_section
from study.reporting.tables.score_grid import score_grid
from study.reporting.text.imported_scores import ScoresText
from study.reporting.text.notation import notation_of


def scores_report(text: ScoresText, origin: str, how_it_was_read: list[str]) -> Report:
    """Build the report of `analyse`: the answer, the scores with their tests, and the methods."""
    scores = text.scores
    caption = f"Test {notation_of(scores.measure).title}"
    main = score_grid(scores, f"{scores.experiment}-test", caption)
    tests, long = ranks_and_tests(scores, learner_styles(scores.learners))
    notes = Bullets([[line] for line in how_it_was_read])
    return Report(
        title=f"Comparison of learners: {origin}",
        facts=[
            counted(len(scores.datasets), "dataset"),
            counted(len(scores.learners), "learner"),
            f"{'lower' if scores.measure.lower_is_better else 'higher'} is better",
        ],
        sections=[
            answer_section(text.caveat, text.answer),
            Section("results", "Results", [main, *tests, *long]),
            Section(
                "methods",
                "Methods",
                [Methods(text.methods), Subheading("How the table was read"), notes],
            ),
        ],
        generator="study analyse",
    )

"""The report on a validation."""

from study.analysis.validation import Assessment
from study.core.wording import counted
from study.reporting.report import Block, Bullets, Methods, Report, Section, Subheading, with_caveat
from study.reporting.sections import validation as sections
from study.reporting.sections.opening import answer_section
from study.reporting.text import validation as text


def validation_report(found: Assessment) -> Report:
    """Build the report of `validate`: the verdict, the results, any subgroups, and the methods."""
    caveat = " ".join(text.caveats(found))
    reading = Bullets([[line] for line in text.how_it_was_read(found)])
    methods: list[Block] = [
        Methods(text.methods(found)),
        Subheading("How the table was read"),
        reading,
    ]
    body = sections.results(found), sections.classes(found), sections.subgroups(found)
    facts = [found.source, counted(len(found.rows.truth), "row")]
    if found.positive is not None:
        facts.append(counted(found.rows.event_count, "event"))
    return Report(
        title=f"Validation on {found.table.origin}",
        facts=facts,
        sections=[
            answer_section(caveat, text.verdict(found)),
            *(Section(s.name, s.title, with_caveat(s.blocks, caveat)) for s in body if s.blocks),
            Section("methods", "Methods", methods),
        ],
        generator="study validate",
    )

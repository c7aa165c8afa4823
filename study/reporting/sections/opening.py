"""The answer, with what qualifies it and the terms that it uses."""

from collections.abc import Sequence

from study.reporting.findings import Findings
from study.reporting.report import (
    Block,
    Bullets,
    Group,
    Paragraph,
    Section,
    Span,
    bold,
    code,
)
from study.reporting.text.inputs import terms

MOST_LISTED_FAILURES = 20


def answer_section(
    caveat: str, answer: Sequence[str], why: Sequence[Block] = (), notes: Sequence[Block] = ()
) -> Section:
    banner = [Group([caveat, *why], "banner")] if caveat else []
    return Section("answer", "", [*banner, Group(answer, "answer"), *notes], "Findings")


def opening(found: Findings, *notes: Block) -> Section:
    explained: list[str | Span] = [
        part
        for term, meaning in terms(found.evidence).items()
        for part in (bold(term), f" is {meaning}. ")
    ]
    meanings = Group([Paragraph(explained, "note")], anchor="terms")
    return answer_section(found.caveat, found.answer, _failures(found), [*notes, meanings])


def _failures(found: Findings) -> list[Block]:
    items = [
        [f"{cell.experiment}, {cell.dataset}, {cell.learner}, repeat {cell.repeat}: {record.error}"]
        for cell in found.run.plan
        if (record := found.run.record(cell)) and record.error is not None
    ]
    rest = Paragraph([code("python -m study status"), " lists them all."])
    listed = Group([Bullets(items[:MOST_LISTED_FAILURES]), rest], title="Why trials failed")
    return [listed] if items else []

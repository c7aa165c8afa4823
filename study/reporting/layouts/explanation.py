"""The page of `explain`."""

from collections.abc import Sequence

from study.analysis.explanations import ExplainedRows, SingleRow
from study.core.checks import Check, cautions, messages, other_than_cautions
from study.core.version import __version__
from study.core.wording import counted
from study.reporting.figures import explanations as figures
from study.reporting.figures.style import in_parts
from study.reporting.report import Block, Bullets, Methods, Report, Section, folded
from study.reporting.sections.opening import answer_section
from study.reporting.tables.table import Entry, Table, number_headings, text_headings
from study.reporting.text import explanations as text

MOST_BEESWARM_CLASSES = 12
WATERFALLS = (
    "A waterfall starts from the base, which is the background's mean output. Each cell of the row "
    "then adds its Shapley value, and the sum is the model's output for that row."
)


def findings(rows: ExplainedRows, background: str) -> list[str]:
    """What was explained and what was found. `background` says which rows that is."""
    return [
        text.largest_columns(rows),
        f"{text.meaning(rows)} The background is {background}. {text.precision(rows)}",
        text.NOT_CAUSES,
    ]


def explanation_report(
    rows: ExplainedRows,
    single_rows: Sequence[SingleRow],
    checks: Sequence[Check],
    *,
    model: str,
    table: str,
    background: str,
) -> Report:
    """Build the page. `model`, `table` and `background` name those three for the reader."""
    outputs = figures.largest_outputs(rows, MOST_BEESWARM_CLASSES)
    swarms: list[Block] = [
        *filter(None, [figures.which_classes(rows, outputs).strip()]),
        *in_parts(outputs, figures.CLASSES_A_BEESWARM, lambda own: figures.beeswarm(rows, own)),
    ]
    waterfalls = [figures.waterfall(rows, row) for row in single_rows]
    methods = (
        f"We explained {counted(len(rows.X), 'row')} by interventional Shapley values, with study "
        f"{__version__}. A categorical column counted as one. The output was {rows.scale}, and the "
        f"background was {background}. The values were "
        f"{'computed exactly' if rows.errors is None else 'estimated by sampling'}."
    )
    notes = [[line] for line in messages(other_than_cautions(checks))]
    sizes: list[Block] = [figures.mean_size(rows), *folded(_sizes_table(rows))]
    return Report(
        title=f"Explanation of {table}",
        facts=[model, f"{len(rows.X):,} rows", counted(len(rows.columns), "column")],
        sections=[
            answer_section(" ".join(messages(cautions(checks))), findings(rows, background)),
            Section("sizes", "Which columns move the output most", sizes, "Mean size"),
            Section("beeswarm", "In which direction they move it", swarms, "Beeswarm"),
            Section("dependence", "Dependence on each column", [figures.dependence(rows)]),
            Section("rows", "Single rows", [WATERFALLS, *waterfalls]),
            Section("methods", "Methods", [Methods(methods), *[Bullets(notes)] * bool(notes)]),
        ],
        generator="study explain",
    )


def _sizes_table(rows: ExplainedRows) -> Table:
    classes = rows.classes if len(rows.classes) > 1 else []
    headings = [*text_headings("Column"), *number_headings("Mean size")]
    body = []
    for column in rows.order:
        sizes = [rows.sizes[column].mean(), *rows.sizes[column, : len(classes)]]
        body.append([Entry(rows.columns[column].name), *(Entry(f"{s:.3g}", s) for s in sizes)])
    return Table(
        "shapley-mean-size",
        "The mean absolute Shapley value of every column",
        [*headings, *number_headings(*classes, group="By class")],
        body,
        [f"The scale is {rows.scale}."],
    )

"""A report as one HTML file that works offline."""

from base64 import b64encode
from itertools import groupby

from study.core.files import file_stem
from study.reporting.render.latex import paragraphs_as_latex, table_as_latex
from study.reporting.render.table_text import table_as_csv
from study.reporting.report import Report


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def page_of(report: Report, drawings: dict[str, bytes], stamp: str) -> str:
    """`drawings` gives each figure's SVG."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("study.reporting.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "stem": file_stem,
        "latex": table_as_latex,
        "paragraphs_as_latex": paragraphs_as_latex,
        "csv_uri": lambda table: _data_uri("text/csv", table_as_csv(table).encode()),
        "svg_uri": lambda figure: _data_uri("image/svg+xml", drawings[figure.name]),
        "spans": lambda t: [(g, len(list(m))) for g, m in groupby(h.group for h in t.headings)],
    }
    return environment.get_template("report.html").render(report=report, stamp=stamp)

"""Tables as CSV and Markdown, in which users' names stay text."""

import re
from typing import Any

import pandas as pd

from study.core.csv_text import frame_as_csv
from study.reporting.tables.table import Entry, Table


def table_as_frame(table: Table) -> pd.DataFrame:
    """The table as a DataFrame. Numbers are in the headings' units, with more digits."""

    def value(cell: Entry) -> Any:
        if isinstance(cell.number, float):
            return float(f"{cell.number:.8g}") + 0.0
        return cell.text.replace(" − ", " - ") if cell.number is None else cell.number

    rows = [[value(cell) for cell in row] for row in table.rows[: len(table.rows) - table.summary]]
    return pd.DataFrame(rows, columns=[heading.flat for heading in table.headings], dtype=object)


def table_as_csv(table: Table) -> str:
    """The table as CSV. Any caveat is repeated in a last column."""
    frame = table_as_frame(table)
    return frame_as_csv(frame.assign(Caveat=table.caveat) if table.caveat else frame)


def markdown_text(text: str) -> str:
    """The text on one line, escaped so that Markdown shows it literally."""
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"([\\`*_\[\]|~$#])", r"\\\1", text)


def _markdown_entry(cell: Entry) -> str:
    text = markdown_text(cell.text)
    return (f"**{text}**" if cell.bold else text) + "†" * cell.marked


def table_as_markdown(table: Table) -> str:
    """The table as Markdown, with its title and its footnotes."""
    lines = [
        [markdown_text(heading.flat) for heading in table.headings],
        ["--:" if heading.numeric else ":--" for heading in table.headings],
        *([_markdown_entry(cell) for cell in row] for row in table.rows),
    ]
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    notes = [markdown_text(note) for note in table.footnotes]
    return "\n\n".join([f"**{markdown_text(table.title)}**", grid, *notes]) + "\n"

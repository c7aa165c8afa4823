"""A result as a notebook shows it: plain HTML that takes the notebook's own style."""

from collections.abc import Sequence
from html import escape

from study.reporting.tables.table import Entry, Table

HINT = "More is in <code>.tables</code>, <code>.figures</code> and <code>.report()</code>."


def summary_html(sentences: Sequence[str], table: Table) -> str:
    """The findings and the main table as HTML, for a notebook to display."""
    paragraphs = "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
    head = "".join(f"<th>{escape(heading.flat)}</th>" for heading in table.headings)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    notes = " ".join([*map(escape, table.notes), HINT])
    # These classes keep MathJax from reading dollar signs in users' names as formulas.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{paragraphs}'
        f"<table><caption>{escape(table.title)}</caption>"
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        f"<p><small>{notes}</small></p></div>"
    )


def _cell(entry: Entry) -> str:
    return (
        f"<td><b>{escape(entry.text)}</b></td>" if entry.bold else f"<td>{escape(entry.text)}</td>"
    )

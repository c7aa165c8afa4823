"""Parses a score as a paper prints it: in bold, with a spread, a rank or significance marks."""

import re

from study.data.formats.numbers import looks_numeric

_MARKUP = re.compile(r"\\(?!pm)[A-Za-z]+|[\\${}_^]|</?[a-z]+>")
_MARKS = r"(?:[^\w()\[\]<>≤≥.,+\-−%]|[¹²³⁰-⁹ᵃ-ᶻ])*"
_NUMBER = r"[+\-−]?(?:\d(?:[\d.,'’]|\s(?=\d{3}\b))*|[.,]\d+)(?:[eE][+-]?\d+)?(?:\s?%)?"
_SPREAD = r"(?:±|\+\s*/?\s*[-−]|\\?pm)\s*[\d.,]+(?:[eE][+-]?\d+)?\s?%?"
# Letters of significance start from a, and Weka's is v. Others may be units, as in 12k or 5 ms.
_NOTE = rf"{_SPREAD}|\([^()]*\)|\[[^\[\]]*\]|[^\w()\[\]]|[¹²³⁰-⁹ᵃ-ᶻ]|(?:[a-e]{{1,3}}|v)\b"
_SCORE = re.compile(rf"{_MARKS}({_NUMBER})(?:{_NOTE})*+")
_SPREAD_ALONE = re.compile(rf"{_SPREAD}|[(\[].*[)\]]")


def bare_score(cell: str) -> str:
    """The number in "0.85 ± 0.02", "0.85 (2)" or "**0.85**†". Any other cell stays as it is."""
    if looks_numeric(cell):
        return cell
    plain = _MARKUP.sub("", cell.replace("\\pm", "±")).replace("\u2013", "-").strip()
    found = _SCORE.fullmatch(plain)
    return found[1] if found else cell


def has_no_number(cell: str) -> bool:
    """Whether a cell has no number, as a dash, OOM or "timed out" in place of a score."""
    return not any(map(str.isdigit, cell)) and not looks_numeric(cell)


def is_spread_alone(cell: str) -> bool:
    """Whether a cell is only a spread, such as "(0.02)" on a line below its mean."""
    return bool(_SPREAD_ALONE.fullmatch(cell))

"""A spreadsheet's error words, such as #DIV/0!, which stay in a table that is saved as text."""

import re

from study.core.checks import Check

Found = tuple[int, str]  # an error's line and text

# Each language has its own words, but they share a shape: #VALUE!, #¿NOMBRE?, #N/D.
_ERROR = re.compile(
    r"#[¡¿]?[^\W\d_][\w/. ]*[!?]|#[^\W\d_]/[^\W\d_]|#NV|#GETTING_DATA|Err:\d{3}", re.IGNORECASE
)


def errors_among(texts: list[str]) -> list[int]:
    """The positions of a spreadsheet's error words, such as #DIV/0!, which stay in a text file."""
    joined = "".join(texts)
    if "#" not in joined and "Err:" not in joined:
        return []
    return [place for place, text in enumerate(texts) if _ERROR.fullmatch(text)]


def error_checks(by_column: dict[str, list[Found]]) -> list[Check]:
    """One check for each column that holds errors."""
    return [
        Check("error-cells", column=name, count=len(found), line=found[0][0], example=found[0][1])
        for name, found in by_column.items()
    ]

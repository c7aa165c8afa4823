"""Text that can be printed anywhere. Redirected output on Windows has no minus sign, for one."""

import sys
from collections.abc import Callable

_ASCII = {"−": "-", "∞": "inf", "±": "+/-", "≤": "<=", "…": "...", "“": '"', "”": '"'}


def with_ascii_signs(text: str) -> str:
    """With ASCII for the typeset signs that reports use."""
    return text.translate(str.maketrans(_ASCII))


def printable(text: str) -> str:
    """Also with escapes for those letters of a user's names that the output cannot take."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return with_ascii_signs(text).encode(encoding, "backslashreplace").decode(encoding)


def printer(verbose: bool) -> Callable[[str], None]:
    def say(text: str) -> None:
        if verbose:
            print(printable(text))

    return say

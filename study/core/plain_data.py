"""Any parameter's value as plain data, which can be stored and shown."""

import re
from typing import Any

import numpy as np


def described(value: Any) -> str:
    """Return the value's repr without memory addresses, so it is the same in every process."""
    return re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))


def plain(value: Any) -> Any:
    """Convert a value to what JSON can hold. Any other object becomes its repr."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, dict):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else described(value)

"""Any parameter's value as plain data, which can be stored and shown."""

import re
from typing import Any

import numpy as np


def described(value: Any) -> str:
    """Its repr, the same from one process to the next."""
    return re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))


def plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, dict):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value if isinstance(value, str | int | float | None) else described(value)

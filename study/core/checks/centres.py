"""The wording of the checks on centres."""

from typing import Any

WORDING: dict[str, dict[str, Any]] = {}

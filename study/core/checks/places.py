"""The wording of the checks on places."""

from typing import Any

WORDING: dict[str, dict[str, Any]] = {}

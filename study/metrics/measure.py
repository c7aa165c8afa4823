"""Any number that learners can be compared by: a metric, or something else such as their time."""

from dataclasses import KW_ONLY, dataclass
from math import inf
from typing import Literal

# "percent" is a share that is shown in percent. "target" is the unit of a regression's target.
Unit = Literal["none", "percent", "target"]


@dataclass(frozen=True)
class Measure:
    """A quantity that learners are compared by: its name, direction, unit, range and format."""

    name: str
    label: str  # in words, as it stands within a sentence
    _: KW_ONLY
    lower_is_better: bool = True
    unit: Unit = "none"
    range: tuple[float, float] = (0, inf)
    decimals: int | None = None  # by default, four significant digits
    kind_of: str = ""  # the measure that it can be subtracted from, beside itself

    @property
    def quantity(self) -> str:
        """What it measures. Only measures of the same quantity can be subtracted."""
        return self.kind_of or self.name

    @property
    def has_common_unit(self) -> bool:
        """Whether a mean over datasets means anything. One of RMSEs does not."""
        return self.unit != "target"

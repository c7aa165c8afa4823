"""Among thousands of columns, some look like a leak by luck alone, above all on few rows."""

from math import lgamma, log

from study.core.dataset import Array

MANY_COLUMNS = 100  # in a narrower table a suspect is rare, and is taken at its word
FALSE_ALARMS = 0.001  # the most that one check may expect in a table of noise


def could_be_luck(log_chance: float, columns: int) -> bool:
    """Whether one of so many columns may well show what has this chance in each.

    Among thousands of columns, some look like a leak by luck alone, above all on few rows.
    """
    return columns > MANY_COLUMNS and not is_beyond_luck(log_chance, columns)


def is_beyond_luck(log_chance: float, columns: int) -> bool:
    """Whether a finding survives a Bonferroni correction, however narrow the table is."""
    return bool(log_chance + log(columns) <= log(FALSE_ALARMS))


def of_matching(counts: Array, parts: int, cuts: int = 0, wrong: int = 0) -> float:
    """The log of a bound on the chance that a column's parts settle all but `wrong` labels.

    `counts` are the classes' sizes, and `cuts` the thresholds that were chosen to make the parts.
    """
    rows, classes = int(counts.sum()), len(counts)
    orders = lgamma(rows + 1) - sum(lgamma(count + 1) for count in counts)
    # The last cut is forced, as the classes' sizes are fixed.
    fitting = parts * log(classes) + max(cuts - 1, 0) * log(rows)
    exceptions = lgamma(rows + 1) - lgamma(wrong + 1) - lgamma(rows - wrong + 1)
    return fitting + exceptions + wrong * log(max(classes - 1, 1)) - orders


def of_no_repeat(rows: int, values: int) -> float:
    """The log of the chance that so many draws from so many values all differ."""
    return lgamma(values + 1) - lgamma(values - rows + 1) - rows * log(values)

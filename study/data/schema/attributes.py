"""Gives each column its role, and reads the values of those that are attributes."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.dataset import Array, Role
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.numbers import MISSING_WORDS, missing_code_among
from study.data.limits import has_too_many_levels, require_within
from study.data.schema import column_rules as rules
from study.data.schema.column_profile import Profile, Target
from study.data.schema.column_rules import Rule
from study.data.schema.column_types import ColumnReader

LEFT_OUT, TEXT = "left out", "text"


@dataclass
class Attributes:
    """The attributes' values and checks, and the role of every column, all by column name."""

    values: dict[str, Array] = field(default_factory=dict)
    roles: dict[str, Role] = field(default_factory=dict)  # of every column, in the table's order
    ruled_out: dict[str, Rule] = field(default_factory=dict)
    checks: dict[str, list[Check]] = field(default_factory=dict)
    as_written: set[str] = field(default_factory=set)  # their levels are the cells' exact texts
    gathering: set[str] = field(default_factory=set)  # the columns that `give_role` has taken

    def leave_out(self, name: str, reason: str = "", role: str = LEFT_OUT, by: str = "") -> None:
        """Make this column no attribute. `by` is the option that asked for that, if one did."""
        self.values.pop(name, None)
        self.checks.pop(name, None)
        self.roles[name] = Role(name, role, reason, by)

    def give_role(self, name: str, role: str, reason: str = "", by: str = "") -> None:
        """Leave a column out for its role in how the rows were gathered, such as their weight."""
        self.leave_out(name, "" if by else reason, role, by)
        self.ruled_out.pop(name, None)
        self.gathering.add(name)

    def require_some(self, origin: str) -> None:
        """Raise if no attribute is left."""
        if not self.values:
            roles = [role for role in self.roles.values() if role.role == LEFT_OUT]
            gone = [f"Left out {role.name!r} ({role.reason})." for role in roles]
            raise StudyError(
                f"{origin} has no column left to learn from. {' '.join(gone[:10])} "
                f"Pass {option('keep')} to keep a column."
            )


def find_attributes(reader: ColumnReader, target: pd.Series) -> Attributes:
    """Give every column a role, from the options or else from its values."""
    cells, options, found = reader.cells, reader.options, Attributes()
    against = Target(target, cells.stored.shape[1])
    for name in cells.names:
        if name == target.name:
            found.roles[name] = Role(name, "target")
        elif name == options.split_by:
            found.leave_out(name, role="folds", by="split_by")
        elif name == options.centre:
            found.give_role(name, "centre", by="centre")
        elif name == options.group:
            found.leave_out(name, role="group", by="group")
        elif name == options.time and name not in options.keep:
            found.leave_out(name, role="time", by="time")
        elif name in options.drop:
            found.leave_out(name, role="dropped")
        else:
            _assign_role(reader, name, against, found)
    found.require_some(cells.origin)
    # Whether a text is encoded depends on the learners, so `preflight` counts those.
    width = sum(
        len(_levels(values)) if found.roles[name].role == "category" else 1
        for name, values in found.values.items()
    )
    require_within("cells after one-hot encoding", width * len(target), cells.origin)
    return found


def _assign_role(reader: ColumnReader, name: str, target: Target, found: Attributes) -> None:
    """Read one column, and add it to `found` as an attribute or as left out."""
    cells, options = reader.cells, reader.options
    is_wanted, unnamed = name in options.keep or name in options.categorical, name in cells.unnamed
    rule, reason = None, ""
    if not is_wanted:
        rule = _rule_before_reading(reader, name, target)
    if rule is None:
        values, reason = _values(reader, name)
        column = Profile(name, values, target, unnamed)
        rule = None if is_wanted else rules.first_rule(column)
    if rule is not None:
        found.ruled_out[name] = rule
        found.leave_out(name, str(rule))
    elif not column.rows:
        found.leave_out(name, "empty: it has no values")
    else:
        named_by = "keep" if name in options.keep and not reason else ""
        named_by = "categorical" if name in options.categorical else named_by
        if values.dtype != object:
            role, checks = "number", _number_checks(name, values) + reader.limit_checks(name)
        elif has_too_many_levels(column.distinct):
            role, checks = TEXT, []
            if not (reader.is_numeric(name) or name in cells.categorical):
                values = reader.texts(name).to_numpy()
                found.as_written.add(name)
        else:
            may_be_text = named_by == "keep" and name not in cells.categorical
            role = TEXT if may_be_text and rules.holds_text(column) else "category"
            checks = _level_checks(reader, name, _levels(values))
        found.values[name], found.checks[name] = values, checks
        found.roles[name] = Role(name, role, reason, named_by)
        if rules.may_name_subjects(name, values):
            found.checks[name].append(Check("may-name-subjects", column=name))


def _rule_before_reading(reader: ColumnReader, name: str, target: Target) -> Rule | None:
    """The rule that leaves a column out before it is parsed, if any.

    A column that is left out need not be readable: an ID such as 17a is no reason to stop.
    """
    if name in reader.cells.index:
        return rules.INDEX
    if name in reader.cells.categorical:
        return None
    if not reader.is_numeric(name):
        return rules.DATE if reader.is_date(name) else None
    if reader.has_words(name) and reader.has_whole_numbers(name):
        texts = reader.categories(name)
        if rules.rule_against(texts, target, name in reader.cells.unnamed) is rules.ID:
            return rules.ID
        numbers = pd.to_numeric(texts, errors="coerce").astype(float)
        if rules.rule_against(numbers, target) is rules.SERIAL:
            return rules.SERIAL
    return None


def _values(reader: ColumnReader, name: str) -> tuple[Array, str]:
    """Read a column as numbers or categories, with a reason if it is not as its cells say."""
    if name in reader.options.categorical or name in reader.cells.categorical:
        return reader.categories(name).to_numpy(), ""
    if not reader.is_numeric(name):
        if reader.is_date(name):
            return reader.days(name).to_numpy(), "dates, as days since the first"
        return reader.categories(name).to_numpy(), ""
    if reader.has_codes(name):
        return reader.categories(
            name
        ).to_numpy(), f"numbers beside codes such as {reader.a_word(name)!r}"
    typed = reader.cells.types.get(name)
    is_span = typed is not None and typed.dtype.startswith(("timedelta", "duration"))
    values = reader.floats(name)
    if unit := reader.units.get(name):
        return values, f"in {unit}"
    return values, "time spans, in seconds" if is_span else ""


def _levels(values: Array) -> list[str]:
    return [level for level in dict.fromkeys(values.tolist()) if isinstance(level, str)]


def _level_checks(reader: ColumnReader, name: str, levels: list[str]) -> list[Check]:
    """The checks on a categorical column's spellings."""
    checks = []
    if len({level.casefold() for level in levels}) < len(levels):
        checks.append(Check("levels-differ-in-case", column=name))
    elif len({level.rstrip(".,;:") or level for level in levels}) < len(levels):
        checks.append(Check("levels-differ-in-punctuation", column=name))
    if reader.keeps_spellings(name):
        checks.append(Check("levels-of-one-number", column=name))
    words = [word for word in levels if word.lower() in MISSING_WORDS - {"none", "-"}]
    checks += [Check("word-as-level", column=name, word=word) for word in words]
    checks += [Check("word-as-missing", column=name, word=w) for w in reader.doubtful_words(name)]
    return checks


def _number_checks(name: str, cells: Array) -> list[Check]:
    if (code := missing_code_among(cells)) is None:
        return []
    return [Check("missing-code", column=name, value=code, count=np.sum(cells == code))]

"""Turns a class of options into a flat list of keywords, and given keywords back into that class.

The command line's flags and the Python functions' signatures are both made from these keywords.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from study.core.errors import StudyError, unknown
from study.core.option_names import COMMAND, flag
from study.core.settings import Accepts, Option, Settings, first_mistake

Options = TypeVar("Options", bound=Settings)


@dataclass(frozen=True)
class Keyword:
    """One option, as the user of one function or command sees it."""

    option: Option
    field: FieldInfo  # its type and default once it is validated
    accepts: Any  # the type of what a caller may pass
    default: Any  # passing this is the same as leaving the option out
    heading: str  # that it stands under in --help
    group: str = ""  # the field that holds it, if it belongs to settings within the options


def keywords_of(kind: type[Settings]) -> dict[str, Keyword]:
    """List a class's fields that are marked as options, and those of the settings within it."""
    found: dict[str, Keyword] = {}
    for name, field in kind.model_fields.items():
        inner = field.annotation
        if isinstance(inner, type) and issubclass(inner, Settings):
            found |= {k: replace(keyword, group=name) for k, keyword in keywords_of(inner).items()}
        default = field.default.as_posix() if isinstance(field.default, Path) else field.default
        for mark in field.metadata:
            if isinstance(mark, Option):
                found[name] = Keyword(mark, field, _accepted_type(field), default, kind.heading)
    for name, override in kind.overrides.items():
        keyword = found[name]
        found[name] = replace(
            keyword,
            option=replace(keyword.option, help=f"{keyword.option.help} {override.help}".strip()),
            accepts=override.accepts or keyword.accepts,
            default=override.default,
        )
    return {
        name: replace(keyword, accepts=keyword.accepts | None)
        if keyword.default is None
        else keyword
        for name, keyword in found.items()
    }


def _accepted_type(field: FieldInfo) -> Any:
    """The type in the field's last `Accepts`, or else its own. A path can always be text."""
    if marks := [mark for mark in field.metadata if isinstance(mark, Accepts)]:
        return marks[-1].type
    declared: Any = field.annotation
    return str | declared if Path in (declared, *get_args(declared)) else declared


def options_from(kind: type[Options], given: Mapping[str, Any]) -> Options:
    """Validate keywords, and give them as an object of their class. A mistake is a StudyError.

    None leaves an option at its default, unless it has a meaning of its own, as in `out=None`.
    """
    keywords, values = keywords_of(kind), dict[str, Any]()
    for name, value in given.items():
        if name not in keywords:
            raise unknown("option", name, keywords)
        field, group = keywords[name].field, keywords[name].group
        none_has_meaning = field.default is not None and type(None) in get_args(field.annotation)
        if value is not None or none_has_meaning:
            (values.setdefault(group, {}) if group else values)[name] = value
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        place, reason = first_mistake(error)
        named = [str(step) for step in place if step in keywords]
        if not named:  # the mistake lies between options, which the reason names
            raise StudyError(str(reason)) from None
        name = named[0]
        raise StudyError(f"{flag(name) if COMMAND.get() else name}: {reason}") from None

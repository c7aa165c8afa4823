"""From a class of options to flat keywords, and from given keywords back to that class."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar, get_args

from pydantic import ValidationError

from study.core.errors import StudyError, unknown
from study.core.option_names import COMMAND, flag
from study.core.settings import Option, Settings, first_mistake

Options = TypeVar("Options", bound=Settings)


@dataclass(frozen=True)
class Keyword:
    option: Option
    annotation: Any
    default: Any
    heading: str
    group: str = ""  # the field that holds it, if it belongs to settings within the options


def keywords_of(kind: type[Settings]) -> dict[str, Keyword]:
    """Its fields that are marked as options, and those of the settings within it."""
    found: dict[str, Keyword] = {}
    for name, field in kind.model_fields.items():
        inner = field.annotation
        if isinstance(inner, type) and issubclass(inner, Settings):
            found |= {k: replace(keyword, group=name) for k, keyword in keywords_of(inner).items()}
        for mark in field.metadata:
            if isinstance(mark, Option):
                default = None if kind.overrules_study else field.default
                found[name] = Keyword(mark, field.annotation, default, kind.heading)
    return found


def options_from(kind: type[Options], given: Mapping[str, Any]) -> Options:
    """The one place where options are validated. None leaves an option at its default."""
    keywords, values = keywords_of(kind), dict[str, Any]()
    for name, value in given.items():
        if name not in keywords:
            raise unknown("option", name, keywords)
        keyword = keywords[name]
        means_none = keyword.default is not None and type(None) in get_args(keyword.annotation)
        if value is not None or means_none:
            (values.setdefault(keyword.group, {}) if keyword.group else values)[name] = value
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        place, reason = first_mistake(error)
        name = next(str(step) for step in place if step in keywords)
        raise StudyError(f"{flag(name) if COMMAND.get() else name}: {reason}") from None

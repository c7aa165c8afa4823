"""A function of the API takes each of its options as a keyword, and documents it."""

import inspect
from collections.abc import Callable
from functools import wraps
from textwrap import fill
from typing import Any, TypeVar

from study.options.keywords import keywords_of, options_from

Returned = TypeVar("Returned")


def with_options(
    *positional: str,
) -> Callable[[Callable[..., Returned]], Callable[..., Returned]]:
    """For a function whose last parameter is `options`. Those named can be given by position."""

    def decorate(function: Callable[..., Returned]) -> Callable[..., Returned]:
        declared = inspect.signature(function)
        *own, last = declared.parameters.values()
        keywords = keywords_of(last.annotation)
        parameters = [
            inspect.Parameter(
                name,
                inspect.Parameter.POSITIONAL_OR_KEYWORD
                if name in positional
                else last.KEYWORD_ONLY,
                default=keywords[name].default,
                annotation=keywords[name].annotation,
            )
            for name in dict.fromkeys([*positional, *keywords])
        ]
        signature = declared.replace(parameters=[*own, *parameters])

        @wraps(function)
        def call(*arguments: Any, **named: Any) -> Returned:
            strays = {key: named.pop(key) for key in named.keys() - signature.parameters.keys()}
            given = signature.bind(*arguments, **named).arguments | strays
            values = [given.pop(parameter.name, parameter.default) for parameter in own]
            return function(*values, options=options_from(last.annotation, given))

        text, mark, examples = (inspect.getdoc(function) or "").partition("\n\nExamples\n")
        lines = [text if own else f"{text}\n\nParameters\n----------"]
        for parameter in parameters:
            about = keywords[parameter.name].option.help
            lines += [
                parameter.name,
                fill(about, 96, initial_indent="    ", subsequent_indent="    "),
            ]
        call.__doc__ = "\n".join(lines) + mark + examples
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate

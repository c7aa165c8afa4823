"""A command's flags, made from the class of its options."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from study.core.errors import StudyError
from study.core.option_names import flag
from study.core.settings import Settings
from study.options.keywords import Keyword, keywords_of

Command = Callable[..., int]


def with_flags(*kinds: type[Settings]) -> Callable[[Command], Command]:
    """The command gets those that were given as keywords, for the API to validate."""

    def decorate(command: Command) -> Command:
        own = dict(inspect.signature(command).parameters)
        del own["options"]
        keywords = {
            name: keyword
            for kind in kinds
            for name, keyword in keywords_of(kind).items()
            if name not in own and not keyword.option.python_only
        }

        @wraps(command)
        def call(**values: Any) -> int:
            for name, keyword in keywords.items():
                if values[name] is None:
                    del values[name]
                elif keyword.option.split_at_commas:
                    values[name] = _split(name, values[name])
            return command(**values)

        parameters = [*own.values(), *(_parameter(*item) for item in keywords.items())]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def _split(name: str, text: str) -> list[str]:
    names = [part.strip() for part in text.split(",") if part.strip()]
    if not names:
        raise StudyError(f"{flag(name)} needs at least one name.")
    return names


def _type_to_parse(keyword: Keyword) -> Any:
    kinds = keyword.annotation, *get_args(keyword.annotation)
    if get_origin(keyword.annotation) is tuple and not keyword.option.split_at_commas:
        return list[str]  # the flag can be repeated
    return next((k for k in kinds if k in (str, bool, int, float) or get_origin(k) is Literal), str)


def _parameter(name: str, keyword: Keyword) -> inspect.Parameter:
    kind, default = _type_to_parse(keyword), keyword.default
    flags = flag(name)
    if keyword.option.can_be_denied:
        flags += f"/{flag(f'no_{name}')}"
    declared = typer.Option(
        flags,
        help=keyword.option.help,
        metavar=keyword.option.metavar,
        rich_help_panel=keyword.heading,
        show_default=default if isinstance(default, str) else False,
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, declared],
    )

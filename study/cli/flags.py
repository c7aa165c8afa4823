"""Makes a command's flags from the class of its options."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from study.core.errors import StudyError
from study.core.option_names import flag
from study.core.settings import Settings
from study.options.keywords import Keyword, keywords_of, options_from

Command = Callable[..., int]


def with_flags(*kinds: type[Settings]) -> Callable[[Command], Command]:
    """Give a command one flag for each option of these classes, in place of its `**options`.

    The command gets the flags that the user gave as keywords. They are validated here first, since
    the Python API is slow to import.
    """

    def decorate(command: Command) -> Command:
        own = dict(inspect.signature(command).parameters)
        del own["options"]
        flags = {
            kind: {
                name: keyword
                for name, keyword in keywords_of(kind).items()
                if name not in own and not keyword.option.python_only
            }
            for kind in kinds
        }
        keywords = {name: keyword for kind in kinds for name, keyword in flags[kind].items()}

        @wraps(command)
        def call(**values: Any) -> int:
            for name, keyword in keywords.items():
                if values[name] is None:
                    del values[name]
                elif keyword.option.split_at_commas:
                    values[name] = _split_at_commas(name, values[name])
            for kind in kinds:
                options_from(kind, {name: values[name] for name in flags[kind] if name in values})
            return command(**values)

        parameters = [*own.values(), *(_parameter(*item) for item in keywords.items())]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def _split_at_commas(name: str, text: str) -> list[str]:
    names = [part.strip() for part in text.split(",") if part.strip()]
    if not names:
        raise StudyError(f"{flag(name)} needs at least one name.")
    return names


def _type_to_parse(keyword: Keyword) -> Any:
    """Choose the type that Typer turns the flag's text into."""
    declared = keyword.field.annotation
    kinds = declared, *get_args(declared)
    if get_origin(declared) is tuple and not keyword.option.split_at_commas:
        return list[str]  # the flag can be repeated
    if int in kinds and any(get_origin(kind) is Literal for kind in kinds):
        return str  # a number or a word
    return next((k for k in kinds if k in (str, bool, int, float) or get_origin(k) is Literal), str)


def _parameter(name: str, keyword: Keyword) -> inspect.Parameter:
    """Declare one flag to Typer. Its value is None unless the user gives it."""
    kind, default = _type_to_parse(keyword), keyword.default
    flags = flag(name)
    if keyword.option.can_be_denied:
        flags += f"/{flag(f'no_{name}')}"
    declared = typer.Option(
        flags,
        help=keyword.option.help,
        metavar=keyword.option.metavar,
        rich_help_panel=keyword.heading,
        show_default=str(default) if type(default) in (str, int) else False,
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, declared],
    )

"""Writes reference/python-api.md from the docstrings of the public names: `tox -e docs`."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import study
from study.models.trained_model import TrainedClassifier

PAGE = Path(__file__).parent / "reference/python-api.md"
OPENING = """\
# Python API

<!-- Made from the docstrings by `tox -e docs`. Edit those, and not this page. -->

These are the public names of `study`. [From Python](../guides/python.md) shows them at work."""


def parts_of(thing: object, name: str) -> tuple[str, dict[str, str], str]:
    """A docstring's text, its help for each parameter, and its examples."""
    if not thing.__doc__:
        raise ValueError(f"{name} is public, so it needs a docstring.")
    text, _, examples = inspect.cleandoc(thing.__doc__).partition("\n\nExamples\n--------\n")
    text, _, parameters = text.partition("\n\nParameters\n----------\n")
    entries = re.findall(r"^(\w+)\n((?: +.*\n?)+)", parameters, re.MULTILINE)
    return text, {key: one_line(about) for key, about in entries}, examples


def one_line(text: str) -> str:
    """For a cell of a table. A line may have been broken after a hyphen."""
    return " ".join(re.sub(r"(?<=\w)-\n +", "-", text).split()).replace("|", r"\|")


def default_of(parameter: inspect.Parameter) -> str:
    value = parameter.default
    if value is parameter.empty:
        return ""
    return repr(value.as_posix() if isinstance(value, Path) else value)


def call_of(name: str, function: object, *, in_full: bool) -> str:
    words = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
            if not in_full:
                words.append("...")
                break
        if parameter.name != "self":
            words.append("=".join(filter(None, [parameter.name, default_of(parameter)])))
    return f"{name}({', '.join(words)})"


def function_blocks(name: str, function: object) -> Iterator[str]:
    text, helps, examples = parts_of(function, name)
    yield f"## `{name}`"
    yield f"`{call_of(f'study.{name}', function, in_full=False)}`"
    yield text
    rows = []
    for key, parameter in inspect.signature(function).parameters.items():
        default = default_of(parameter)
        rows.append(f"| `{key}` | {f'`{default}`' if default else 'required'} | {helps[key]} |")
    if rows:
        yield "\n".join(["| Parameter | Default | Meaning |", "|---|---|---|", *rows])
    if examples:
        yield f"```pycon\n{examples}\n```"


def members_of(kind: type) -> dict[str, object]:
    """Those that study defines, without what scikit-learn adds to every estimator."""
    return {
        name: member
        for base in reversed(kind.__mro__)
        if base.__module__.startswith("study.")
        for name, member in vars(base).items()
        if not name.startswith("_") and not re.fullmatch(r"set_\w+_request", name)
        if member is not None  # the default of a field
    }


def class_blocks(title: str, kind: type) -> Iterator[str]:
    yield f"## {title}"
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("study."):
            yield parts_of(base, base.__name__)[0]
    rows = []
    for name, member in members_of(kind).items():
        text, helps, _ = parts_of(member, f"{kind.__name__}.{name}")
        about = " ".join([one_line(text), *(f"`{key}`: {said}" for key, said in helps.items())])
        shown = call_of(name, member, in_full=True) if inspect.isfunction(member) else name
        rows.append(f"| `{shown}` | {about} |")
    if rows:
        yield "\n".join(["| Member | Meaning |", "|---|---|", *rows])


def page() -> str:
    public = {name: getattr(study, name) for name in study.__all__}
    functions = {name: thing for name, thing in public.items() if not inspect.isclass(thing)}
    classes = {name: thing for name, thing in public.items() if inspect.isclass(thing)}
    links = [f"[`{name}`](#{name.lower()})" for name in functions | classes]
    blocks = [OPENING, ", ".join(links) + " and [the fitted model](#the-fitted-model)."]
    for name, function in functions.items():
        blocks += function_blocks(name, function)
    for name, kind in classes.items():
        blocks += class_blocks(f"`{name}`", kind)
    blocks += class_blocks("The fitted model", TrainedClassifier)
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")

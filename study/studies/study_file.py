"""Reading a study from TOML: a shipped one by name, or a user's file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from study.core.errors import StudyError, unknown
from study.core.protocol import COMPARE_DEFAULTS
from study.core.settings import first_mistake
from study.data.source import is_file
from study.learners.registry import default_learners
from study.studies.definition import Study
from study.studies.variants import check_variants

PRESETS = Path(__file__).parent / "presets"
StudyTable = dict[str, Any]


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("[!_]*.toml"))


def read_study(name: str) -> tuple[StudyTable, Path]:
    """Read a study as a dict, with all that it extends, and give its estimator files' folder."""
    if not name.lower().endswith(".toml"):
        return _shipped(name), Path()
    path = Path(name)
    table = {"name": path.stem, "title": ""} | _read(path)
    for key in ("datasets", "add_datasets"):
        if isinstance(table.get(key), str):
            table[key] = [table[key]]
        if isinstance(table.get(key), list):
            table[key] = [_beside(path.parent, entry) for entry in table[key]]
    _check_own_keys(table)
    return _extended(table), path.parent


def _check_own_keys(own: StudyTable) -> None:
    """Refuse mistakes that would otherwise be valid, and silently change or decide nothing."""
    study = validate(_extended(own))
    is_benchmark = any(study.protocol_of(v).benchmark for v in ("", *study.variant))
    if is_benchmark or own.keys() & {"ranked_by", "rivals"}:
        raise StudyError(
            "benchmark, ranked_by and rivals are set by the benchmark command, not by a file."
        )
    if strays := own.get("experiment", {}).keys() - set(study.experiments):
        name = min(strays)
        raise StudyError(f"experiment.{name}: {unknown('experiment', name, study.experiments)}")
    if "extends" in own and "claims" not in own:
        parent = validate(_shipped(own["extends"]))
        for name in parent.experiments:
            was, now = (s.experiment[name].metric or s.protocol.metric for s in (parent, study))
            if (was or "error") != (now or "error"):
                raise StudyError(
                    f"metric: the claims of {parent.name} are about {was or 'error'}, not {now}. "
                    "Give claims of your own, or none with claims = []."
                )


def default_study(**keys: Any) -> StudyTable:
    """Define a study from these keys, on top of the standard experiments."""
    return _extended(keys)


def comparison_study(
    name: str, learners: Sequence[str] | None, regression: bool, more: Sequence[str], **keys: Any
) -> StudyTable:
    """Define the study that `compare` runs: generalisation, and `more` experiments."""
    name = name.replace(":", "-")
    experiments = list(dict.fromkeys(["generalisation", *more]))
    table = default_study(
        name=f"{name}-data" if name in shipped_studies() else name,  # never mixed into that study
        learners=list(learners or default_learners(regression)),
        experiments=experiments,
        protocol={
            "resampling": "cv",
            **COMPARE_DEFAULTS,
            "explain": True,
            "calibration": "none" if regression else "out-of-fold",
        },
    )
    for experiment in table["experiment"].values():
        experiment["preprocessing"] = ["suitable"]
    return merged(table, keys)


def _shipped(name: str) -> StudyTable:
    if name not in shipped_studies():
        raise unknown("study", name, [*shipped_studies(), "FILE.toml"])
    return _extended({"name": name} | _read(PRESETS / f"{name}.toml"))


def _read(path: Path) -> StudyTable:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise StudyError(f"Cannot read the study file {path}: {error}") from error


def _extended(table: StudyTable) -> StudyTable:
    """Merge a study into the one that it extends, and apply its `add_` keys."""
    table = dict(table)
    parent = table.pop("extends", None)
    base = _read(PRESETS / "_experiments.toml") if parent is None else _shipped(str(parent))
    table = merged(base, table)
    for key in ("datasets", "learners", "experiments"):
        if (added := table.pop(f"add_{key}", None)) is not None:
            given = table.get(key, Study.model_fields[key].default)
            table[key] = [*_as_list(given), *_as_list(added)]
    return table


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def merged(base: StudyTable, changes: StudyTable) -> StudyTable:
    """Merge nested dicts key by key. Lists and other values are replaced."""
    return base | {
        key: merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def _beside(folder: Path, entry: Any) -> Any:
    """Make a dataset entry's paths start from the study file's own folder."""
    entry = {"data": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, dict):
        return entry
    return entry | {
        key: str(folder / Path(value).expanduser())
        for key, value in entry.items()
        if key in ("data", "test", "predict_at") and isinstance(value, str) and is_file(value)
    }


def validate(table: StudyTable) -> Study:
    """Turn a study's dict into a `Study`, or explain its first mistake."""
    try:
        study = Study.model_validate(table)
    except ValidationError as error:
        raise StudyError(_explained(error)) from error
    check_variants(study)
    return study


def _explained(error: ValidationError) -> str:
    """The first mistake, as its key and what is allowed there."""
    place, reason = first_mistake(error)
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
    if reason is None:
        return f"Unknown key {key}. Allowed there: {', '.join(_keys_at(Study, place[:-1]))}."
    return f"{key}: {reason}" if key else reason


def _keys_at(model: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    """List the keys that a study file allows at this place."""
    if not place:
        return [*model.model_fields, "extends", "add_datasets", "add_learners", "add_experiments"]
    steps = iter(place)
    for step in steps:
        if step in model.model_fields:
            annotation = model.model_fields[str(step)].annotation
            model = _model_within(annotation) or model
            if str(annotation).startswith("dict"):
                next(steps, None)  # a name of the user's choosing
    return list(model.model_fields)


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)

"""Users' own estimators, named as module:Class or handed over as objects."""

import hashlib
import importlib.util
import re
import sys
from dataclasses import replace
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import cloudpickle
from sklearn.base import clone

from study.errors import StudyError
from study.learners.learner import EVERY_TASK, Learner
from study.trial import digest
from study.tuning.metrics import CLASSIFICATION
from study.tuning.search import Params


def learner_from_path(name: str, path: str, params: Params, folder: Path) -> Learner:
    """A module in `folder` travels to the workers by value. An installed one must be there."""
    module_name, _, class_name = path.partition(":")
    module_name = module_name.removesuffix(".py")
    try:
        local = _local_modules(module_name, folder)
        kind = getattr(_import(module_name, local, folder), class_name)
        model = kind(**params)
    except Exception as error:  # importing runs the user's code
        raise StudyError(
            f"learner.{name}: cannot load {path!r} as module:Class "
            f"({type(error).__name__}: {error})."
        ) from error

    def build(regression: bool, **settings: Any) -> Any:
        own = {key: value for key, value in settings.items() if "__" not in key}
        nested = {key: value for key, value in settings.items() if "__" in key}
        return kind(**own).set_params(**nested)

    installed = {} if local else {kind.__module__: module_digest(kind.__module__)}
    code = digest(installed or {module: _file_digest(file) for module, file in local.items()})
    learner = _learner(name, model, build, path)
    label = class_name if name == path else name
    return replace(learner, label=label, code=code, installed=installed, folder=folder.resolve())


def learner_from_object(name: str, model: Any) -> Learner:
    def build(regression: bool, **settings: Any) -> Any:
        return clone(template).set_params(**settings)

    if isinstance(model, type):
        raise StudyError(f"The learner {name} is a class. Pass an object: {model.__name__}().")
    # Its parameters are then part of the protocol, which a stored run holds on to.
    described = re.sub(r" at 0x\w+", "", " ".join(repr(model).split()))
    learner = _learner(name, model, build, described)
    template = clone(model)
    modules = {type(part).__module__ for part in (model, *model.get_params().values())}
    installed = {
        module: module_digest(module)
        for module in sorted(modules - {"__main__"})
        if getattr(sys.modules.get(module), "__file__", None)
    }
    # A pickle covers the parameters, and the code of a class defined in a notebook.
    code = digest([hashlib.sha256(cloudpickle.dumps(template)).hexdigest(), installed])
    return replace(learner, code=code, installed=installed)


def _learner(name: str, model: Any, build: Any, estimator: str) -> Learner:
    lacking = [m for m in ("fit", "predict", "get_params", "set_params") if not hasattr(model, m)]
    if lacking:
        raise StudyError(
            f"The learner {name} is no scikit-learn estimator: it has no {' or '.join(lacking)}."
        )
    try:
        kind = model.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = None
    tasks: Any = {"classifier": CLASSIFICATION, "regressor": ("regression",)}.get(kind, EVERY_TASK)
    return Learner(
        name, name, f"The estimator {estimator}", build, tasks=tasks, estimator=estimator
    )


def _local_modules(module_name: str, folder: Path) -> dict[str, Path]:
    """The module and all that it imports from the folder. Empty if it is not there."""
    finder = ModuleFinder(path=[str(folder)])
    try:
        finder.import_hook(module_name)
    except ImportError:
        return {}
    files = {name: getattr(module, "__file__", None) for name, module in finder.modules.items()}
    return {name: Path(file) for name, file in files.items() if file and not _is_ours(name)}


def _is_ours(module_name: str) -> bool:
    return module_name.partition(".")[0] == "study"


def _import(module_name: str, local: dict[str, Path], folder: Path) -> Any:
    if not local:
        return importlib.import_module(module_name)
    for name, file in local.items():
        # Python would otherwise miss an edit, in memory or within the second of a cached file.
        sys.modules.pop(name, None)
        Path(importlib.util.cache_from_source(str(file))).unlink(missing_ok=True)
    importlib.invalidate_caches()
    sys.path.insert(0, str(folder.resolve()))
    try:
        module = importlib.import_module(module_name)
    finally:
        sys.path.pop(0)
    for name in local.keys() & sys.modules.keys():
        cloudpickle.register_pickle_by_value(sys.modules[name])
    return module


def _file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def module_digest(module_name: str) -> str:
    """Tells versions of an installed module apart, by its own file and its package's version."""
    file = getattr(importlib.import_module(module_name), "__file__", None)
    version = getattr(sys.modules[module_name.partition(".")[0]], "__version__", "")
    return digest([str(version), _file_digest(Path(file)) if file else ""])

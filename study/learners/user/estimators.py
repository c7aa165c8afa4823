"""Users' own estimators, named as module:Class or handed over as objects."""

import importlib.util
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
from sklearn.base import clone

from study.core.dataset import CLASSIFICATION, EVERY_TASK
from study.core.errors import StudyError
from study.core.plain_data import described
from study.core.trial import digest
from study.learners.learner import Learner, UserCode
from study.learners.search import Params
from study.learners.user.code_digest import (
    code_of,
    editable_files,
    file_digest,
    local_modules,
    module_digest,
)
from study.learners.user.input_form import is_bare


def learner_from_path(name: str, path: str, params: Params, folder: Path) -> Learner:
    """Make a learner of the estimator that `path` names as module:Class.

    A module in `folder` travels to the workers by value. An installed one must be there.
    """
    module_name, _, class_name = path.partition(":")
    module_name = module_name.removesuffix(".py")
    try:
        local = local_modules(module_name, folder)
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
    files = {module: file_digest(file) for module, file in local.items()}
    code = digest(files or installed | editable_files([module_name, kind.__module__]))
    learner = _learner(name, model, build, path)
    label = class_name if name == path else name
    return replace(learner, label=label, code=UserCode(code, installed, folder.resolve()))


def learner_from_object(name: str, model: Any) -> Learner:
    """Make a learner of a user's estimator object, which is cloned for every fit."""

    def build(regression: bool, **settings: Any) -> Any:
        copied = clone(template)
        copied.set_params(**clone(settings, safe=False))
        return copied

    if isinstance(model, type):
        raise StudyError(f"The learner {name} is a class. Pass an object: {model.__name__}().")
    _require_estimator(name, model)
    try:
        template = clone(model)
        code, installed = code_of(template)
    except Exception as error:  # cloning and pickling run the user's code
        raise StudyError(
            f"The learner {name} cannot be copied, which each fit needs. Its __init__ must store "
            f"every parameter unchanged, under its own name ({type(error).__name__}: {error})."
        ) from error
    # Its parameters are then part of the protocol, which a stored run holds on to.
    return replace(_learner(name, model, build, described(model)), code=UserCode(code, installed))


def _require_estimator(name: str, model: Any) -> None:
    # The class counts too, since a stack shows its predict only once it is fitted.
    methods = ("fit", "predict", "get_params", "set_params")
    lacking = [m for m in methods if not (hasattr(model, m) or hasattr(type(model), m))]
    if lacking:
        raise StudyError(
            f"The learner {name} is not a scikit-learn estimator: it has no {' or '.join(lacking)}."
        )


def _learner(name: str, model: Any, build: Any, estimator: str) -> Learner:
    _require_estimator(name, model)
    try:
        kind = model.__sklearn_tags__().estimator_type
    except AttributeError:
        kind = None
    tasks: Any = {"classifier": CLASSIFICATION, "regressor": ("regression",)}.get(kind, EVERY_TASK)
    return Learner(
        name,
        name,
        f"The estimator {estimator}",
        build,
        tasks=tasks,
        encoding="frame",
        estimator=estimator,
        is_users=True,
        is_bare=is_bare(model),
    )


def _import(module_name: str, local: dict[str, Path], folder: Path) -> Any:
    if not local:
        return importlib.import_module(module_name)
    for name, file in local.items():
        # Python would otherwise miss an edit, in memory or within the second of a cached file.
        sys.modules.pop(name, None)
        Path(importlib.util.cache_from_source(str(file))).unlink(missing_ok=True)
    top = module_name.partition(".")[0]
    if not getattr(sys.modules.get(top), "__file__", None):  # a folder without __init__.py
        sys.modules.pop(top, None)
    importlib.invalidate_caches()
    sys.path.insert(0, str(folder.resolve()))
    try:
        module = importlib.import_module(module_name)
    finally:
        sys.path.pop(0)
    for name in local.keys() & sys.modules.keys():
        cloudpickle.register_pickle_by_value(sys.modules[name])
    return module

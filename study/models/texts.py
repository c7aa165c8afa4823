"""A model keeps no training text. It is given the texts of new rows as it is asked about them."""

from copy import copy
from typing import Any

from study.core.dataset import Texts
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.users_frame import StepOnFrame, with_texts
from study.learners.user.wrapper import OwnEstimator


def _reads_frame(part: Any) -> bool:
    return isinstance(part, StepOnFrame | OwnEstimator) and part.layout is not None


def columns_read_as_text(preprocessor: Preprocessor, estimator: Any) -> list[str]:
    """The columns whose texts reach the user's steps or estimator as they are."""
    readers: list[Any] = list(filter(_reads_frame, [*preprocessor.steps_, estimator]))
    return [column["name"] for part in readers for column in part.layout if "if_missing" in column]


def for_texts(preprocessor: Preprocessor, estimator: Any, texts: Texts) -> tuple[Preprocessor, Any]:
    """Shallow copies of a fitted model's parts, which know these texts and no others."""

    def changed(part: Any) -> Any:
        if _reads_frame(part):
            part = copy(part)
            part.layout = with_texts(part.layout, texts)
        return part

    preprocessor = copy(preprocessor)
    preprocessor.steps_ = list(map(changed, preprocessor.steps_))
    preprocessor.transformers = ()  # the unfitted steps have the training texts too
    return preprocessor, changed(estimator)

"""The objects that the public functions take, as types for mypy and editors.

Each is known by its methods, so that any library's object fits, and no library is imported.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias


class DataFrame(Protocol):
    """A table of pandas, polars, PyArrow or another library that narwhals reads."""

    @property
    def columns(self) -> Any: ...


class NumPyArray(Protocol):
    """A NumPy array with rows and columns, or with named fields."""

    @property
    def strides(self) -> Any: ...


class NumPyScalar(Protocol):
    """One NumPy value, such as the `numpy.int64` that a column of labels holds."""

    @property
    def shape(self) -> tuple[()]: ...


class Estimator(Protocol):
    """A classifier or regressor with scikit-learn's interface, such as `SVC()` or a Pipeline."""

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...


class Transformer(Protocol):
    """A transformer with scikit-learn's interface, such as `PCA(5)`."""

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...

    @property  # since a Pipeline's is no plain method
    def transform(self) -> Any: ...


class Splitter(Protocol):
    """A cross-validation splitter with scikit-learn's interface, such as `GroupKFold(5)`."""

    def split(self, X: Any, y: Any, groups: Any, /) -> Any: ...


Table: TypeAlias = DataFrame | NumPyArray | str | Path
Learners: TypeAlias = (
    str | Estimator | Iterable[str | Estimator] | Mapping[str, str | Estimator] | None
)

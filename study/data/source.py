"""`DataSource`, which names a dataset and says how to read it."""

from pathlib import Path

from pydantic import ConfigDict

from study.data.packaged.catalog import catalog
from study.options.reading import TableOptions

OPENML_PREFIXES = ("openml:", "openml-suite:")


def is_file(data: str) -> bool:
    """Whether a dataset's name is a path, and not a packaged table or one on OpenML."""
    return data not in catalog() and not data.startswith(OPENML_PREFIXES)


def default_name(data: str) -> str:
    """What a dataset is called unless the user names it: a file's stem, or the name as given."""
    return Path(data).stem if is_file(data) else data


class DataSource(TableOptions):
    """One entry of a study's `datasets`: where the table is, and how to read it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    data: str  # a packaged name, a file's path, openml:ID or openml-suite:ID
    name: str | None = None
    test: str | None = None

    @property
    def key(self) -> str:
        """Its name among a study's entries."""
        return self.name or default_name(self.data)

"""Hashes the IDs of training subjects, so that they can be recognised in another table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b

import numpy as np
import pandas as pd

from study.core.dataset import Array, Dataset, Role
from study.data.formats.cells import Cells, as_level, as_text
from study.data.formats.numbers import MISSING_WORDS
from study.data.new_rows.coding import canonical_value
from study.data.schema import column_rules as rules

NO_ID = 0
MOST_COLUMNS, MOST_FIELDS = 4, 8
_FIELD = re.compile(r"\d+|[^\W\d_]+")
_NOT_OF_SUBJECTS = (rules.DATE, rules.TIMESTAMP, rules.ROW_NUMBER, rules.SORT_ORDER)
# Which runs of letters or digits name the subject, as a slice: S01 in rec_S01_2 is [0, 3].
# It is empty where the whole cell does.
Part = list[int]


def with_subject_ids(dataset: Dataset, cells: Cells) -> Dataset:
    """Add the hash of each training row's ID to `dataset.reading`.

    `cells` are the training table's. A column with one row for each ID counts too, since a later
    table may hold further visits.
    """
    rows = dataset.outside_test_file
    roles = [role for role in dataset.roles if _may_name_subjects(role, dataset)]
    found = {}
    for role in sorted(roles, key=lambda role: role.role != "group")[:MOST_COLUMNS]:
        ids, part = cells.column(role.name).iloc[dataset.source_rows[rows] - 1], []
        if role.role == "group" and dataset.groups is not None:
            part = _part_behind(dataset.groups[rows], ids)
        found[role.name] = {"part": part, "digests": id_digests(ids, part).tolist()}
    return replace(dataset, reading=dataset.reading | {"subjects": found})


def _may_name_subjects(role: Role, dataset: Dataset) -> bool:
    is_id = role.name in dataset.reading["ids"] and role.role != "time"
    return is_id and role.reason not in map(str, _NOT_OF_SUBJECTS)


def _part_behind(groups: Array, ids: pd.Series) -> Part:
    """The part of the IDs that agrees best with the groups."""
    from sklearn.metrics import adjusted_rand_score

    return max(_parts(ids), key=lambda part: adjusted_rand_score(groups, id_digests(ids, part)))


def _parts(ids: pd.Series) -> Iterator[Part]:
    yield []
    fields = max(len(_FIELD.findall(as_text(cell))) for cell in ids.unique())
    for last in range(1, min(fields, MOST_FIELDS) + 1) if fields > 1 else ():
        yield [0, last]
        yield [last - 1, last]


def id_digests(ids: pd.Series, part: Part) -> Array:
    """Hash each ID. 007 and 7 hash alike, as do p7 and P7, since saving again may change them."""

    def digest(cell: object) -> int:
        text = as_level(as_text(cell))
        if part:
            text = " ".join(_FIELD.findall(text)[slice(*part)])
        if text.lower() in MISSING_WORDS:
            return NO_ID
        hashed = blake2b(str(canonical_value(text)).encode(), digest_size=8).digest()
        return int.from_bytes(hashed, "little", signed=True)

    codes, cells = pd.factorize(ids, use_na_sentinel=False)
    return np.array([digest(cell) for cell in cells], np.int64)[codes]

"""Finds the column that names a table's centres: sites, hospitals, scanners or batches."""

import re
from dataclasses import replace

import pandas as pd

from study.core.checks.grouping import ORDER_CODES
from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.roles.centres import FEWEST_ROWS, Centres
from study.data.roles.found_role import Align, FoundRole, words_of
from study.data.schema.attributes import Attributes
from study.data.schema.column_types import ColumnReader

CENTRE_NAME = re.compile(
    r"((study|trial|clinical|medical|research|recruit\w*|enrol\w*|collection|acquisition|imaging|"
    r"mri?|ct|scan|scanning|sequencing|source) ?)?"
    r"(site|centre|center|hospital|hosp|clinic|institution|inst|laboratory|lab|scanner|batch)"
    r"( ?(id|no|nr|num|number|code|name))?"
)
# A column with one of these values says where in the body, or what kind of centre, and not which.
_BODY_SITES = """abdomen ankle arm axilla bladder bone bowel brain breast cervix chest colon
colorectal elbow esophagus extremities extremity face femur foot forearm hand head hip kidney knee
larynx leg limb liver lumbar lung lymph mouth nasal neck oesophagus oral ovary pancreas pelvis
pharynx prostate rectum scalp shoulder skin spine stomach thigh thorax throat thyroid tongue tonsil
torso trunk uterus wrist anterior posterior distal proximal medial lateral frontal parietal temporal
occipital"""
_KINDS = """yes no true false left right upper lower inside outside indoor outdoor urban rural
public private small medium large low high normal abnormal positive negative inpatient outpatient"""
OTHER_MEANINGS = frozenset(f"{_BODY_SITES} {_KINDS}".split())
ICD_SITE = re.compile(r"C\d\d\.\d")  # a tumour's site, as cancer registries code it


def find_centres(reader: ColumnReader, target: pd.Series, attributes: Attributes) -> FoundRole:
    """Take the column that the user named, or else the first whose name and values both fit.

    A column that is only found stays a predictor of the main comparison.
    """
    options = reader.options
    if options.centre is not None:
        return _role(_named_centres(reader, options.centre), is_named=True)
    spoken_for = options.named_columns - {options.group, *options.drop, *options.categorical}
    for name in reader.cells.names:
        is_free = name not in spoken_for and name not in attributes.gathering
        if is_free and CENTRE_NAME.fullmatch(words_of(name)):
            values = reader.categories(name)
            if _could_be_centres(values):
                return _role(values, is_named=False)
    return FoundRole()


def _named_centres(reader: ColumnReader, name: str) -> pd.Series:
    values = reader.categories(name)
    if values.isna().any():
        raise StudyError(
            f"{reader.place(name, values.isna())}: this row has no centre. Fill it in, or remove "
            "the row."
        )
    if (values.value_counts() >= FEWEST_ROWS).sum() < 2:
        raise StudyError(
            f"{reader.cells.origin}: {option('centre')} needs two centres with at least "
            f"{FEWEST_ROWS} rows each, and {name!r} does not have them. For many small groups of "
            f"rows, pass {option('group', name)}."
        )
    return values


def _could_be_centres(values: pd.Series) -> bool:
    """Whether most rows lie in two or more sizeable centres, whose values mean nothing else."""
    sizes = values.value_counts()
    large = sizes[sizes >= FEWEST_ROWS]
    if len(large) < 2 or large.sum() < len(values) / 2:
        return False
    numbers = pd.to_numeric(sizes.index.to_series(), errors="coerce")
    if numbers.notna().all():
        is_flag = set(numbers) == {0, 1}
        is_count = numbers.iloc[0] == 0 and sizes.iloc[0] > sizes.sum() / 2  # as of hospital stays
        return bool(((numbers % 1 == 0) & (numbers >= 0)).all()) and not (is_flag or is_count)
    # One such word proves nothing, since a hospital can be called Royal Chest.
    other = [
        bool(ICD_SITE.fullmatch(value) or OTHER_MEANINGS.intersection(words_of(value).split()))
        for value in sizes.index
    ]
    return sum(other) < len(other) / 2 and set(sizes.index.str.lower()) != {"y", "n"}


def _role(values: pd.Series, is_named: bool) -> FoundRole:
    def attach(dataset: Dataset, align: Align) -> Dataset:
        own = align(values)
        names = sorted(own.dropna().unique(), key=_natural_order)
        codes = pd.Index(names).get_indexer(own)
        centres = Centres(str(values.name), names, codes, decide_splits=is_named)
        # Named centres decide the splits, so no check may promise splits in time.
        checks = tuple(c for c in dataset.checks if not (is_named and c.code in ORDER_CODES))
        return replace(dataset, centres=centres, checks=checks)

    return FoundRole(attach=attach)


def _natural_order(name: str) -> tuple[str, str]:
    """A sort key under which site 9 comes before site 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name

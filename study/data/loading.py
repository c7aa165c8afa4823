from pathlib import Path
from typing import Literal
import numpy as np
from study.data.packaged import *

Origin = Literal["packaged", "openml"]


def default_name(d):
    return d


def load(source, origin, cache):
    if source.complete_rows:
        t = read_table(source.data)
        e = catalog()[source.data]
        k = t.notna().all(axis=1)
        t = t[k]
        return [make_dataset(e.name, t.drop(columns=e.target), t[e.target], regression=True)]
    return [load_packaged(source.data)]

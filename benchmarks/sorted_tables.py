"""How often sorting a real table by its own columns changes the kind of its splits.

Each packaged table is shuffled, cut to 600 rows and 40 attributes, and then sorted in eight ways:
twice by the class and a measurement, and otherwise by one to three columns. Arguments are seeds.
"""

import sys
import zlib
from collections import Counter

import numpy as np
from calibration_dependence import read

from study.core.errors import StudyError
from study.data.packaged.catalog import catalog, read_table


def kind_of_splits(frame, entry):
    task = {"task": "regression"} if entry.task == "regression" else {}
    dataset = read(frame, target=entry.target, **task)
    return [part is None for part in (dataset.groups, dataset.time, dataset.stretches)]


def sortings(table, target, rng):
    numbers = [name for name in table.select_dtypes("number") if name != target]
    for turn in range(8):
        count = min(table.shape[1], rng.integers(1, 4))
        keys = list(map(str, rng.choice(table.columns, count, replace=False)))
        if turn < 2 and numbers:
            keys = [target, str(rng.choice(numbers))]
        elif turn == 2 and target not in keys:
            keys[rng.integers(len(keys))] = target
        rising = [bool(way) for way in rng.integers(2, size=len(keys))]
        blanks = ["first", "last"][rng.integers(2)]
        in_order = table.sort_values(keys, ascending=rising, na_position=blanks, kind="stable")
        yield keys, in_order.reset_index(drop=True)


def main(seeds):
    changed = Counter()
    for seed in seeds:
        for name, entry in catalog().items():
            table, rng = read_table(name), np.random.default_rng([seed, zlib.crc32(name.encode())])
            attributes = [column for column in table if column != entry.target][:40]
            table = table.iloc[rng.permutation(len(table))[:600]].reset_index(drop=True)
            table = table[[*attributes, entry.target]] if table.shape[1] > 41 else table
            try:
                expected = kind_of_splits(table, entry)
            except StudyError:  # the cut left a class with one row
                continue
            for keys, in_order in sortings(table, entry.target, rng):
                is_changed = kind_of_splits(in_order, entry) != expected
                changed[is_changed] += 1
                if is_changed:
                    print(f"{name}, sorted by {keys}")
    print(f"{changed[True]} of {changed.total()} sortings changed the kind of splits.")


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or [1, 2])

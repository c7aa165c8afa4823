"""Made-up tables for the search for dependent rows. Each function takes a random generator.

In the dependent ones the attributes say nothing of a new row's label, so any winner is false.
"""

import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE
from scipy.signal import lfilter


def table(X, y, decimals=3):
    frame = pd.DataFrame(np.round(X, decimals)).add_prefix("x")
    return frame.assign(y=np.array(["no", "yes", "other"])[np.asarray(y, int)])


def shuffled(frame, rng):
    return frame.iloc[rng.permutation(len(frame))].reset_index(drop=True)


def size(rng):
    return int(rng.integers(200, 600)), int(rng.integers(4, 13))


def spells(rng, rows, mean_length):
    """Labels that switch at random."""
    return np.cumsum(rng.random(rows) < 1 / mean_length) % 2


def memory(rng, shape, kept):
    return lfilter([1], [1, -kept], rng.normal(size=shape), axis=0)


def skewed(rng, rows, columns):
    """Correlated columns of unlike shapes and units."""
    normal = rng.normal(size=(rows, columns)) + 0.7 * rng.normal(size=(rows, 1))
    normal[:, ::2] = np.exp(normal[:, ::2] / 2)
    return normal * 10 ** rng.uniform(0, 2, columns)


def rare(rng, rows, low=0.1, high=0.3):
    return rng.permutation(rows) < rows * rng.uniform(low, high)


def walks(rng):
    rows, columns = size(rng)
    length = rng.integers(15, 40)
    return table(rng.normal(size=(rows, columns)).cumsum(axis=0), np.arange(rows) // length % 2)


def subjects_in_blocks(rng):
    rows, columns = size(rng)
    who = np.arange(rows) // rng.integers(5, 15)
    X = rng.normal(size=(rows, columns))[who] + rng.normal(size=(rows, columns))
    return table(X, rng.integers(2, size=rows)[who])


def smote(rng):
    rows, columns = size(rng)
    oversampler = SMOTE(random_state=int(rng.integers(1e6)))
    return table(*oversampler.fit_resample(rng.normal(size=(rows, columns)), rare(rng, rows)))


def noisy_copies(rng):
    rows, columns = size(rng)
    X, y = rng.normal(size=(rows // 3, columns)), rng.integers(2, size=rows // 3)
    X = np.tile(X, (3, 1)) + rng.normal(0, 0.03, (3 * len(y), columns))
    return shuffled(table(X, np.tile(y, 3)), rng)


def windows_of_a_signal(rng):
    rows, width, step = size(rng)[0], 32, int(rng.choice([4, 8, 16]))
    signal = memory(rng, (rows * step + width, 3), 0.8)
    cut = np.lib.stride_tricks.sliding_window_view(signal, width, axis=0)[::step][:rows]
    X = np.hstack([cut.mean(axis=2), cut.std(axis=2), cut.max(axis=2)])
    return table(X, spells(rng, rows, 15))


def slow_sensors(rng):
    rows, columns = size(rng)
    return table(memory(rng, (rows, columns), 0.95), memory(rng, rows, 0.9) > 0)


def one_drifting_column(rng):
    rows, columns = size(rng)
    X = rng.normal(size=(rows, columns))
    X[:, 0] = X[:, 0].cumsum()
    return table(X, spells(rng, rows, 25))


def faint_subjects_sorted_by_class(rng):
    rows, columns = size(rng)
    who = np.sort(rng.integers(rows // 10, size=rows))
    X = rng.normal(0, 0.6, (rows, columns))[who] + rng.normal(size=(rows, columns))
    return table(X, who >= rows // 20)


def one_recording_a_class(rng):
    rows, columns = size(rng)
    return table(rng.normal(size=(rows, columns)).cumsum(axis=0), np.arange(rows) * 3 // rows)


def adasyn_shuffled(rng):
    rows, columns = size(rng)
    oversampler = ADASYN(random_state=int(rng.integers(1e6)))
    X, y = oversampler.fit_resample(skewed(rng, rows, columns), rare(rng, rows))
    return shuffled(table(X, y, decimals=2), rng)


def borderline_smote_tenfold(rng):
    rows, columns = size(rng)
    oversampler = BorderlineSMOTE(random_state=int(rng.integers(1e6)))
    X, y = oversampler.fit_resample(skewed(rng, rows, columns), rare(rng, rows, 0.08, 0.12))
    return shuffled(table(X, y, decimals=6), rng)


def smote_with_categories(rng):
    rows, columns = size(rng)
    X = np.column_stack([rng.integers(3, size=(rows, 2)), skewed(rng, rows, columns).round(1)])
    oversampler = SMOTENC([0, 1], sampling_strategy=0.7, random_state=int(rng.integers(1e6)))
    frame = table(*oversampler.fit_resample(X, rare(rng, rows)), decimals=4)
    return shuffled(frame.assign(x0="a" + frame["x0"].astype(str)), rng)


def uneven_copies(rng):
    rows, columns = size(rng)
    which = rng.integers(rows // 3, size=rows)
    X = skewed(rng, rows, columns)[which] * rng.normal(1, 0.03, (rows, columns))
    return table(X, rng.integers(2, size=rows)[which], decimals=2)


def rare_class_augmented(rng):
    rows, columns = size(rng)
    X, y = rng.uniform(size=(rows, columns)), rare(rng, rows)
    again = np.tile(np.flatnonzero(y), rng.integers(2, 6))
    more = X[again] + rng.uniform(-0.03, 0.03, (len(again), columns))
    return shuffled(table(np.vstack([X, more]), np.append(y, y[again])), rng)


def loose_pairs_in_many_columns(rng):
    rows = size(rng)[0] // 2
    X, y = rng.normal(size=(rows, 30)), rng.integers(2, size=rows)
    return shuffled(table(np.vstack([X, X + rng.normal(0, 0.3, X.shape)]), np.tile(y, 2)), rng)


def sessions_of_two_classes(rng):
    rows, columns = size(rng)
    session = np.sort(rng.integers(4, size=rows))
    return table(np.exp(memory(rng, (rows, columns), 0.99) / 7), session % 2)


def interleaved_machines(rng):
    (rows, columns), machines = size(rng), 3
    X = memory(rng, (rows // machines, machines, columns), 0.97).reshape(-1, columns)
    y = np.column_stack([spells(rng, rows // machines, 12) for _ in range(machines)]).ravel()
    return table(X, y)


def panel_without_ids(rng):
    """The same subjects in the same order, wave after wave."""
    subjects, waves, columns = rng.integers(20, 60), rng.integers(6, 12), size(rng)[1]
    X = rng.normal(size=(subjects, columns)) + rng.normal(0, 0.5, (waves, subjects, columns))
    return table(X.reshape(-1, columns), np.tile(rng.integers(2, size=subjects), waves))


def smote_of_two_rare_classes(rng):
    rows, columns = size(rng)
    X = np.column_stack([skewed(rng, rows, columns).round(2), rng.integers(2, size=(rows, 3))])
    y = rng.choice(3, rows, p=[0.65, 0.2, 0.15])
    X, y = SMOTE(k_neighbors=3, random_state=int(rng.integers(1e6))).fit_resample(X, y)
    X[:, -3:] = X[:, -3:].round()
    return shuffled(table((X - X.mean(axis=0)) / X.std(axis=0), y, decimals=4), rng)


def ordinary(rng):
    rows, columns = size(rng)
    X = skewed(rng, rows, columns)
    return table(X, X[:, 1] / X[:, 1].std() + rng.normal(size=rows) > 0, decimals=1)


def coarse(rng):
    rows, columns = size(rng)[0], rng.integers(2, 6)
    X = rng.poisson(rng.uniform(1, 30, columns), (rows, columns))
    return table(X, X[:, 0] + rng.normal(0, 3, rows) > X[:, 0].mean())


def clustered(rng):
    rows, columns = size(rng)
    cluster = rng.integers(6, size=rows)
    return table(
        rng.normal(0, 5, (6, columns))[cluster] + rng.normal(size=(rows, columns)), cluster % 2
    )


def sorted_by_an_attribute(rng):
    return ordinary(rng).sort_values(rng.choice(["x1", "x2"]), ascending=bool(rng.integers(2)))


def sorted_by_class_and_attribute(rng):
    return ordinary(rng).sort_values(["y", "x1"])


def sorted_by_a_duration(rng):
    frame = ordinary(rng)
    months = (frame.pop("x1").rank(pct=True) * rng.integers(25, 70)).round()
    frame.insert(0, "tenure_months", months)
    return frame.sort_values("tenure_months", kind="stable")


def named(*generators):
    return {generator.__name__.replace("_", " "): generator for generator in generators}


# The rules were written with these in view.
DESIGN = named(
    walks,
    subjects_in_blocks,
    one_recording_a_class,
    interleaved_machines,
    panel_without_ids,
    smote,
    smote_with_categories,
    noisy_copies,
)
# These were first run when the rules were settled.
FRESH = named(
    windows_of_a_signal,
    slow_sensors,
    one_drifting_column,
    faint_subjects_sorted_by_class,
    sessions_of_two_classes,
    adasyn_shuffled,
    borderline_smote_tenfold,
    smote_of_two_rare_classes,
    uneven_copies,
    rare_class_augmented,
    loose_pairs_in_many_columns,
)
INDEPENDENT = named(
    ordinary,
    coarse,
    clustered,
    sorted_by_an_attribute,
    sorted_by_class_and_attribute,
    sorted_by_a_duration,
)

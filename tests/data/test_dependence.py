"""Copies, subjects and time. Each table is simulated, so its true units are known."""

import numpy as np
import pandas as pd
import pytest
from support import has_check

from study.core.errors import StudyError
from study.data.description import summary_lines
from study.data.formats.frame_cells import cells_from_frame
from study.data.loading import load_all
from study.data.packaged.catalog import load_packaged, read_table
from study.data.source import DataSource
from study.data.user_table import dataset_from_cells


def read(frame, test=None, **options):
    task = "regression" if frame["y"].dtype == float else "classification"
    source = DataSource(data="t.csv", target="y", task=task, **options)
    held_out = None if test is None else cells_from_frame("test.csv", test)
    return dataset_from_cells("t", cells_from_frame("t.csv", frame), source, held_out)


def in_file_order(dataset, values):
    return values[np.argsort(dataset.source_rows)]


def has_groups(dataset, truth):
    found = in_file_order(dataset, dataset.groups)
    return pd.factorize(found)[0].tolist() == pd.factorize(np.asarray(truth))[0].tolist()


def is_left_alone(frame, **options):
    dataset = read(frame, **options)
    plain = read(frame, independent_rows=True, **options)
    return dataset.fingerprint == plain.fingerprint and not dataset.grouping_checks


def table(X, y):
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def independent(rows=200, columns=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).round(2)
    return table(X, np.where(X[:, 0] + rng.normal(size=rows) > 0, "yes", "no"))


def subjects(count=32, each=6, seed=0):
    """With coin-flip labels by subject."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(count), each)
    X = rng.normal(size=(count, 5))[who] + 0.5 * rng.normal(size=(len(who), 5))
    return table(X.round(2), rng.permutation(np.resize(["ill", "well"], count))[who]), who


def walks(rows=400, horizon=20, seed=0):
    """Random walks, and whether another will have risen `horizon` steps later."""
    paths = np.random.default_rng(seed).normal(size=(rows + horizon, 5)).cumsum(axis=0)
    rises = paths[horizon:, 4] > paths[:rows, 4]
    return table(paths[:rows, :4].round(2), np.where(rises, "up", "down"))


def days(steps):
    return pd.Timestamp("2021-12-20") + pd.to_timedelta(np.asarray(steps), "D")


def natural(rows=500, seed=0):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.choice(list(levels), rows) for levels in ("ABCD", "mf", "ac")])
    return table(X, np.where((X[:, 1] == "f") ^ (rng.random(rows) < 0.2), "yes", "no"))


# Copies


@pytest.mark.parametrize(
    ("kind", "columns"),
    [
        ("plain", 2),
        ("plain", 50),
        ("other labels", 6),
        ("own IDs", 3),
        ("quantity", 6),
        ("categories", 8),
    ],
)
def test_copies_are_one_unit(kind, columns):
    rng = np.random.default_rng(1)
    original = rng.integers(100, size=250)
    frame = independent(100, columns)
    if kind == "quantity":
        frame["y"] = rng.normal(size=100)
    if kind == "categories":
        frame = table(rng.choice(list("abcde"), (100, columns)), frame.y)
    frame = frame.iloc[original]
    if kind == "other labels":
        frame = frame.assign(y=rng.choice(["yes", "no"], 250))
    if kind == "own IDs":
        frame = frame.assign(id=range(250), ticket=rng.choice(10**6, 250, replace=False))
    dataset = read(frame)
    assert has_groups(dataset, original)
    assert has_check(dataset, "copies", count=250 - len(set(original)), rows=250)
    assert dataset.grouping_checks[0].message in summary_lines(dataset)[-1]


def test_a_crowded_table_that_was_pasted_in_twice():
    board = read_table("tic-tac-toe").rename(columns={"class": "y"})
    assert has_groups(read(pd.concat([board] * 2)), np.tile(np.arange(len(board)), 2))


def test_a_rare_class_that_was_oversampled():
    frame = independent(1000).assign(y=["rare"] * 5 + ["common"] * 995)
    original = [*range(1000), *range(5), *range(5)]
    assert has_groups(read(frame.iloc[original]), original)


def test_rows_that_are_alike_by_nature_stay_free():
    frame = natural()
    assert is_left_alone(frame)
    assert is_left_alone(pd.get_dummies(frame, columns=["x0", "x1", "x2"], dtype=float))
    counts = table(np.random.default_rng(0).poisson(6, (500, 3)) + 1, frame.y)
    assert is_left_alone(counts.assign(volume=250 * counts.x0, total=counts.x1 + counts.x2))
    assert is_left_alone(counts.assign(ratio=counts.x1 / counts.x2))
    assert is_left_alone(counts[["x0", "y"]])


def test_independent_rows_overrules_the_copies_and_says_what_that_risks():
    dataset = read(pd.concat([independent(60)] * 3), independent_rows=True)
    assert dataset.groups is None
    assert has_check(dataset, "copies-ignored", count=120)


def test_copies_across_given_groups_join_them_or_are_left_out():
    frame = independent().iloc[[*range(200), 0, 10]]
    many = frame.assign(g=[*np.arange(200) // 10, 18, 19])
    assert has_groups(read(many, group="g"), many.g.replace({18: 0, 19: 1}))
    assert has_groups(read(many, group="g", independent_rows=True), many.g)
    dataset = read(frame.assign(g=[*np.arange(200) // 50, 2, 3]), group="g")
    assert (len(np.unique(dataset.X, axis=0)), len(dataset.y)) == (200, 200)
    assert has_check(dataset, "copies-across-groups", count=2)


# Subjects


@pytest.mark.parametrize(
    ("name", "style", "target"),
    [
        ("name", "rec_S{who:02}_{visit}", "by subject"),
        ("file", "data/p{who}-take{visit}.wav", "by row"),
        ("sample", "P{who}V{visit}", "quantity"),
        ("scan", "visit{visit}_S{who}", "by subject"),
        ("image", "{row:05}_subj{who}.png", "by row"),
        ("record_id", "{who}", "by subject"),
        ("patient", "{who}", "by row"),
        ("animal", "{who}", "by subject"),
        ("mouse", "M{who}", "quantity"),
    ],
)
def test_subjects_are_found_however_they_are_named(name, style, target):
    (frame, who), rng = subjects(), np.random.default_rng(2)
    frame[name] = [style.format(who=w + 1, visit=i % 6, row=i) for i, w in enumerate(who)]
    if target != "by subject":
        level = rng.normal(size=32)[who] + rng.normal(size=len(who))
        frame["y"] = level if target == "quantity" else np.where(level > 0, "a", "b")
    order = rng.permutation(len(who))
    dataset = read(frame.iloc[order])
    assert has_groups(dataset, who[order])
    assert name not in [column.name for column in dataset.columns]
    assert has_check(dataset, "subjects", columns=[name], count=32, kind="subjects")
    assert not has_check(dataset, "may-name-subjects")


def test_what_is_found_does_not_depend_on_the_order_of_the_file():
    frame, who = subjects()
    for whole in (
        frame.assign(patient_id=who),
        pd.concat([independent(60)] * 3),
        walks().assign(date=days(np.arange(400) // 2)),
    ):
        assert read(whole).fingerprint == read(whole.sample(frac=1, random_state=0)).fingerprint


def test_few_subjects_categories_and_an_id_that_was_dropped():
    frame, who = subjects(8, 5)
    assert has_groups(read(frame.assign(subject=who)), who)
    frame, who = subjects()
    levels = table(np.where(frame.iloc[:, :5] > 0, "high", "low"), frame.y)
    assert has_groups(read(levels.assign(patient_id=who), drop=["patient_id"]), who)
    frame, who = subjects(5, 30)
    assert read(frame.assign(patient_id=who)).groups is None


def test_the_widest_id_whose_rows_are_alike_is_the_subject():
    frame, who = subjects(20, 12)
    rows = np.arange(240)
    frame.iloc[:, :5] += 0.5 * np.random.default_rng(1).normal(size=(60, 5))[rows // 4]
    names = [f"site{i // 24}_S{i // 12}_day{i // 4 % 3}_{i % 4}" for i in rows]
    assert has_groups(read(frame.assign(name=names)), who)


@pytest.mark.slow
def test_ids_that_only_follow_the_class_are_no_subjects():
    rng, y = np.random.default_rng(0), np.repeat(list("abcdefgh"), 30)
    frame = table(rng.normal(size=(240, 4)) + 2 * rng.normal(size=(8, 4)).repeat(30, axis=0), y)
    for names in (
        [f"{label}_{i % 30}" for i, label in enumerate(y)],
        [f"P{i:03}" for i in range(240)],
        [f"batch{i // 10}_{i % 10}" for i in range(240)],
    ):
        assert is_left_alone(frame.assign(name=names))
        assert is_left_alone(frame.assign(name=names).sample(frac=1, random_state=0))


@pytest.mark.slow
def test_ordinary_attributes_are_no_subjects():
    rng, hour = np.random.default_rng(0), np.arange(600) % 24
    daily = np.sin(hour / 24 * 2 * np.pi)
    frame = table(daily[:, None] + 0.3 * rng.normal(size=(600, 3)), np.where(daily > 0, "a", "b"))
    assert is_left_alone(frame.assign(hour=hour))
    assert is_left_alone(frame.assign(hour=hour).sample(frac=1, random_state=0))
    kind = rng.integers(12, size=200)
    frame = independent().assign(
        category_id=kind, y=np.where(kind % 3 + rng.random(200) > 1.5, 1, 0)
    )
    assert is_left_alone(frame.assign(y=np.where(rng.random(200) < 0.1, 0, frame.y)))


def test_keep_and_group_overrule_the_search():
    frame, who = subjects()
    assert read(frame.assign(patient=who), keep=["patient"]).groups is None
    dataset = read(frame.assign(patient_id=who, ward=who // 4), group="ward")
    assert has_groups(dataset, who // 4)
    assert has_check(dataset, "groups-named", column="ward", count=8)


def test_a_test_file_keeps_its_rows_and_may_not_share_subjects():
    frame, who = subjects()
    frame["patient_id"] = who
    dataset = read(frame[:150], frame[150:])
    assert (dataset.is_test.sum(), dataset.groups.max() + 1) == (42, 32)
    with pytest.raises(StudyError, match="32 of these subjects are in the test file too"):
        read(frame[::2], frame[1::2])
    assert read(frame[::2], frame[1::2], independent_rows=True).groups is None
    dated = walks().assign(date=days(range(400)))
    assert read(dated[:300], dated[300:]).time is None
    assert has_check(read(dated[::2], dated[1::2]), "test-file-not-later")


# Time


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y %H:%M",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%m/%d/%Y %I:%M %p",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y年%m月%d日",
        "%Y%m%d",
    ],
)
def test_time_is_found_in_a_shuffled_file_however_dates_are_written(form):
    order = np.random.default_rng(0).permutation(400)
    dataset = read(walks().assign(date=days(np.arange(400) // 2).strftime(form)).iloc[order])
    assert in_file_order(dataset, dataset.time).tolist() == (order // 2).tolist()
    assert dataset.groups is None and has_check(dataset, "time-found", column="date")


def test_timestamps_counters_and_clocks_tell_the_time_too():
    steps = np.arange(400)
    clock = [f"{i % 100 // 10 + 5}:{i % 10:02}" for i in steps]
    for columns in (
        {"timestamp": 1.7e9 + 60 * steps},
        {"day": steps},
        {"t": steps / 2},
        {"date": days(steps // 100), "at": clock},
    ):
        dataset = read(walks().assign(**columns))
        assert in_file_order(dataset, dataset.time).tolist() == steps.tolist()
        assert len(dataset.columns) == 4


def test_the_gap_follows_the_targets_memory_up_to_a_tenth_of_the_time():
    def gap(rows, window):
        # A moving sum of noise is correlated over exactly its window.
        noise = np.random.default_rng(0).normal(size=rows + window - 1)
        y = np.convolve(noise, np.ones(window), "valid")
        return read(walks(rows).assign(y=y, date=days(range(rows)))).time_gap

    assert gap(3000, 1) == 0
    assert 7 <= gap(3000, 10) <= 12
    assert gap(200, 150) == 20


def test_a_date_without_likeness_changes_nothing():
    frame = independent(240).assign(date=days(np.arange(240) // 2))
    assert is_left_alone(frame)
    assert is_left_alone(frame.assign(month=frame.date.dt.month))
    assert is_left_alone(frame.assign(date=frame.date.to_numpy()[frame.y.argsort().argsort()]))
    by_quantity = frame.assign(y=frame.x0 + frame.x1).sort_values("y")
    assert is_left_alone(by_quantity.assign(date=days(range(240))))
    assert is_left_alone(
        walks().assign(date_of_birth=days(range(400))).sample(frac=1, random_state=0)
    )


def test_classes_that_follow_each_other_in_time_stay_testable():
    frame = walks().assign(y=["a"] * 200 + ["b"] * 200, date=days(range(400)))
    dataset = read(frame.sample(frac=1, random_state=0))
    assert not dataset.has_clock and has_check(dataset, "classes-in-time", is_by_class=True)
    assert dataset.stretches.tolist() == dataset.y.tolist()  # two walks are two observations


def test_visits_are_not_time_but_a_common_course_is():
    frame, who = subjects()
    visit = np.arange(len(who)) % 6
    for step in (6 * who + visit, who + 30 * visit):
        dataset = read(frame.assign(patient_id=who, date=days(step)))
        assert has_groups(dataset, who) and dataset.time is None
    frame, who = subjects(10, 60)
    step = np.arange(600) % 60
    market = walks(60).x0.to_numpy()[step] + np.random.default_rng(1).normal(size=600)
    dataset = read(frame.assign(y=market, subject=who, date=days(step)))
    assert has_groups(dataset, who) and dataset.time is not None


def test_a_few_dates_whose_rows_are_alike_are_batches():
    frame, who = subjects(8, 20)
    dataset = read(frame.assign(date=days(who)))
    assert has_groups(dataset, who) and dataset.time is None


def test_a_given_time_is_used_whatever_the_likeness():
    steps = np.arange(200) // 4
    frame = independent().assign(wave=steps)
    dataset = read(frame, time="wave")
    assert in_file_order(dataset, dataset.time).tolist() == steps.tolist()
    assert (len(dataset.columns), len(read(frame, time="wave", keep=["wave"]).columns)) == (4, 5)
    assert read(frame.assign(date=days(steps)), time="").time.max() == 49
    gaps = read(frame.assign(wave=frame.wave.mask(frame.index == 5)), time="wave")
    assert in_file_order(gaps, gaps.time).tolist() == steps.tolist()


TWO_WAYS = [f"{i % 10 + 1:02}/{i // 20 + 1:02}/2024" for i in range(200)]


def test_the_files_order_settles_day_and_month():
    dates = sorted(TWO_WAYS, key=lambda date: date[3:5] + date[:2])
    dataset = read(independent().assign(date=dates), time="date")
    assert in_file_order(dataset, dataset.time).tolist() == (np.arange(200) // 2).tolist()


@pytest.mark.parametrize(
    ("columns", "time", "message"),
    [
        ({"d": TWO_WAYS}, "d", "day first or with the month first"),
        ({"d": [3, 1, None, 2] * 50}, "d", "line 3, column 'd': this row has no time"),
        ({"d": ["2024-01-05", "soon"] * 100}, "d", "line 2, column 'd': 'soon' is not a date"),
        ({"d": ["1", "2", "3", "soon"] * 50}, "d", "line 4, column 'd': 'soon'"),
        ({"d": 1}, "d", "too few different times"),
        ({}, "d", "Unknown column"),
        ({}, "y", "cannot be dropped, a group or the time"),
        ({}, "", "no column of dates. Pass time="),
        ({"a": days(range(200)), "b": days(range(200))}, "", r"\('a', 'b'\). Pass time="),
    ],
)
def test_a_time_that_cannot_be_used_is_refused_with_the_cause(columns, time, message):
    with pytest.raises(StudyError, match=message):
        read(independent().assign(**columns), time=time)


# All together


@pytest.mark.parametrize("seed", range(12))
def test_independent_tables_are_left_alone(seed):
    rows = [30, 100, 300][seed % 3]
    frame = natural(rows, seed) if seed % 2 else independent(rows, seed=seed)
    names = [f"S{i // 3}_{i % 3}" for i in range(rows)]
    assert is_left_alone(frame.assign(name=names, date=days(range(rows))))


def test_a_packaged_table_is_searched_only_on_request(tmp_path):
    def load(name, **options):
        source = DataSource(data=name, **options)
        return load_all([source], "packaged", tmp_path)[source][0]

    plain = load_packaged("segment")
    for asked in (None, True):
        assert load("segment", independent_rows=asked).fingerprint == plain.fingerprint
    with_option = load("segment", drop=["1"])
    assert with_option.groups is None and not with_option.grouping_checks
    searched = load("segment", independent_rows=False)
    assert searched.groups.max() + 1 == len(read_table("segment").drop_duplicates())
    assert (searched.number, searched.credit, searched.doi) == (
        plain.number,
        plain.credit,
        plain.doi,
    )
    assert load("vote", independent_rows=False).fingerprint == load_packaged("vote").fingerprint

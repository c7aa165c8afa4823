import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from openml_server import Server, as_arff, as_on_openml, as_parquet, tags
from support import ROOT, has_check, scores_of

from study.core.errors import StudyError
from study.data.loading import load_all
from study.data.openml import connection as openml_connection
from study.data.packaged.catalog import catalog, load_packaged, read_table
from study.data.source import DataSource

PAPERS = [entry for entry in catalog().values() if entry.number]
REAL_FILES = ROOT.parent / "shared" / "openml"


@pytest.fixture
def server(monkeypatch, here):
    running = Server()
    running.offer(61, as_on_openml("iris"))
    monkeypatch.setenv("STUDY_OPENML_SERVER", running.address)
    monkeypatch.setattr(openml_connection, "WAITS", (0, 0))
    (here / "home").mkdir()
    monkeypatch.setenv("HOME", str(here / "home"))
    yield running
    running.stop()


@pytest.mark.slow
def test_all_twenty_have_the_packaged_fingerprints_and_then_work_offline(server, cli, here):
    for entry in PAPERS:
        server.offer(entry.openml_id, as_on_openml(entry.name), entry.openml_target)
    fetched = cli("fetch")
    assert fetched.code == 0, fetched.err
    for entry in PAPERS:
        assert load_packaged(entry.name).fingerprint in fetched.out
    assert not any("parquet" in path for path in server.requests)
    assert not list((here / "home").iterdir())
    server.stop()
    for source in ("openml", "packaged"):
        line = "run generalisation --datasets vote,wine --learners tree --repeats 2 --jobs 1"
        assert cli(f"{line} --source {source} --name {source}").code == 0
    assert scores_of("results/openml").equals(scores_of("results/packaged"))


@pytest.mark.skipif(not REAL_FILES.is_dir(), reason="no copy of OpenML's own files is at hand")
@pytest.mark.parametrize("arff", ["served", "gone"])
def test_openmls_own_files_have_the_packaged_fingerprints(server, cli, arff):
    server.arff = arff
    entries = [e for e in PAPERS if (REAL_FILES / f"{e.openml_id}/dataset.arff").exists()]
    for entry in entries:
        content = (REAL_FILES / f"{entry.openml_id}/dataset.arff").read_bytes()
        server.offer(entry.openml_id, content, entry.openml_target)
        server.parquet[entry.openml_id] = as_parquet(content)
    fetched = cli("fetch --datasets", ",".join(entry.name for entry in entries))
    assert (fetched.code, fetched.out.count("fingerprint")) == (0, len(entries)), fetched.err


@pytest.mark.slow
def test_the_users_own_settings_and_key_are_left_alone_on_macos(server, cli, here, monkeypatch):
    (here / "home/.openml").mkdir()
    (here / "home/.openml/config").write_text("apikey = 0123456789abcdef0123456789abcdef")
    (here / "staged").mkdir()
    (here / "staged/sitecustomize.py").write_text(
        "import platform\nplatform.system = lambda: 'Darwin'"
    )
    monkeypatch.setenv("PYTHONPATH", str(here / "staged"))
    assert cli("fetch --datasets openml:61").code == 0
    assert server.requests and not any("api_key" in path for path in server.requests)


@pytest.mark.slow
def test_ids_and_suites_honour_the_target_and_the_ignored_columns(server, cli, here):
    table = (
        read_table("haberman").rename(columns={"class": "fate"}).assign(serial=1.5, hint="a", x=2.5)
    )
    ignored = tags({"row_id_attribute": "serial", "ignore_attribute": '"hint","x"'})
    server.offer(900, as_arff(table), "fate", ignored)
    server.suites[7] = [900, 61]
    suite = DataSource(data="openml-suite:7")
    datasets = load_all([suite], "packaged", here / "data_cache")[suite]
    assert [d.fingerprint for d in datasets] == [
        load_packaged(n).fingerprint for n in ("haberman", "iris")
    ]
    server.stop()
    assert "set900-900: 306 rows, target 'fate'" in cli("compare openml:900 --dry-run").out
    assert (
        "80 to compute"
        in cli("run generalisation --datasets openml-suite:7 --learners rf,tree --dry-run").out
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("down", "cannot be reached"),
        ("hang", "did not answer in time"),
        ("503", "error page"),
        ("107", "code 107"),
        ("cut off", "cut short"),
        ("short", "cut short"),
    ],
)
def test_a_failing_server_gets_a_message_with_the_way_out(
    server, cli, here, monkeypatch, fault, cause
):
    monkeypatch.setattr(openml_connection, "SILENCE_SECONDS", 0.2 if fault == "hang" else 12)
    server.fault = fault
    if fault == "down":
        server.stop()
    outcome = cli("all --datasets iris,wine --source openml")
    assert outcome.code == 2
    assert cause in outcome.err and "--source packaged" in outcome.err
    assert outcome.out.count("Trying again") == 2
    assert all("/61" in path for path in server.requests)  # it does not go on to the next dataset
    assert not list(here.glob("data_cache/*"))


@pytest.mark.slow
def test_an_unknown_id(server, cli):
    assert "Unknown dataset" in cli("compare openml:5").err
    assert "needs a number" in cli("compare openml:iris").err


@pytest.mark.slow
def test_a_damaged_cache_entry_is_fetched_again(server, cli, here):
    first = cli("fetch --datasets iris").out
    entry = here / "data_cache" / "openml-dataset-61.zip"
    whole = entry.read_bytes()
    middle = len(whole) // 2
    entry.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
    assert (cli("fetch --datasets iris").out, len(server.requests)) == (first, 4)
    assert first.endswith(cli("fetch --datasets iris").out) and len(server.requests) == 4


@pytest.mark.slow
def test_other_data_under_a_pinned_id_is_refused_and_not_kept(server, cli, here):
    table = read_table("iris")
    table.iloc[34, 3] = 0.2
    server.offer(61, as_arff(table))
    outcome = cli("fetch --datasets iris")
    assert outcome.code == 2 and "not the pinned iris" in outcome.err
    assert not list(here.glob("data_cache/*"))


def load(name, cache="data_cache"):
    """The datasets, and what was said meanwhile."""
    source, said = DataSource(data=name), []
    return load_all([source], "openml", Path(cache), said.append)[source], "\n".join(said)


@pytest.mark.slow
def test_a_suite_skips_what_cannot_be_used_and_then_works_offline(server):
    iris = as_on_openml("iris")
    for number, size in {1: (10**6, 5, 3), 2: (70_000, 785, 10), 3: (5000, 5, 200)}.items():
        server.offer(number, iris)
        server.sizes[number] = size
    server.offer(4, iris, target="")
    server.offer(5, b"@relation r\n@attribute a numeric\n@data\n1,2,3\n")
    numbers = read_table("wine").drop(columns=catalog()["wine"].target)
    server.offer(7, as_arff(numbers), numbers.columns[0])
    server.sizes[61] = 150, 5, 3
    server.suites[99] = [1, 2, 3, 4, 5, 6, 61, 7]
    datasets, said = load("openml-suite:99")
    assert [dataset.name for dataset in datasets] == ["set61-61"]
    assert has_check(datasets[0], "openml-skipped", members=[1, 2, 3, 4, 5, 6, 7])
    reasons = ["rows", "cells", "classes", "default target", "Cannot read", "Unknown", "regression"]
    skips = [line for line in said.splitlines() if line.startswith("Skipped")]
    assert all(reason in line for reason, line in zip(reasons, skips, strict=True))
    assert "dataset 61 (7 of 8)" in said
    assert [p for p in server.requests if "download" in p] == [f"/download/{n}" for n in (5, 61, 7)]
    server.stop()
    again, said = load("openml-suite:99")
    assert again[0].fingerprint == datasets[0].fingerprint and said.count("Skipped") == 7


@pytest.mark.slow
def test_an_outage_skips_no_member_and_keeps_what_has_arrived(server):
    server.offer(62, as_on_openml("wine"))
    server.suites[1] = [61, 62]
    server.faults["download/62"] = ["503"] * 3
    with pytest.raises(StudyError, match="Try again later"):
        load("openml-suite:1")
    server.requests.clear()
    assert len(load("openml-suite:1")[0]) == 2
    assert all(path.endswith("/62") for path in server.requests)


@pytest.mark.slow
def test_what_passes_is_tried_again(server, monkeypatch):
    monkeypatch.setattr(openml_connection, "SILENCE_SECONDS", 1)
    server.suites[1] = [61]
    server.faults = {
        "study/1": ["107", "503"],
        "data/61": ["hang", "107"],
        "download/61": ["107", "cut off"],
    }
    datasets, said = load("openml-suite:1")
    assert datasets[0].fingerprint == load_packaged("iris").fingerprint
    assert said.count("Trying again") == 6


@pytest.mark.slow
def test_parquet_alone_gives_the_pinned_fingerprints(server, cli):
    server.arff = "unlisted"
    for entry in PAPERS:
        server.offer(entry.openml_id, b"", entry.openml_target)
        server.parquet[entry.openml_id] = as_parquet(as_on_openml(entry.name))
    server.faults["parquet/61"] = ["short"]
    fetched = cli("fetch")
    assert all(load_packaged(e.name).fingerprint in fetched.out for e in PAPERS), fetched.err
    server.stop()
    assert cli("fetch").code == 0


@pytest.mark.slow
def test_parquet_and_arff_give_the_same_dataset(server):
    table = read_table("haberman").assign(flag=["true", "false", "false"] * 102)
    server.offer(1, as_arff(table))
    server.offer(2, as_arff(table))
    server.parquet[2] = as_parquet(as_arff(table))
    server.faults["download/2"] = ["503"]
    server.suites[1] = [1, 2]
    (from_arff, from_parquet), _ = load("openml-suite:1")
    assert from_arff.fingerprint == from_parquet.fingerprint and "/parquet/2.pq" in server.requests


@pytest.mark.slow
def test_an_arff_file_that_is_not_utf8(server):
    server.offer(1, as_on_openml("iris").replace(b"setosa", "sétosa".encode("latin-1")))
    assert any("sétosa" in name for name in load("openml:1")[0][0].classes)


@pytest.mark.slow
def test_a_deactivated_dataset_is_said_to_be(server, cli):
    server.offer(61, as_on_openml("iris"), more=tags({"status": "deactivated"}))
    assert "dataset 61 is deactivated" in cli("fetch --datasets iris").out
    assert "dataset 61 is deactivated" in cli("compare openml:61 --dry-run").out  # from the cache


@pytest.mark.slow
def test_a_cache_entry_of_the_first_release_is_read(server, here):
    about = {"name": "iris", "target": "class", "ignored": [], "creator": None}
    (here / "data_cache").mkdir()
    with ZipFile(here / "data_cache/openml-dataset-61.zip", "w") as entry:
        entry.writestr("about.json", json.dumps(about | {"id": 61, "host": "127.0.0.1"}))
        entry.writestr("data.arff", as_on_openml("iris"))
    assert load("iris")[0][0].fingerprint == load("openml:61")[0][0].fingerprint
    assert not server.requests


@pytest.mark.slow
@pytest.mark.parametrize("cache", ["file/data_cache", "long" * 100], ids=["unwritable", "too long"])
def test_a_cache_that_cannot_be_written_stops_no_run(server, here, cache):
    (here / "file").touch()
    datasets, said = load("iris", cache)
    assert len(datasets[0].y) == 150 and "This run goes on" in said

import pytest
from openml_server import Server, as_arff, as_on_openml, tags
from support import ROOT, scores_of

from study.data.loading import load_all
from study.data.packaged import catalog, load_packaged, read_table
from study.data.source import DataSource

PAPERS = [entry for entry in catalog().values() if entry.number]
REAL_FILES = ROOT.parent / "shared" / "openml"


@pytest.fixture
def server(monkeypatch, here):
    running = Server()
    running.offer(61, as_on_openml("iris"))
    monkeypatch.setenv("STUDY_OPENML_SERVER", running.address)
    (here / "home").mkdir()
    monkeypatch.setenv("HOME", str(here / "home"))
    yield running
    running.stop()


def test_all_twenty_have_the_packaged_fingerprints_and_then_work_offline(server, cli, here):
    for entry in PAPERS:
        server.offer(entry.openml_id, as_on_openml(entry.name), entry.openml_target)
    fetched = cli("fetch")
    assert fetched.code == 0, fetched.err
    for entry in PAPERS:
        assert load_packaged(entry.name).fingerprint in fetched.out
    assert not any("never" in path for path in server.requests)
    assert not list((here / "home").iterdir())
    server.stop()
    for source in ("openml", "packaged"):
        line = "run generalisation --datasets vote,wine --learners tree --repeats 2 --jobs 1"
        assert cli(f"{line} --source {source} --name {source}").code == 0
    assert scores_of("results/openml").equals(scores_of("results/packaged"))


@pytest.mark.skipif(not REAL_FILES.is_dir(), reason="no copy of OpenML's own files is at hand")
def test_openmls_own_files_have_the_packaged_fingerprints(server, cli):
    entries = [e for e in PAPERS if (REAL_FILES / f"{e.openml_id}/dataset.arff").exists()]
    for entry in entries:
        content = (REAL_FILES / f"{entry.openml_id}/dataset.arff").read_bytes()
        server.offer(entry.openml_id, content, entry.openml_target)
    fetched = cli("fetch --datasets", ",".join(entry.name for entry in entries))
    assert (fetched.code, fetched.out.count("fingerprint")) == (0, len(entries)), fetched.err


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


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("down", "cannot be reached"),
        ("hang", "did not answer in time"),
        ("503", "error page"),
        ("cut off", "cut short"),
        ("short", "cut short"),
    ],
)
def test_a_failing_server_gets_a_message_with_the_way_out(server, cli, here, fault, cause):
    server.fault = fault
    if fault == "down":
        server.stop()
    outcome = cli("all --datasets iris,wine --source openml")
    assert outcome.code == 2
    assert cause in outcome.err and "--source packaged" in outcome.err
    assert len(server.requests) <= 2  # it neither retries nor goes on to the next dataset
    assert not list((here / "data_cache").iterdir())


def test_an_unknown_id(server, cli):
    assert "Unknown dataset" in cli("compare openml:5").err
    assert "needs a number" in cli("compare openml:iris").err


def test_a_damaged_cache_entry_is_fetched_again(server, cli, here):
    first = cli("fetch --datasets iris").out
    entry = here / "data_cache" / "openml-dataset-61.zip"
    whole = entry.read_bytes()
    middle = len(whole) // 2
    entry.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
    assert (cli("fetch --datasets iris").out, len(server.requests)) == (first, 4)
    assert (cli("fetch --datasets iris").out, len(server.requests)) == (first, 4)


def test_other_data_under_a_pinned_id_is_refused_and_not_kept(server, cli, here):
    table = read_table("iris")
    table.iloc[34, 3] = 0.2
    server.offer(61, as_arff(table))
    outcome = cli("fetch --datasets iris")
    assert outcome.code == 2 and "not the pinned iris" in outcome.err
    assert not list((here / "data_cache").iterdir())

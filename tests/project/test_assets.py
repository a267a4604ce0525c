import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

SPLITS = ("train", "dev", "test")


@pytest.fixture
def served(tmp_path, project, monkeypatch):
    """The source files of a data set `toy`, pinned in the project and served on loopback."""
    folder = tmp_path / "my data" / "toy"
    folder.mkdir(parents=True)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    rows = ["dataset\tsplit\tlayout\tfile\tsha256\turl"]
    for split in SPLITS:
        name, content = f"{split}.bio.txt", f"B-part\t{split}\n\n".encode()
        (folder / name).write_bytes(content)
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        rows.append(
            f"toy\t{split}\ttag_first\t{name}\t{hashlib.sha256(content).hexdigest()}\t{url}"
        )
    (project / "scripts/sources.tsv").write_text("\n".join(rows))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield folder
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["download", "local"])
def assets(request, run_script, served):
    data_dir = served.parent if request.param == "local" else ""
    return partial(run_script, "assets", "toy", "out", f"--data-dir={data_dir}")


def assert_stops(result, *phrases):
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


def test_source_files_become_conll(assets, project):
    assert assets().returncode == 0
    for split in SPLITS:
        assert (project / f"out/{split}.conll").read_text() == f"{split}\tB-part\n\n"


def test_a_missing_file_stops_the_run(assets, served, project):
    (served / "test.bio.txt").unlink()
    assert_stops(assets(), "test.bio.txt")
    assert not list(project.glob("out/*.conll"))


def test_a_wrong_file_stops_the_run(assets, served, project):
    (served / "test.bio.txt").write_text("O\tother\n")
    assert_stops(assets(), "test.bio.txt", "wrong checksum")
    assert not list(project.glob("out/*.conll"))


def test_only_a_damaged_download_is_fetched_again(run_script, served, project):
    run_script("assets", "toy", "out")
    (project / "out/downloads/dev.bio.txt").write_text("damaged")
    (served / "train.bio.txt").unlink()
    result = run_script("assets", "toy", "out")
    assert (result.returncode, result.stdout.count("Downloading")) == (0, 1)


def test_local_source_files_may_lack_the_txt_suffix(run_script, served):
    (served / "dev.bio.txt").rename(served / "dev.bio")
    assert run_script("assets", "toy", "out", "--data-dir", served.parent).returncode == 0


def test_local_conll_files_must_all_be_there(run_script, served):
    (served / "train.conll").write_text("hi\tO\n")
    result = run_script("assets", "toy", "out", "--data-dir", served.parent)
    assert_stops(result, "missing dev.conll, test.conll")


def test_an_unknown_data_set_is_told_the_choices(run_script, served):
    assert_stops(run_script("assets", "tyo", "out"), "'tyo'", "one of toy")

"""Downloads, against a loopback server."""

import gzip
import hashlib
import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kegcl._io.downloads import cached_download
from kegcl.errors import KegclError
from kegcl.presets import load_preset
from kegcl.qa._reading.official_files import fetch_source, official_files
from tests.server import unused_address

BODY, OTHER = (gzip.compress(random.Random(seed).randbytes(50_000), mtime=0) for seed in (0, 1))
SHA256 = hashlib.sha256(BODY).hexdigest()
TARGET = Path("data/raw/conceptnet-assertions-5.7.0.csv.gz")
FAILURE = {"status": 503}

with_or_without_checksum = pytest.mark.parametrize("sha256", [SHA256, None], ids=["sum", "no sum"])


@pytest.fixture
def fetch(server, waits, tmp_path, monkeypatch):
    server.files["/dump"] = BODY
    monkeypatch.chdir(tmp_path)

    def run(*faults, sha256=SHA256, url=f"{server.url}/dump", timeout=10.0, target=TARGET):
        server.faults["/dump"].clear()
        server.faults["/dump"].extend(faults)
        download = {"conceptnet": {"url": url, "sha256": sha256}, "timeout_seconds": timeout}
        changes = {"download": download, "sources": {"conceptnet": str(target)}}
        fetch_source(load_preset("csqa", changes), "conceptnet")
        return target.read_bytes()

    return run


@with_or_without_checksum
def test_another_clone_fetches_nothing(fetch, server, tmp_path, monkeypatch, sha256):
    assert fetch(sha256=sha256) == BODY
    (tmp_path / "clone").mkdir()
    monkeypatch.chdir(tmp_path / "clone")
    assert fetch(sha256=sha256) == BODY
    assert len(server.requests) == 1
    receipts = json.loads(Path("data/raw/downloads.json").read_text())
    assert receipts["files"]["conceptnet"]["sha256"] == SHA256


def test_pinning_the_received_checksum_fetches_nothing(fetch, server):
    fetch(sha256=None)
    TARGET.unlink()
    assert fetch(url=unused_address()) == BODY


@with_or_without_checksum
def test_cuts_are_resumed_without_fetching_a_byte_twice(fetch, server, sha256):
    assert fetch(*[{"cut": 4000}] * 10, {"drop": True}, sha256=sha256) == BODY
    assert server.bytes_sent == len(BODY)


def test_stall_is_resumed(fetch, server):
    assert fetch({"stall": 1000}, timeout=0.5) == BODY
    assert server.requests[-1][1]["Range"] == "bytes=1000-"


def test_redirect_is_followed_with_the_range(fetch, server):
    server.files["/mirror"] = BODY
    server.faults["/mirror"].append({"cut": 1000})
    assert fetch(*[{"status": 302, "headers": {"Location": "/mirror"}}] * 2) == BODY
    assert server.bytes_sent == len(BODY)


def test_waits_grow_and_honour_retry_after(fetch, waits):
    busy = {"status": 429, "headers": {"Retry-After": "40"}}
    assert fetch(FAILURE, FAILURE, busy, FAILURE) == BODY
    assert waits == [1, 2, 40, 8]


def test_next_run_goes_on_where_one_gave_up(fetch, server):
    with pytest.raises(KegclError, match="HTTP 503, in 6 attempts"):
        fetch({"cut": 1000}, *[FAILURE] * 5)
    assert not TARGET.exists()
    assert fetch() == BODY
    assert server.bytes_sent == len(BODY)


@pytest.mark.parametrize("fault", [{}, {"no_if_range": True}, {"no_etag": True}])
def test_file_refreshed_during_a_download_is_never_spliced(fetch, server, fault):
    with pytest.raises(KegclError):
        fetch({"cut": 1000} | fault, *[FAILURE] * 5, sha256=None)
    server.files["/dump"] = OTHER
    assert fetch(fault, sha256=None) == OTHER


def test_wrong_start_is_fetched_again_once_the_checksum_shows_it(fetch):
    assert fetch({"status": 200, "body": OTHER, "cut": 1000}) == BODY


@pytest.mark.parametrize(
    ("fault", "sha256", "message"),
    [
        ({"status": 200, "body": OTHER}, SHA256, f"should be {SHA256}"),
        ({"status": 200, "body": b"\x1f\x8b" + BODY[5:]}, None, "does not unpack"),
        ({"cut": 1000, "no_length": True}, None, "does not unpack"),
        ({"status": 200, "headers": {"Content-Type": "text/html"}}, None, "sent a web page"),
        ({"status": 200}, None, "it is empty"),
        ({"status": 404}, None, "HTTP 404"),
        ({"status": 429, "headers": {"Retry-After": "3600"}}, None, "asks to wait 3600 s"),
    ],
)
def test_wrong_bytes_are_refused_and_not_kept(fetch, fault, sha256, message):
    with pytest.raises(KegclError, match=message):
        fetch(fault, sha256=sha256)
    assert not TARGET.exists()
    assert fetch(sha256=sha256) == BODY


def test_plain_file_of_unknown_length_needs_a_checksum(fetch, server):
    server.files["/edges.csv"] = b"a,b,c\n"
    server.faults["/edges.csv"].append({"no_length": True})
    with pytest.raises(KegclError, match="no length and no checksum"):
        fetch(sha256=None, url=f"{server.url}/edges.csv", target=Path("data/raw/edges.csv"))


def test_endless_redirects_end(fetch):
    with pytest.raises(KegclError, match="redirects"):
        fetch(*[{"status": 302, "headers": {"Location": "/dump"}}] * 100)


def test_offline_fails_without_waiting_and_names_the_way_out(fetch, waits):
    url = f"{unused_address()}/dump"
    with pytest.raises(KegclError, match=rf"{url}: no connection.*sources\.conceptnet to a local"):
        fetch(url=url)
    assert not waits


def test_damaged_cache_is_fetched_again(fetch, tmp_path):
    fetch()
    TARGET.unlink()
    (tmp_path / "cache/downloads" / SHA256).unlink()
    (tmp_path / "cache/downloads" / SHA256).write_bytes(BODY[:100])
    assert fetch() == BODY


def test_runs_at_the_same_time_share_one_download(fetch, server):
    def download(_):
        return cached_download(f"{server.url}/dump", None, name="dump.gz", timeout=10).read_bytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(download, range(4))) == {BODY}
    assert len(server.requests) == 1


def test_file_put_there_by_hand_is_checked_and_never_replaced(fetch, server):
    TARGET.parent.mkdir(parents=True)
    TARGET.write_bytes(OTHER)
    with pytest.raises(KegclError, match=r"download\.conceptnet\.sha256 to null"):
        fetch()
    assert fetch(sha256=None) == OTHER
    assert not server.requests


def test_another_address_replaces_a_downloaded_file(fetch, server):
    fetch()
    server.files["/new"] = OTHER
    assert fetch(url=f"{server.url}/new", sha256=None) == OTHER


def test_only_official_names_under_data_raw_are_downloaded():
    def keys(preset, **sources):
        params = load_preset(preset, {"sources": sources})
        return [file.key for name, _ in params.sources for file in official_files(params, name)]

    assert keys("sample") == []
    assert keys("obqa") == ["obqa", "conceptnet", "wiktionary"]
    assert keys("custom", conceptnet="data/raw/mine.csv") == ["wiktionary"]
    assert keys("sample", questions="./data/raw/csqa/")[::3] == ["csqa_train", "csqa_ids"]


FAULTS = st.fixed_dictionaries(
    {},
    optional={
        "cut": st.integers(0, len(BODY)),
        **dict.fromkeys(["no_length", "no_etag", "no_ranges", "drop"], st.booleans()),
    },
) | st.sampled_from([FAILURE, {"status": 200, "body": OTHER[:-9]}, {"status": 416}])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(faults=st.lists(FAULTS, max_size=6), sha256=st.sampled_from([SHA256, None]))
def test_any_faults_give_the_whole_file_or_none(fetch, tmp_path_factory, faults, sha256):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("case"))
        patch.setenv("KEGCL_CACHE", str(folder / "cache"))
        try:
            assert fetch(*faults, sha256=sha256) == BODY
        except KegclError:
            assert not TARGET.exists()
        assert fetch(sha256=sha256) == BODY


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize(
    ("name", "sent", "kept"),
    [
        ("a.txt", gzip.compress(b"text"), b"text"),
        ("a.gz", gzip.compress(BODY), BODY),
        ("a.gz", BODY, BODY),
    ],
    ids=["plain", "compressed twice", "only labelled"],
)
def test_compression_in_transit_is_undone(server, waits, name, sent, kept, checked):
    server.faults["/a"].append(
        {"status": 200, "headers": {"Content-Encoding": "gzip"}, "body": sent}
    )
    sha256 = hashlib.sha256(kept).hexdigest() if checked else None
    assert cached_download(f"{server.url}/a", sha256, name=name, timeout=10).read_bytes() == kept

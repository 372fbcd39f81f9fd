"""Which sources are official files under data/raw, and bringing those there."""

import json
import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kegcl._io.checksums import file_sha256
from kegcl._io.downloads import fetch
from kegcl._io.files import check_format, make_ignored_folder, write_json
from kegcl.errors import InputError
from kegcl.params import Address, Params

RAW = Path("data/raw")
_RECEIPTS = "downloads.json"
_FORMAT, _VERSION = "downloads", 1
# By source, then by that source's name in data/raw: each key of `download`, and its file there.
_FILES = {
    "questions": {
        "csqa": {
            "csqa_train": "csqa/train_rand_split.jsonl",
            "csqa_dev": "csqa/dev_rand_split.jsonl",
            "csqa_test": "csqa/test_rand_split_no_answers.jsonl",
            "csqa_ids": "csqa/inhouse_split_qids.txt",
        },
        "obqa": {"obqa": "obqa/OpenBookQA-V1-Sep2018.zip"},
    },
    **{
        source: {name: {source: name}}
        for source, name in [
            ("conceptnet", "conceptnet-assertions-5.7.0.csv.gz"),
            ("wiktionary", "raw-wiktextract-data.jsonl.gz"),
        ]
    },
}


class OfficialFile(NamedTuple):
    source: str
    key: str
    address: Address
    path: Path


def official_files(params: Params, source: str, project: Path = Path()) -> list[OfficialFile]:
    """The files to download for one of `sources`: none, unless it has an official name."""
    named = project / getattr(params.sources, source), project / RAW
    path, raw = (Path(os.path.abspath(each)) for each in named)  # noqa: PTH100 (keeps links)
    if path.parent != raw or source not in _FILES:
        return []
    files = _FILES[source].get(path.name, {})
    # A mirror may call its file something else.
    if source != "questions" and path.name == _file_name(getattr(params.download, source)):
        files = {source: path.name}
    return [
        OfficialFile(source, key, getattr(params.download, key), project / RAW / name)
        for key, name in files.items()
    ]


def fetch_source(params: Params, source: str, project: Path = Path()) -> None:
    """Bring a source's official files to data/raw. A file that a user put there always stays."""
    make_ignored_folder(project / RAW)
    receipts = _read_receipts(project)
    for file in official_files(params, source, project):
        url, sha256 = file.address.url, file.address.sha256
        receipt = receipts.get(file.key, {})
        if file.path.exists():
            found = file_sha256(file.path)
            ours = receipt.get("sha256") == found
            if found == sha256 or (sha256 is None and (not ours or receipt["url"] == url)):
                continue
            if not ours:
                problem = f"is cut off, changed or another file: its SHA-256 is {found}"
                remedy = f"remove it to download it, or set download.{file.key}.sha256 to null"
                raise InputError(file.path, f"{problem}; {remedy}")
        receipts[file.key] = {"url": url, "sha256": _bring(file, params.download.timeout_seconds)}
        content = {"format": _FORMAT, "version": _VERSION, "files": dict(sorted(receipts.items()))}
        write_json(project / RAW / _RECEIPTS, content)


def is_placed_by_hand(file: OfficialFile) -> bool:
    return file.path.exists() and file.key not in _read_receipts(Path())


def _bring(file: OfficialFile, timeout: float) -> str:
    remedy = f"Set sources.{file.source} to a local copy, or download.{file.key}.url to a mirror"
    return fetch(file.path, file.address.url, file.address.sha256, timeout=timeout, remedy=remedy)


def _file_name(address: Address) -> str:
    return urlsplit(address.url).path.rpartition("/")[2]


def _read_receipts(project: Path) -> dict[str, dict[str, str]]:
    path = project / RAW / _RECEIPTS
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except ValueError:
        raise InputError(path, "damaged; remove it") from None
    check_format(path, content, name=_FORMAT, version=_VERSION)
    return content["files"]

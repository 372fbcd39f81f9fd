"""Downloads into a cache that all clones and experiments share.

downloads/SHA256           a whole, checked file
downloads/KEY.json         what the address with that key last sent
downloads/KEY.partial.*    a download in progress
"""

import gzip
import hashlib
import json
import re
import shutil
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import filelock
import requests

from kegcl._io.cache import _writing_to_cache, cache_folder
from kegcl._io.checksums import file_sha256
from kegcl._io.files import atomic_path, check_format, write_json
from kegcl._io.http import PassingError, Retries, TransferError, get, new_session, status_text
from kegcl._io.reading.lines import COMPRESSION_SUFFIXES, read_blocks
from kegcl._runtime.messages import inform, progress
from kegcl.errors import KegclError, first_line

_FORMAT, _VERSION = "download", 1


def fetch(path: Path, url: str, sha256: str | None, *, timeout: float, remedy: str) -> str:
    """Put the file at `path`, through the cache, and return its checksum.

    A failure ends with `remedy`, which says how to do without the download.
    """
    try:
        with _writing_to_cache():
            cached = cached_download(url, sha256, name=path.name, timeout=timeout)
        with atomic_path(path) as scratch:
            try:
                scratch.hardlink_to(cached)
            except OSError:  # the cache is on another disk
                shutil.copyfile(cached, scratch)
    except (TransferError, OSError) as error:
        raise KegclError(f"cannot download {url}: {error}. {remedy}") from None
    return cached.name


def cached_download(url: str, sha256: str | None, *, name: str, timeout: float) -> Path:
    """The whole file, named by its checksum, and fetched only if the cache lacks it.

    `name` is what the file is called, and its suffix says whether it is compressed.
    """
    download = _Download(url, sha256, name, timeout)
    lock = filelock.FileLock(download.partial.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        inform(f"Waiting for another run that is downloading {name}.")
        lock.acquire()
    try:
        return download.cached() or download.fetch()
    finally:
        lock.release()


class _Download:
    def __init__(self, url: str, sha256: str | None, name: str, timeout: float) -> None:
        self._url, self._sha256, self._name, self._timeout = url, sha256, name, timeout
        self._folder = cache_folder() / "downloads"
        self._folder.mkdir(parents=True, exist_ok=True)
        key = hashlib.sha256(url.encode()).hexdigest()[:32]
        self._record = self._folder / f"{key}.json"
        self.partial = self._folder / f"{key}.partial{Path(name).suffix}"

    def cached(self) -> Path | None:
        sha256 = self._sha256 or self._recall().get("sha256")
        if not sha256 or not (path := self._folder / sha256).is_file():
            return None
        return path if file_sha256(path) == sha256 else None

    def fetch(self) -> Path:
        with new_session() as session:
            spliced = self._receive(session)
            sha256, fault = self._inspect()
            if fault and spliced:
                # The pieces may be of two versions of the file.
                self._receive(session)
                sha256, fault = self._inspect()
        if fault:
            raise TransferError(fault)
        # Read-only, because projects link to it.
        self.partial.chmod(0o444)
        whole = self.partial.replace(self._folder / sha256)
        self._remember(sha256=sha256)
        return whole

    def _inspect(self) -> tuple[str, str | None]:
        """The checksum of what came, and what is wrong with it. A wrong file is removed."""
        sha256, fault = file_sha256(self.partial), None
        if sha256 != self._sha256 and self._recall().get("gzipped"):
            fault = self._undo_compression_in_transit()
            sha256 = file_sha256(self.partial)
        if not fault and self._sha256 not in (None, sha256):
            fault = f"its SHA-256 is {sha256}, and should be {self._sha256}"
        elif not self._size():
            fault = "it is empty"
        elif self._sha256 is None and self._is_compressed():
            # With no checksum of ours, the one inside the archive has to do.
            try:
                for _ in progress(read_blocks(self.partial), label="Checking", unit="MiB"):
                    pass
            except OSError as error:
                fault = f"it does not unpack ({first_line(error)})"
        if fault:
            self.partial.unlink()
        return sha256, fault

    def _undo_compression_in_transit(self) -> str | None:
        """Returns what went wrong. Servers also give this label to a .gz file that is as stored."""
        try:
            with gzip.open(self.partial) as body:
                if self.partial.suffix == ".gz" and body.peek(2)[:2] != b"\x1f\x8b":
                    return None
                self._remember()  # these bytes can no longer be continued
                with atomic_path(self.partial) as scratch, scratch.open("wb") as file:
                    shutil.copyfileobj(body, file)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            return f"it does not unpack ({first_line(error)})"
        return None

    def _receive(self, session: requests.Session) -> bool:
        """Complete the partial file. Returns whether it came in more than one piece."""
        retries, longest = Retries(), self._size()
        while True:
            try:
                return self._request(session)
            except PassingError as error:
                if self._size() > longest:
                    longest = self._size()
                    retries.succeeded()
                retries.wait_or_raise(error)

    def _request(self, session: requests.Session) -> bool:
        validator = self._recall().get("validator")
        # Only a validator or a checksum can show that the rest is of the same file.
        start = self._size() if validator or self._sha256 else 0
        headers = {"Accept-Encoding": "identity"}
        if start:
            headers |= {"Range": f"bytes={start}-"} | ({"If-Range": validator} if validator else {})
        with get(session, self._url, timeout=self._timeout, headers=headers) as response:
            total: int | None
            if response.status_code in (206, 416):
                total = self._resumed_size(response, start, validator)
            else:
                start, total = 0, self._begin(response)
            if response.status_code != 416:
                self._write(response, start, total)
        if total is not None and self._size() < total:
            raise PassingError("the connection was cut")
        return start > 0

    def _begin(self, response: requests.Response) -> int | None:
        """Accept a reply that starts the file anew, and return the file's size if it is stated."""
        if response.status_code != 200:
            raise TransferError(status_text(response))
        headers = response.headers
        length = headers.get("Content-Length", "")
        encoding = headers.get("Content-Encoding", "identity").lower()
        if encoding not in ("", "identity", "gzip", "x-gzip") and self._sha256 is None:
            raise TransferError(f"the server sent it encoded as {encoding}, though asked not to")
        if self._sha256 is None:
            if "html" in headers.get("Content-Type", ""):
                raise TransferError(f"{urlsplit(response.url).netloc} sent a web page instead")
            if not (length.isdigit() or response.raw.chunked or self._is_compressed()):
                raise TransferError("with no length and no checksum, a cut would go unnoticed")
        # In this order, old bytes are never on disk under a new validator.
        self.partial.write_bytes(b"")
        self._remember(validator=_validator(response), gzipped="gzip" in encoding)
        return int(length) if length.isdigit() else None

    def _resumed_size(self, response: requests.Response, start: int, validator: str | None) -> int:
        """The file's size, from a reply that goes on at `start`, or says that nothing is left."""
        stated = response.headers.get("Content-Range", "")
        pattern = rf"bytes {start}-\d+/(\d+)" if response.ok else rf"bytes \*/({start})"
        match = re.fullmatch(pattern, stated)
        if not match or (validator and _validator(response) not in (None, validator)):
            self.partial.unlink(missing_ok=True)
            raise PassingError("the server cannot go on where the download stopped")
        return int(match[1])

    def _write(self, response: requests.Response, start: int, total: int | None) -> None:
        bar = progress(label=self._name, unit="B", total=total, initial=start, scaled=True)
        with bar, self.partial.open("ab", buffering=0) as file:
            # read1 hands over what has come, so a cut loses none of it.
            while chunk := response.raw.read1(1 << 20, decode_content=False):
                bar.update(file.write(chunk))

    def _is_compressed(self) -> bool:
        return self.partial.suffix in COMPRESSION_SUFFIXES

    def _size(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def _remember(self, **facts: Any) -> None:
        write_json(self._record, {"format": _FORMAT, "version": _VERSION, **facts})

    def _recall(self) -> dict[str, Any]:
        try:
            record = json.loads(self._record.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        check_format(self._record, record, name=_FORMAT, version=_VERSION)
        return record


def _validator(response: requests.Response) -> str | None:
    """What names this version of the file. If-Range takes no weak ETag."""
    tag = response.headers.get("ETag", "W/")
    return response.headers.get("Last-Modified") if tag.startswith("W/") else tag

"""Definitions from Wiktionary's REST API, asked for politely and only once."""

import hashlib
import json
import re
import warnings
from time import monotonic, sleep
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, MarkupResemblesLocatorWarning

from kegcl._io.cache import cache_folder
from kegcl._io.checksums import CacheRecord
from kegcl._io.http import PassingError, Retries, TransferError, get, new_session, status_text
from kegcl._io.reading.records import clean_text
from kegcl._runtime.messages import progress, warn
from kegcl.errors import KegclError
from kegcl.knowledge.glossary import Sense
from kegcl.params import WiktionaryApiParams

_REPLY = CacheRecord("wiktionary reply", 2, "definitions")
_TIMEOUT_SECONDS = 30
# No page can have these titles, and a dot segment would lead to another address.
_IMPOSSIBLE_TITLE = re.compile(r"[#<>\[\]|{}\x00-\x1f]|(^|/)\.{0,2}(/|$)")
_MAX_TITLE_BYTES = 255
# More than this in a row is a fault of the address, and not of the titles.
_MOST_REFUSALS = 20


class WiktionaryApi:
    """One request at a time, at a limited rate. Each reply is on disk before the next request."""

    def __init__(self, params: WiktionaryApiParams) -> None:
        self._base = params.url.rstrip("/")
        self._session = new_session(params.contact)
        self._interval = 60 / params.requests_per_minute
        self._next_request = monotonic()
        self._retries = Retries()
        self._refused: set[str] = set()
        self._refused_in_a_row = 0
        self._bar = progress(label="Wiktionary API", unit="requests")

    def listed_senses(self, headword: str) -> list[Sense]:
        """A page's English senses, pointers to other headwords included."""
        if _IMPOSSIBLE_TITLE.search(headword) or len(headword.encode()) > _MAX_TITLE_BYTES:
            return []
        url = f"{self._base}/{quote(headword.replace(' ', '_'), safe='')}"
        key = hashlib.sha256(url.encode()).hexdigest()
        path = cache_folder() / "wiktionary" / key[:2] / f"{key}.json"
        definitions = next(iter(_REPLY.read(path)), None)
        if definitions is None and url not in self._refused:
            try:
                definitions = self._ask_patiently(url)
            except TransferError as error:
                raise KegclError(
                    f"cannot get {url}: {error}. Replies so far are kept for the next run; to do "
                    "without the API, set wiktionary_api.enabled to false and sources.wiktionary "
                    "to a local copy"
                ) from None
            if definitions is None:
                self._refused.add(url)
                count = f"{len(self._refused):,} so far"
                warn(f"Wiktionary refuses the title {headword!r}, which is skipped ({count})")
            else:
                _REPLY.write(path, definitions)
        return [sense for html in definitions or [] if (sense := _sense(headword, html))]

    def _ask_patiently(self, url: str) -> list[str] | None:
        while True:
            sleep(max(0, self._next_request - monotonic()))
            self._next_request = monotonic() + self._interval
            try:
                definitions = self._ask(url)
            except PassingError as error:
                self._retries.wait_or_raise(error)
            else:
                self._retries.succeeded()
                self._bar.update()
                return definitions

    def _ask(self, url: str) -> list[str] | None:
        """None where the server takes the title for a bad one."""
        with get(self._session, url, timeout=_TIMEOUT_SECONDS) as response:
            body = response.content
        is_refused = response.status_code in (400, 414)
        self._refused_in_a_row = (self._refused_in_a_row + 1) * is_refused
        if is_refused and self._refused_in_a_row <= _MOST_REFUSALS:
            return None
        if response.status_code == 404:
            return []
        if response.status_code != 200:
            raise TransferError(status_text(response))
        try:
            return _english_definitions(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise TransferError("the reply is not the API's JSON") from None


def _english_definitions(reply: Any) -> list[str]:
    # Translingual entries also sit under "en".
    blocks = [block for block in reply.get("en", []) if block["language"] == "English"]
    return [each["definition"].strip() for block in blocks for each in block["definitions"]]


def _sense(headword: str, html: str) -> Sense | None:
    with warnings.catch_warnings(action="ignore", category=MarkupResemblesLocatorWarning):
        page = BeautifulSoup(html, "html.parser")
    # Sub-senses are nested in their heading, and then listed again on their own.
    for element in page.select("ol, ul, dl, style"):
        element.extract()
    if len(links := page.select(".form-of-definition-link a")) == 1:
        return Sense(headword, "", clean_text(links[0].get_text()))
    gloss = clean_text(page.get_text())
    return Sense(headword, gloss) if gloss and not gloss.endswith(":") else None

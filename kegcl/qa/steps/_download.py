"""The `download` stage."""

from pathlib import Path

from kegcl._io.files import write_text
from kegcl.params import Params
from kegcl.qa._reading.official_files import fetch_source
from kegcl.qa._reading.preflight import preflight

# pipelines/sift/dvc.lock starts out with this folder's checksum, so these bytes must not change.
_PLACEHOLDER = Path("data/checked/README"), "A placeholder for DVC. It holds no data.\n"


def download(params: Params) -> None:
    """Fetch the sources that are official files under data/raw, and check all that can be checked.

    It works in the current folder.
    """
    fetch_source(params, "questions")
    # Before the gigabytes, so that a typo or a bad question does not wait for them.
    preflight(params)
    fetch_source(params, "conceptnet")
    fetch_source(params, "wiktionary")
    write_text(*_PLACEHOLDER)

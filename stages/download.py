"""Fetch the sources that are official files under data/raw, and check all that can be checked."""

from pathlib import Path

from kegcl._official_files import fetch_source
from kegcl.artifacts import write_text
from kegcl.params import Params
from kegcl.qa.preflight import preflight
from stages import _stage

# pipelines/sift/dvc.lock starts out with this folder's checksum, so these bytes must not change.
_PLACEHOLDER = Path("data/checked/README"), "A placeholder for DVC. It holds no data.\n"


def main(params: Params) -> None:
    fetch_source(params, "questions")
    # Before the gigabytes, so that a typo or a bad question does not wait for them.
    preflight(params)
    fetch_source(params, "conceptnet")
    fetch_source(params, "wiktionary")
    write_text(*_PLACEHOLDER)


if __name__ == "__main__":
    _stage.run(main)

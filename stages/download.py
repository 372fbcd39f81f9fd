"""Fetch the sources that are official files under data/raw, and check all that can be checked."""

from kegcl._official_files import fetch_source
from kegcl.params import Params
from kegcl.qa.preflight import preflight
from stages import _stage


def main(params: Params) -> None:
    fetch_source(params, "questions")
    # Before the gigabytes, so that a typo or a bad question does not wait for them.
    preflight(params)
    fetch_source(params, "conceptnet")
    fetch_source(params, "wiktionary")


if __name__ == "__main__":
    _stage.run(main)

"""Fetch the official files for those sources that keep their places under data/sift/raw."""

from kegcl.artifacts import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift._download import fetch_sources
from kegcl.sift.params import SiftParams, Sources, load_sift_params
from stages import _stage


def main(params: SiftParams) -> None:
    make_ignored_folder(paths.RAW)
    for source in Sources.model_fields:  # DVC wants each dependency to exist, and to hold a file
        make_ignored_folder(paths.RAW / source)
    fetch_sources(params)


if __name__ == "__main__":
    _stage.run(main, load_sift_params)

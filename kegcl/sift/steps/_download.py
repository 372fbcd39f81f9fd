"""The `download` stage."""

from kegcl._io.files import make_ignored_folder
from kegcl.sift import paths
from kegcl.sift._data.download import fetch_sources
from kegcl.sift.params import SiftParams, Sources


def download(params: SiftParams) -> None:
    """Fetch the official files for those sources that keep their places under data/sift/raw."""
    make_ignored_folder(paths.RAW)
    for source in Sources.model_fields:  # DVC wants each dependency to exist, and to hold a file
        make_ignored_folder(paths.RAW / source)
    fetch_sources(params)

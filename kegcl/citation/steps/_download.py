"""The `download` stage."""

from pathlib import Path

from kegcl._io.files import make_ignored_folder
from kegcl.citation._download import RAW, fetch_planetoid
from kegcl.citation.params import CitationParams


def download(params: CitationParams) -> None:
    """Fetch the official networks, unless `sources.planetoid` names a folder of them."""
    make_ignored_folder(RAW)
    if Path(params.sources.planetoid).absolute() == RAW.absolute():
        for dataset in params.datasets:
            if dataset != "custom":
                fetch_planetoid(dataset, params.download)

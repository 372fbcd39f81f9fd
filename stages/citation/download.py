"""Fetch the official networks, unless `sources.planetoid` names a folder of them."""

from pathlib import Path

from kegcl.artifacts import make_ignored_folder
from kegcl.citation._download import RAW, fetch_planetoid
from kegcl.citation.params import CitationParams, load_citation_params
from stages import _stage


def main(params: CitationParams) -> None:
    make_ignored_folder(RAW)
    if Path(params.sources.planetoid).absolute() == RAW.absolute():
        for dataset in params.datasets:
            if dataset != "custom":
                fetch_planetoid(dataset, params.download)


if __name__ == "__main__":
    _stage.run(main, load_citation_params)

"""Fetch the official networks, unless `sources.planetoid` names a folder of them."""

from kegcl import run_stage
from kegcl.citation import CitationParams, load_citation_params, steps


def main(params: CitationParams) -> None:
    steps.download(params)


if __name__ == "__main__":
    run_stage(main, load_citation_params)

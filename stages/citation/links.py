"""Predict each network's held-out edges, with messages along the others and without."""

from kegcl import run_stage
from kegcl.citation import CitationParams, load_citation_params, steps


def main(params: CitationParams) -> None:
    steps.links(params)


if __name__ == "__main__":
    run_stage(main, load_citation_params)

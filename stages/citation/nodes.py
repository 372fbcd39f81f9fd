"""Classify each network's nodes with each model, over seeds."""

from kegcl import run_stage
from kegcl.citation import CitationParams, load_citation_params, steps


def main(params: CitationParams) -> None:
    steps.nodes(params)


if __name__ == "__main__":
    run_stage(main, load_citation_params)

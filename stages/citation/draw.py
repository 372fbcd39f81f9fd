"""With seed 0 of each model in `drawn`, label every node and draw the hidden layer."""

from kegcl import run_stage
from kegcl.citation import CitationParams, load_citation_params, steps


def main(params: CitationParams) -> None:
    steps.draw(params)


if __name__ == "__main__":
    run_stage(main, load_citation_params)

"""Retrieve each pair's 2-hop subgraph, capped by relevance."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.retrieve(params)


if __name__ == "__main__":
    run_stage(main)

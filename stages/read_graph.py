"""Read ConceptNet, or a user's own graph, into the graph store."""

from kegcl import Params, run_stage
from kegcl.qa import steps


def main(params: Params) -> None:
    steps.read_graph(params)


if __name__ == "__main__":
    run_stage(main)

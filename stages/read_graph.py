"""Read ConceptNet, or a user's own graph, into the graph store."""

import sys
from pathlib import Path

from kegcl import paths
from kegcl.knowledge.graph_sources import read_graph
from kegcl.params import Params
from stages import _stage


def main(params: Params) -> None:
    graph = read_graph(Path(params.sources.conceptnet), params.knowledge)
    graph.save(paths.GRAPH)
    dropped = graph.degree.sum() // 2 - len(graph.head)
    print(
        f"{len(graph.concepts):,} concepts, {len(graph.relations):,} relations and "
        f"{len(graph.head):,} edges, after knowledge.drop_* removed {dropped:,}.",
        file=sys.stderr,
    )


if __name__ == "__main__":
    _stage.run(main)

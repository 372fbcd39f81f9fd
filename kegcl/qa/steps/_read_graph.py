"""The `read_graph` stage."""

from pathlib import Path

from kegcl import paths
from kegcl._runtime.messages import inform
from kegcl.knowledge._noise import with_noise
from kegcl.knowledge._sources import graphs
from kegcl.params import Params


def read_graph(params: Params, project: Path = Path()) -> None:
    """Read ConceptNet, or a user's own graph, into the graph store."""
    graph = graphs.configured_graph(Path(params.sources.conceptnet), params)
    graph = with_noise(graph, params.graph.noise)
    graph.save(project / paths.GRAPH)
    without = f"{len(graph.concepts):,} concepts, and no edges since graph.edges is false"
    inform(f"{graphs.graph_summary(graph) if params.graph.edges else without}.")

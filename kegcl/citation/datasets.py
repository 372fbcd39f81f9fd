"""The networks that the parameters name."""

from pathlib import Path

from kegcl.citation._own_tables import read_network
from kegcl.citation.network import Network
from kegcl.citation.params import CitationParams
from kegcl.citation.planetoid import read_planetoid


def load_network(dataset: str, params: CitationParams) -> Network:
    sources = params.sources
    if dataset == "custom":
        network = read_network(Path(sources.nodes), Path(sources.edges), params.tables)
    else:
        network = read_planetoid(Path(sources.planetoid), dataset)
    return network.normalized() if params.normalize_features else network

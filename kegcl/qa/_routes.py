"""The ways through a subgraph from the question to the choice."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kegcl.qa.subgraphs import NodeType, Subgraphs


class Route(NamedTuple):
    """Positions among one subgraph's nodes and edges, in order from the question's end."""

    nodes: tuple[int, ...]
    edges: tuple[int, ...]


def ranked_routes(subgraphs: Subgraphs, pair: int, salience: np.ndarray) -> list[Route]:
    """Routes of one edge or over one bridge, by their edges' total `salience` [edges].

    Of the edges between two nodes only the most salient is used, so that no route repeats
    another in other words.
    """
    head, tail = subgraphs.head[pair].tolist(), subgraphs.tail[pair].tolist()
    kind, value = subgraphs.node_type[pair].tolist(), salience.tolist()
    edge_to: dict[int, dict[int, int]] = defaultdict(dict)
    for edge in np.argsort(salience, kind="stable").tolist():
        edge_to[head[edge]][tail[edge]] = edge_to[tail[edge]][head[edge]] = edge
    routes = []
    for end in (node for node, each in enumerate(kind) if each == NodeType.ANSWER):
        for middle, last in edge_to[end].items():
            if kind[middle] == NodeType.QUESTION:
                routes.append(Route((middle, end), (last,)))
            elif kind[middle] == NodeType.BRIDGE:
                routes += [
                    Route((start, middle, end), (first, last))
                    for start, first in edge_to[middle].items()
                    if kind[start] == NodeType.QUESTION
                ]
    return sorted(routes, key=lambda route: -sum(value[edge] for edge in route.edges))

"""Plain versions of the tuned kernels."""

from itertools import combinations

import networkx as nx
import torch
from torch.nn.functional import one_hot
from torch.testing import assert_close


def features(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


def assert_same_function(actual, expected, inputs):
    """In their values, and in their gradients with respect to `inputs`."""
    assert_close(actual, expected)
    upstream = torch.randn_like(actual)
    assert_close(*(torch.autograd.grad(out, inputs, upstream) for out in (actual, expected)))


def to_networkx(graph):
    plain = nx.Graph()
    plain.add_nodes_from(range(len(graph.concepts)))
    columns = graph.head.tolist(), graph.tail.tolist(), graph.relation.tolist()
    for head, tail, relation in zip(*columns, strict=True):
        plain.add_edge(head, tail)
        plain[head][tail].setdefault("facts", []).append((head, relation, tail))
    return plain


def plain_subgraph(plain, seeds):
    """Intersect the neighbours of every two seeds, then test every pair of nodes for an edge."""
    neighbors = {seed: set(plain[seed]) for seed in seeds}
    nodes = set(seeds)
    for first, second in combinations(seeds, 2):
        nodes |= neighbors[first] & neighbors[second]
    pairs = [*combinations(nodes, 2), *zip(nodes, nodes, strict=True)]
    edges = [fact for a, b in pairs if plain.has_edge(a, b) for fact in plain[a][b]["facts"]]
    return nodes, sorted(edges)


def as_plain_subgraph(nodes, edges, row):
    """One row of the tuned retriever's output, in the form that `plain_subgraph` returns."""
    ids = nodes[row]
    columns = ids[edges.head[row]], edges.relation[row], ids[edges.tail[row]]
    return set(ids.tolist()), sorted(zip(*(column.tolist() for column in columns), strict=True))


def plain_weighted_sum(values, weight, source, target, target_count):
    messages = weight.unsqueeze(2) * values[:, source]
    return values.new_zeros(len(values), target_count, values.size(2)).index_add(
        1, target, messages
    )


def edge_features(graph):
    """[one-hot source type; one-hot edge type; one-hot target type] for each edge."""
    source_type, target_type = one_hot(graph.node_type, graph.node_type_count)[graph.edge_index]
    return torch.cat([source_type, one_hot(graph.edge_type, graph.edge_type_count), target_type], 1)


def plain_scattering(mlp, x, graph):
    return x.index_add(0, graph.edge_index[1], mlp(edge_features(graph).to(x.dtype)))

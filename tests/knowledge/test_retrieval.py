import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kegcl._io.ragged import Ragged
from kegcl.knowledge.retrieval import SubgraphRetriever, most_relevant, pagerank, similarities
from tests.factories import graph_of
from tests.oracles import as_plain_subgraph, plain_subgraph, to_networkx


@st.composite
def graphs_and_seeds(draw):
    """Graphs with self-loops, parallel edges and edges both ways, and rows that may be empty."""
    name = st.sampled_from("abcdefghijklmn")
    triples = st.lists(st.tuples(name, st.sampled_from("xyz"), name), min_size=1, max_size=60)
    graph = graph_of(draw(triples))
    seeds = st.lists(st.integers(0, len(graph.concepts) - 1), unique=True, max_size=5)
    return graph, draw(st.lists(seeds, min_size=1, max_size=6))


def retrieve(graph, seeds):
    retriever = SubgraphRetriever(graph)
    nodes = retriever.nodes(Ragged.from_rows(seeds))
    return nodes, retriever.edges(nodes)


@given(graphs_and_seeds())
def test_equals_the_plain_version(case):
    graph, seeds = case
    nodes, edges = retrieve(graph, seeds)
    for row, concepts in enumerate(seeds):
        expected = plain_subgraph(to_networkx(graph), concepts)
        assert as_plain_subgraph(nodes, edges, row) == expected
        assert nodes[row].tolist() == concepts + sorted(expected[0] - set(concepts))


def test_two_edges_to_one_seed_do_not_make_a_bridge():
    graph = graph_of([("a", "x", "c"), ("c", "y", "a"), ("a", "x", "d"), ("d", "x", "b")])
    nodes, _ = retrieve(graph, [[0, 1]])
    assert [graph.concepts[node] for node in nodes[0]] == ["a", "b", "d"]


@given(graphs_and_seeds())
def test_pagerank_equals_networkx(case):
    nodes, edges = retrieve(*case)
    ranks = nodes.with_values(pagerank(nodes, edges))
    for row in range(len(nodes)):
        plain = nx.MultiDiGraph()
        plain.add_nodes_from(range(len(nodes[row])))
        for head, tail in zip(edges.head[row].tolist(), edges.tail[row].tolist(), strict=True):
            plain.add_edges_from([(head, tail), (tail, head)])
        expected = nx.pagerank(plain, tol=1e-9, max_iter=1000)
        assert ranks[row] == pytest.approx(list(expected.values()), abs=1e-4)


def test_cap_ranks_by_tier_then_relevance_then_id():
    nodes = Ragged.from_rows([[7, 3, 9, 5, 4], [], [2]])
    tier, relevance = np.array([1, 0, 2, 2, 2, 2]), np.array([0.2, 0.1, 0.9, 0.5, 0.5, 0])
    kept = most_relevant(nodes, tier=tier, relevance=relevance, limit=4)
    assert [nodes.values[kept[row]].tolist() for row in range(3)] == [[3, 7, 9, 4], [], [2]]


def test_similarities_equal_a_matrix_product():
    random = np.random.default_rng(0)
    vectors, queries = random.random((9, 20), np.float32), random.random((3, 20), np.float32)
    rows = Ragged.from_rows([[8, 0, 3], [], [3, 5]])
    expected = (vectors @ queries.T)[[8, 0, 3, 3, 5], [0, 0, 0, 2, 2]]
    assert similarities(vectors, rows, queries) == pytest.approx(expected, rel=1e-5)


@given(graphs_and_seeds(), st.integers(0, 3))
def test_bridge_limit_keeps_those_that_link_the_most_seeds(case, limit):
    graph, seeds = case
    plain = to_networkx(graph)
    nodes = SubgraphRetriever(graph).nodes(Ragged.from_rows(seeds), max_bridges=limit)
    for row, concepts in enumerate(seeds):
        bridges = plain_subgraph(plain, concepts)[0] - set(concepts)
        ranked = sorted((-len({*nx.all_neighbors(plain, b)} & {*concepts}), b) for b in bridges)
        assert nodes[row].tolist() == concepts + sorted(bridge for _, bridge in ranked[:limit])

"""Each tuned kernel against a plain one, in values and gradients."""

import pytest
import torch
from torch.nn.functional import one_hot
from torch.testing import assert_close
from torch_geometric.nn import GATConv
from torch_geometric.utils import softmax

from kegcl.nn._kernels.segments import group_cross_entropy, group_softmax
from kegcl.nn._kernels.sparse import Adjacency, weighted_sum
from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.graph import edge_kind_count
from kegcl.nn.scattering import EdgeScattering
from tests.factories import random_structure
from tests.oracles import assert_same_function, features, plain_scattering, plain_weighted_sum

KINDS = edge_kind_count(3, 5)

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize(("sources", "edges"), [(7, 0), (7, 1), (7, 60), (40_000, 60)])
def test_weighted_sum(sources, edges):
    source, target = torch.randint(sources, (edges,)), torch.randint(1, 8, (edges,)).sort().values
    adjacency = Adjacency(source, target, source_count=sources, target_count=9)
    values, weight = features(3, sources, 5), features(3, edges)
    assert_same_function(
        weighted_sum(values, weight, adjacency),
        plain_weighted_sum(values, weight, source, target, 9),
        [values, weight],
    )


def test_scattering():
    graph, x = random_structure(), features(12, 8)
    layer = EdgeScattering(width=8, node_type_count=3, edge_type_count=5).double()
    expected = plain_scattering(layer.mlp, x, graph)
    assert_same_function(layer(x, graph), expected, [x, *layer.parameters()])


@pytest.mark.parametrize("scale", [1, 300], ids=["plain", "logits that overflow exp"])
def test_attention_equals_gatconv(scale):
    graph, x = random_structure(), features(12, 8)
    layer = EdgeKindAttention(width=8, heads=2, edge_kind_count=KINDS).double()
    torch.nn.init.normal_(layer.kind_bias, std=scale)
    loops, types = torch.arange(12), graph.node_type
    source, target = graph.edge_index
    kind = torch.cat([(types[source] * 5 + graph.edge_type) * 3 + types[target], 45 + types])
    edge_index = torch.cat([graph.edge_index, loops.expand(2, -1)], dim=1)
    weights = {
        "lin.weight": layer.project.weight,
        "att_src": layer.end_weight[None, :, 0],
        "att_dst": layer.end_weight[None, :, 1],
        "lin_edge.weight": layer.kind_bias.repeat_interleave(4, dim=0),
        "att_edge": torch.full((1, 2, 4), 1 / 4, dtype=torch.float64),
    }
    pyg = GATConv(8, 4, heads=2, edge_dim=KINDS, add_self_loops=False, bias=False)
    inputs = x, edge_index, one_hot(kind, KINDS).double()
    expected, (_, alpha) = torch.func.functional_call(
        pyg, weights, inputs, {"return_attention_weights": True}
    )
    assert_same_function(layer(x, graph), expected, [x, *layer.parameters()])
    assert_close(layer.attention_weights(x, graph), alpha[edge_index[1].argsort(stable=True)].T)


def test_group_softmax():
    logits, group = features(30), torch.randint(6, (30,))
    assert_same_function(group_softmax(logits, group, 7), softmax(logits, group), [logits])


def test_group_cross_entropy_with_groups_of_different_sizes():
    logits, group = features(7), torch.tensor([0, 0, 1, 1, 1, 1, 1])
    expected = -torch.stack([logits[:2].log_softmax(0)[1], logits[2:].log_softmax(0)[2]])
    assert_same_function(
        group_cross_entropy(logits, group, torch.tensor([1, 4])), expected, [logits]
    )


def test_a_torch_without_the_private_edge_product_gets_the_plain_one(monkeypatch):
    monkeypatch.setattr("kegcl.nn._kernels.sparse._PRIVATE_EDGE_DOT", "_no_such_operation")
    for edges in (0, 60):
        test_weighted_sum(7, edges)
    test_attention_equals_gatconv(1)

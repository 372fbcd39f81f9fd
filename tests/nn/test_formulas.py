"""Each layer against its formula in dense matrices, and against PyG's or torch's own."""

from dataclasses import replace
from itertools import product

import pytest
import torch
from scipy import sparse
from torch.func import functional_call
from torch.nn.functional import conv2d, leaky_relu
from torch.testing import assert_close
from torch_geometric.nn import ChebConv, GATConv, GCNConv, RGCNConv

from kegcl.nn import gcn
from kegcl.nn._kernels.features import Projection, SparseFeatures, dropout
from kegcl.nn.dot_product_attention import DotProductAttention
from kegcl.nn.gat import GraphAttention
from kegcl.nn.graph import GraphBatch
from kegcl.nn.heads import GraphHead, LinkHead, NodeHead
from kegcl.nn.rgcn import RelationalConvolution
from kegcl.nn.star import StarLayer
from kegcl.nn.transformer import CompleteGraphAttention
from tests.factories import random_structure
from tests.oracles import assert_same_function, features

pytestmark = pytest.mark.usefixtures("device")

WIDTHS = {"in_width": 6, "out_width": 4}


def dense(graph, edges=slice(None)):
    """A[t, s] counts the edges s → t."""
    source, target = graph.edge_index[:, edges]
    zeros = torch.zeros(graph.node_count, graph.node_count, dtype=torch.float64)
    return zeros.index_put((target, source), zeros.new_ones(()), accumulate=True)


def normalized(matrix):
    scale = matrix.sum(dim=1).rsqrt().nan_to_num(posinf=0)
    return scale[:, None] * matrix * scale


def undirected():
    graph = random_structure(edges=12)
    return GraphBatch.untyped(torch.cat([graph.edge_index, graph.edge_index.flip(0)], dim=1), 12)


# For each Θ, what multiplies X Θ, from the adjacency matrix, its normalised form and the identity.
PROPAGATIONS = {
    "gcn": (gcn.GraphConvolution, {}, lambda a, s, i: [normalized(a + i)]),
    "first order": (gcn.FirstOrderConvolution, {}, lambda a, s, i: [i, s]),
    "single parameter": (gcn.SingleParameterConvolution, {}, lambda a, s, i: [i + s]),
    "first-order term": (gcn.FirstOrderTerm, {}, lambda a, s, i: [s]),
    "mlp": (gcn.NoPropagation, {}, lambda a, s, i: [i]),
    "chebyshev 2": (gcn.ChebyshevConvolution, {"order": 2}, lambda a, s, i: [i, -s, 2 * s @ s - i]),
    "chebyshev 3": (
        gcn.ChebyshevConvolution,
        {"order": 3},
        lambda a, s, i: [i, -s, 2 * s @ s - i, 3 * s - 4 * s @ s @ s],
    ),
}


@pytest.mark.parametrize("name", PROPAGATIONS)
def test_convolution_equals_its_formula(name):
    kind, options, matrices = PROPAGATIONS[name]
    graph, x, layer = random_structure(), features(12, 6), kind(**WIDTHS, **options).double()
    terms = matrices(dense(graph), normalized(dense(graph)), torch.eye(12).double())
    thetas = layer.project.weight.split(4)
    expected = sum(term @ x @ theta.T for term, theta in zip(terms, thetas, strict=True))
    assert_same_function(layer(x, graph), expected, [x, *layer.parameters()])


def test_gcn_equals_pygs():
    graph, x, layer = undirected(), features(12, 6), gcn.GraphConvolution(**WIDTHS).double()
    weights = {"lin.weight": layer.project.weight}
    expected = functional_call(GCNConv(6, 4, bias=False), weights, (x, graph.edge_index))
    assert_close(layer(x, graph), expected)


def test_chebyshev_equals_pygs_with_one_more_term_than_its_order():
    graph, x = undirected(), features(12, 6)
    layer = gcn.ChebyshevConvolution(**WIDTHS, order=3).double()
    weights = {f"lins.{k}.weight": each for k, each in enumerate(layer.project.weight.split(4))}
    pyg, inputs = ChebConv(6, 4, K=4, bias=False), (x, graph.edge_index)
    expected = functional_call(pyg, weights, inputs, {"lambda_max": 2.0})
    assert_close(layer(x, graph), expected)


@pytest.mark.parametrize("options", [{}, {"bases": 3}, {"blocks": 2}])
def test_rgcn_equals_its_formula_and_pygs(options):
    graph, x = random_structure(), features(12, 6)
    layer = RelationalConvolution(**WIDTHS, edge_type_count=5, **options).double()
    matrices = [torch.block_diag(*blocks) for blocks in layer.weight]
    if "bases" in options:
        matrices = [sum(a * v for a, v in zip(row, matrices, strict=True)) for row in layer.mixture]
    expected = x @ layer.self_loop.weight.T
    for relation, matrix in enumerate(matrices):
        edges = dense(graph, graph.edge_type == relation)
        expected = expected + edges / edges.sum(1, keepdim=True).clamp(min=1) @ x @ matrix
    assert_same_function(layer(x, graph), expected, [x, *layer.parameters()])

    pyg = RGCNConv(6, 4, 5, options.get("bases"), options.get("blocks"), bias=False)
    weights = {"weight": layer.weight.squeeze(1), "root": layer.self_loop.weight.T}
    weights |= {"comp": layer.mixture} if "bases" in options else {}
    inputs = x, graph.edge_index, graph.edge_type
    assert_close(layer(x, graph), functional_call(pyg, weights, inputs))


def test_rgcn_on_a_grid_is_a_convolution():
    height, width = 4, 5
    offsets = [each for each in product((-1, 0, 1), repeat=2) if each != (0, 0)]
    edges = torch.tensor(
        [
            ((row + down) * width + column + right, row * width + column, relation)
            for row, column in product(range(height), range(width))
            for relation, (down, right) in enumerate(offsets)
            if 0 <= row + down < height and 0 <= column + right < width
        ]
    ).T
    graph = replace(GraphBatch.untyped(edges[:2], 20), edge_type=edges[2], edge_type_count=8)
    layer, x = RelationalConvolution(**WIDTHS, edge_type_count=8).double(), features(20, 6)
    around = layer.weight[:, 0].transpose(1, 2)
    taps = torch.cat([around[:4], layer.self_loop.weight[None], around[4:]])
    image = x.T.reshape(1, 6, height, width)
    expected = conv2d(image, taps.permute(1, 2, 0).reshape(4, 6, 3, 3), padding=1)
    assert_same_function(layer(x, graph), expected.view(4, 20).T, [x, *layer.parameters()])


@pytest.mark.parametrize("averaged", [False, True])
def test_gat_equals_its_formula_and_pygs(averaged):
    graph, x = random_structure(), features(12, 6)
    layer = GraphAttention(**WIDTHS, heads=2, average_heads=averaged).double()
    torch.nn.init.normal_(layer.bias)
    heads = []
    for weight, (u, v) in zip(layer.project.weight.chunk(2), layer.end_weight, strict=True):
        h = x @ weight.T
        logits = leaky_relu((h @ u)[None] + (h @ v)[:, None], 0.2)
        heads.append((logits + (dense(graph) + torch.eye(12)).log()).softmax(dim=1) @ h)
    expected = (sum(heads) / 2 if averaged else torch.cat(heads, dim=1)) + layer.bias
    assert_same_function(layer(x, graph), expected, [x, *layer.parameters()])

    pyg = GATConv(6, 4 if averaged else 2, heads=2, concat=not averaged)
    u, v = layer.end_weight[None].unbind(2)
    weights = {"lin.weight": layer.project.weight, "att_src": u, "att_dst": v, "bias": layer.bias}
    assert_close(layer(x, graph), functional_call(pyg, weights, (x, graph.edge_index)))


def test_gats_dropout_keeps_the_mean_and_stops_with_training():
    graph, x = random_structure(), features(12, 6)
    layer = GraphAttention(**WIDTHS, heads=2, dropout=0.3).double()
    with torch.no_grad():
        draws = torch.stack([layer(x, graph) for _ in range(400)])
        error = (draws.mean(dim=0) - layer.eval()(x, graph)) / (draws.std(dim=0) / 400**0.5)
    assert error.abs().max() < 4.5


def torchs_attention(projections, biases, output, x, seen):
    weights = {
        "in_proj_weight": projections,
        "in_proj_bias": biases,
        "out_proj.weight": output.weight,
        "out_proj.bias": output.bias,
    }
    return functional_call(torch.nn.MultiheadAttention(8, 2), weights, (x, seen, seen))[0]


def as_torch_would(layer, x, seen):
    projections = torch.cat([layer.query.weight, layer.key.weight, layer.value.weight])
    biases = torch.cat([layer.query.bias, 0 * layer.query.bias, layer.value.bias])
    return torchs_attention(projections, biases, layer.output, x, seen)


def test_complete_graph_layer_is_torchs_multi_head_attention():
    layer, x = CompleteGraphAttention(width=8, heads=2).double(), features(12, 8)
    expected = torchs_attention(layer.project.weight, layer.project.bias, layer.output, x, x)
    assert_same_function(layer(x, random_structure()), expected, [x, *layer.parameters()])


def test_messages_over_every_edge_of_a_complete_graph_are_multi_head_attention():
    layer, x = DotProductAttention(width=8, heads=2).double(), features(6, 8)
    edges = GraphBatch.untyped((1 - torch.eye(6)).nonzero().T, 6).adjacency
    out = layer(x, x, edges, torch.ones(36).double())
    assert_same_function(out, as_torch_would(layer, x, x), [x, *layer.parameters()])


def test_star_layer_on_a_ring_equals_its_formula():
    nodes = torch.arange(6)
    ring = torch.stack([torch.cat([nodes.roll(1), nodes.roll(-1)]), nodes.repeat(2)])
    layer, (h, e, relay) = StarLayer(width=8, heads=2).double(), features(13, 8).split(6)

    def update(part, x, seen):
        return part.norm(as_torch_would(part.attention, x, seen).relu())

    seen = [torch.stack([h[t - 1], h[t], h[(t + 1) % 6], e[t], relay[0]]) for t in range(6)]
    new = torch.cat([update(layer.nodes, h[t, None], seen[t]) for t in range(6)])
    expected = torch.cat([new, update(layer.relay, relay, torch.cat([relay, new]))])
    actual = torch.cat(layer(h, e, relay, GraphBatch.untyped(ring, 6)))
    assert_same_function(actual, expected, [h, e, relay, *layer.parameters()])


def test_sparse_features_give_what_dense_ones_do():
    x = torch.randn(12, 6).double() * (torch.rand(12, 6) < 0.3)
    held = SparseFeatures.from_scipy(sparse.csc_array(x.cpu().numpy()), x.device)
    graph, layer = random_structure(), gcn.GraphConvolution(**WIDTHS).double()
    assert_same_function(layer(held, graph), layer(x, graph), [*layer.parameters()])
    assert set((dropout(held, 0.5, True).values / held.values).tolist()) == {0, 2}
    assert torch.equal(dropout(held, 0.5, False).values, held.values)


@pytest.mark.parametrize("held_sparse", [False, True])
def test_each_head_drops_its_own_inputs(held_sparse):
    project, x = Projection(40, 3, parts=2), torch.eye(40)
    held = (
        SparseFeatures.from_scipy(sparse.eye_array(40, dtype="f4"), x.device) if held_sparse else x
    )
    scale = (project.after_dropout(held, 0.5) / project(x)).round().view(40, 2, 3)
    assert torch.equal(scale, scale[:, :, :1].expand(-1, -1, 3))
    assert set(map(tuple, scale[:, :, 0].tolist())) == {(0, 0), (0, 2), (2, 0), (2, 2)}


def test_heads():
    z = torch.tensor([[1.0, 2], [3, 4], [5, -6]])
    assert NodeHead()(z, torch.tensor([2, 0])).tolist() == [[5, -6], [1, 2]]
    assert LinkHead()(z, torch.tensor([[0, 1], [1, 2]])).tolist() == [11, -9]
    graph = GraphBatch.untyped(torch.zeros(2, 0).long(), 3)
    head, batch = GraphHead(width=2, class_count=3), torch.tensor([0, 2, 0])
    logits = head.classify(z)
    expected = torch.stack([(logits[0] + logits[2]) / 2, head.classify.bias, logits[1]])
    assert_close(head(z, replace(graph, batch=batch, graph_count=3)), expected)

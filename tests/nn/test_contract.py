"""What every graph layer and every encoder must do."""

from dataclasses import replace
from functools import partial

import pytest
import torch
from torch.testing import assert_close

from encoders.example import MeanEncoder
from kegcl.nn import gcn
from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.encoders import ENCODERS, GraphEncoder
from kegcl.nn.gat import GraphAttention
from kegcl.nn.graph import edge_kind_count
from kegcl.nn.rgcn import RelationalConvolution
from tests.factories import random_structure
from tests.oracles import assert_same_function, features

pytestmark = pytest.mark.usefixtures("device")

WIDTHS = {"in_width": 8, "out_width": 8}
SIZES = {"width": 8, "layers": 2, "heads": 2, "node_type_count": 3, "edge_type_count": 5}
RELATIONAL = partial(RelationalConvolution, **WIDTHS, edge_type_count=5)
FAMILY = {
    "gcn layer": partial(gcn.GraphConvolution, **WIDTHS),
    "chebyshev 2": partial(gcn.ChebyshevConvolution, **WIDTHS, order=2),
    "chebyshev 3": partial(gcn.ChebyshevConvolution, **WIDTHS, order=3),
    "first order": partial(gcn.FirstOrderConvolution, **WIDTHS),
    "single parameter": partial(gcn.SingleParameterConvolution, **WIDTHS),
    "first-order term": partial(gcn.FirstOrderTerm, **WIDTHS),
    "mlp": partial(gcn.NoPropagation, **WIDTHS),
    "rgcn layer": RELATIONAL,
    "rgcn bases": partial(RELATIONAL, bases=2),
    "rgcn blocks": partial(RELATIONAL, blocks=2),
    "gat layer": partial(GraphAttention, **WIDTHS, heads=2),
    "gat averaged": partial(GraphAttention, **WIDTHS, heads=3, average_heads=True),
    "edge kinds": partial(
        EdgeKindAttention, width=8, heads=2, edge_kind_count=edge_kind_count(3, 5)
    ),
    "example": partial(MeanEncoder, **SIZES),
} | {name: partial(kind, **SIZES) for name, kind in ENCODERS.items()}
READ_NO_EDGES = {"mlp", "transformer"}
REACH_EVERY_NODE = {"transformer", "star"}


@pytest.fixture(params=FAMILY)
def name(request):
    return request.param


@pytest.fixture
def module(name, device):
    return FAMILY[name]().double()


def keeping(graph, nodes):
    """The subgraph on `nodes`, which are numbered anew in that order."""
    number = torch.full((graph.node_count,), -1).scatter(0, nodes, torch.arange(len(nodes)))
    edge_index = number[graph.edge_index]
    edges = (edge_index >= 0).all(dim=0)
    return replace(
        graph,
        edge_index=edge_index[:, edges],
        edge_type=graph.edge_type[edges],
        node_type=graph.node_type[nodes],
        batch=graph.batch[nodes],
    )


def with_edges(graph, edges):
    return replace(graph, edge_index=graph.edge_index[:, edges], edge_type=graph.edge_type[edges])


def test_renumbering_nodes_and_edges_only_reorders_the_output(module):
    graph, x, order = random_structure(), features(12, 8), torch.randperm(12)
    shuffled = with_edges(keeping(graph, order), torch.randperm(40))
    assert_same_function(module(x[order], shuffled), module(x, graph)[order], [x])


def test_graphs_of_a_batch_do_not_affect_each_other(module):
    one, other, x = random_structure(), random_structure(7, 15), features(19, 8)
    both = replace(
        one,
        edge_index=torch.cat([one.edge_index, other.edge_index + 12], dim=1),
        edge_type=torch.cat([one.edge_type, other.edge_type]),
        node_type=torch.cat([one.node_type, other.node_type]),
        batch=torch.cat([one.batch, other.batch + 2]),  # graph 1 is empty
        graph_count=3,
    )
    order = torch.randperm(19)  # nor need a graph's nodes stand together
    alone = torch.cat([module(x[:12], one), module(x[12:], other)])
    assert_same_function(module(x[order], keeping(both, order)), alone[order], [x])


def test_an_isolated_node_is_finite_and_hears_from_no_other(module, name):
    graph, x = random_structure(), features(12, 8)
    out = module(x, graph)
    (gradient,) = torch.autograd.grad(out[-1] @ torch.randn_like(out[-1]), x)
    assert out.isfinite().all()
    assert gradient.isfinite().all()
    assert bool(gradient[:-1].any()) == (name in REACH_EVERY_NODE)


@pytest.mark.parametrize("nodes", [0, 1, 5])
def test_graphs_without_edges_or_nodes(module, nodes):
    graph = with_edges(keeping(random_structure(), torch.arange(nodes)), slice(0))
    out = module(features(nodes, 8), graph)
    out.sum().backward()
    assert out.shape == (nodes, 8)
    assert out.isfinite().all()
    # Distributed training stalls on a weight that gets no gradient.
    assert all(weight.grad.isfinite().all() for weight in module.parameters())


@pytest.mark.parametrize("kind", [torch.bool, torch.float64])
def test_masking_edges_equals_removing_them(module, kind):
    graph, x, mask = random_structure(), features(12, 8), torch.rand(40) < 0.5
    module(x, graph)  # what the whole graph has kept must not leak into the masked one
    masked, smaller = module(x, graph, mask.to(kind)), module(x, with_edges(graph, mask))
    assert_same_function(masked, smaller, [x, *module.parameters()])


def test_a_float_mask_shows_how_much_each_edge_matters(module, name):
    graph, x, weight = random_structure(), features(12, 8), torch.ones(40).double().requires_grad_()
    out = module(x, graph, weight)
    assert_close(out, module(x, graph))
    (gradient,) = torch.autograd.grad(out, weight, torch.randn_like(out), materialize_grads=True)
    assert gradient.isfinite().all()
    assert (gradient.abs().gt(1e-9).sum() > 30) == (name not in READ_NO_EDGES)


@pytest.mark.parametrize("name", [name for name in FAMILY if name in (*ENCODERS, "example")])
def test_an_encoder_ignores_dropped_nodes(module):
    assert isinstance(module, GraphEncoder)
    graph, x, kept = random_structure(), features(12, 8), torch.arange(12) % 3 > 0
    masked = module(x, graph, kept[graph.edge_index].all(dim=0), kept)
    assert masked.isfinite().all()
    assert_same_function(masked[kept], module(x[kept], keeping(graph, kept.nonzero()[:, 0])), [x])

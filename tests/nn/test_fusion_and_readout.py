from dataclasses import replace

import torch
from torch.testing import assert_close

from kegcl.nn.fusion import AttentiveFusion
from kegcl.nn.readout import MeanReadout, TypedReadout
from tests.factories import random_structure


def test_fusion_equals_its_formula_graph_by_graph():
    fusion, x, z = AttentiveFusion(text_width=3, width=4), torch.randn(5, 4), torch.randn(3, 3)
    expected = [
        len(nodes) * (nodes @ fusion.query(text) / 2).softmax(0).unsqueeze(1) * nodes
        for nodes, text in zip(x.split([3, 0, 2]), z, strict=True)
    ]
    assert_close(fusion(x, z, torch.tensor([0, 0, 0, 2, 2])), torch.cat(expected))


def test_readout_averages_the_nodes_that_stay():
    x, mask = torch.randn(5, 2), torch.tensor([1, 1, 0, 1, 1]).bool()
    graph = replace(
        random_structure(5, 0),
        batch=torch.tensor([0, 0, 0, 1, 1]),
        graph_count=2,
    )
    assert_close(MeanReadout()(x, graph, mask), torch.stack([x[:2].mean(0), x[3:].mean(0)]))


def test_typed_readout_averages_each_type_apart():
    x, mask = torch.randn(5, 2), torch.tensor([1, 1, 0, 1, 1]).bool()
    graph = replace(
        random_structure(5, 0),
        batch=torch.tensor([0, 0, 0, 1, 1]),
        node_type=torch.tensor([0, 1, 1, 1, 1]),
        graph_count=2,
        node_type_count=2,
    )
    readout = TypedReadout(width=2, node_type_count=2)
    means = torch.stack([torch.cat([x[0], x[1]]), torch.cat([torch.zeros(2), x[3:].mean(0)])])
    assert_close(readout(x, graph, mask), readout.combine(means))

import pytest
import torch

from kegcl.nn.augmentation import AdaptiveAugmentation, drop_probability, node_importance


def test_importance_scales_each_term_within_its_graph():
    x = torch.tensor([[1.0, 0], [0, 1], [-1, 0], [5, 5], [1, 1]])
    context, batch = torch.tensor([[2.0, 0], [0, 1]]), torch.tensor([0, 0, 0, 1, 1])
    importance = node_importance(x, context, torch.tensor([0.2, 0.6, 0.3, 0.9, 0.1]), batch)
    assert importance.tolist() == pytest.approx([0 + 1, 1 + 0.5, 0.25 + 0, 1 + 0, 0 + 0])


def test_drop_probability_follows_the_formula_with_its_limit_and_ties():
    importance = torch.tensor([2.0, 2.0, 1.5, 0.5, 0.1, 0.1, 0.1])
    batch = torch.tensor([0, 0, 0, 0, 1, 1, 1])
    chance = drop_probability(importance, batch, 2, rate=0.3, limit=0.7)
    assert chance.tolist() == pytest.approx([0, 0, 0.3, 0.7, 0.3, 0.3, 0.3])


def sample_chains(node_drop, edge_drop, copies=5000):
    """Masks for many copies of the chain 0-1-2-3-4, whose node 0 is protected."""
    first = 5 * torch.arange(copies).unsqueeze(1)
    source = (first + torch.arange(4)).flatten()
    nodes, edges = AdaptiveAugmentation(
        node_drop=node_drop, edge_drop=edge_drop, max_drop=0.7
    ).sample(
        torch.tensor([0.0, 0.0, 1.0, 2.0, 2.0]).repeat(copies),
        torch.stack([source, source + 1]),
        torch.arange(copies).repeat_interleave(5),
        graph_count=copies,
        protected=torch.arange(5 * copies) % 5 == 0,
    )
    return nodes.view(copies, 5), edges.view(copies, 4)


def test_unimportant_nodes_drop_more_often_and_protected_ones_never():
    nodes, edges = sample_chains(node_drop=0.2, edge_drop=0)
    assert nodes[:, 0].all()
    assert (~nodes).float().mean(0).tolist() == pytest.approx([0, 0.4, 0.2, 0, 0], abs=0.02)
    assert torch.equal(edges, nodes[:, :-1] & nodes[:, 1:])


def test_edges_drop_by_the_mean_importance_of_their_ends():
    nodes, edges = sample_chains(node_drop=0, edge_drop=0.2)
    assert nodes.all()
    assert (~edges).float().mean(0).tolist() == pytest.approx([0.4, 0.3, 0.1, 0], abs=0.02)

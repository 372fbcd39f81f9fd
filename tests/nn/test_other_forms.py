"""The layers and losses that are alternatives to KE-GCL's own, against their formulas."""

from dataclasses import replace
from math import exp, log
from statistics import fmean

import pytest
import torch
from torch.testing import assert_close

from kegcl.nn._forms.contrasts import removal_contrast, right_contrast, text_contrast
from kegcl.nn._forms.relation_messages import EdgeTypeVectors, RelationMessages
from kegcl.nn._forms.token_attention import TokenAttention
from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.graph import edge_kind_count
from tests.factories import random_structure
from tests.nn.test_contrastive import AUGMENTED, VIEW, by_formula

BATCH = {"question": torch.tensor([0, 0, 0, 1, 1]), "correct": torch.tensor([0, 4])}


def right(view=VIEW, augmented=AUGMENTED, wrong=(0, 1, 1, 1, 0), beta=2.0):
    wrong = torch.tensor(wrong, dtype=torch.bool)
    return right_contrast(
        view, augmented, **BATCH, wrong=wrong, hard_negative_weight=beta, temperature=0.5
    )


@pytest.mark.parametrize("beta", [0.0, 2.0])
def test_right_contrast_equals_a_case_worked_from_the_formula(beta):
    terms = [by_formula(positive, [0, 0.6], [1], beta) for positive in (0.8, 0.6)]
    terms += [by_formula(positive, [0], [-1, 0.8], beta) for positive in (0.6, 0.8)]
    assert right(beta=beta).item() == pytest.approx(fmean(terms))


def test_right_contrast_rewards_a_perfect_split_of_right_and_wrong():
    split, unrelated = torch.tensor([[1.0], [-1], [-1], [-1], [1]]), torch.eye(5)
    assert right(split, split) < 0.1 * right(unrelated, unrelated)


def test_right_contrast_without_a_negative_is_zero_and_has_a_gradient():
    view = VIEW.clone().requires_grad_()
    (loss := right(view, wrong=[0] * 5)).backward()
    assert loss == 0
    assert view.grad.isfinite().all()


def test_text_contrast_equals_a_case_worked_from_the_formula():
    text, graph = torch.tensor([[2.0, 0], [0, 1]]), torch.tensor([[3.0, 4], [0, 5]])
    pairs = [(0.6, 0), (1, 0.8), (0.6, 0.8), (1, 0)]
    expected = fmean(by_formula(own, [], [other], 0) for own, other in pairs)
    assert text_contrast(text, graph, temperature=0.5).item() == pytest.approx(expected)


def test_removal_contrast_counts_only_right_choices_that_had_a_fact():
    scores, without = torch.tensor([2.0, 9, 9, 9, 0]), torch.tensor([0.5, 0, 0, 0, 7])
    had = torch.tensor([1.0, 1, 1, 1, 0])
    found = removal_contrast(scores, without, had, correct=BATCH["correct"])
    assert found.item() == pytest.approx(log(1 + exp(-1.5)))
    assert removal_contrast(scores, without, 0 * had, correct=BATCH["correct"]) == 0


def test_relation_messages_start_as_plain_attention_and_then_follow_their_formula():
    torch.manual_seed(0)
    graph = replace(random_structure(), _type_vectors=(e := torch.randn(5, 8)))
    sizes = {"width": 8, "heads": 2, "edge_kind_count": edge_kind_count(3, 5)}
    layer, plain, x = RelationMessages(**sizes), EdgeKindAttention(**sizes), torch.randn(12, 8)
    plain.load_state_dict(layer.state_dict(), strict=False)
    assert_close(layer(x, graph), plain(x, graph))

    torch.nn.init.normal_(layer.modulation)
    kept, (gain, shift) = torch.rand(40) > 0.3, layer.modulation
    values, expected = layer.project(x).view(12, 2, 4), torch.zeros(12, 2, 4)
    edges = zip(*graph.edge_index[:, kept], e[graph.edge_type[kept]], strict=True)
    edges = [*edges, *((node, node, torch.zeros(8)) for node in range(12))]
    for target in range(12):
        own = [(source, vector) for source, end, vector in edges if end == target]
        ends = [torch.stack([values[source], values[target]], dim=1) for source, _ in own]
        logits = torch.stack([(each * layer.end_weight).sum(dim=(1, 2)) for each in ends])
        alphas = torch.nn.functional.leaky_relu(logits, 0.2).softmax(dim=0)
        for alpha, (source, vector) in zip(alphas, own, strict=True):
            message = (1 + gain @ vector) * values[source].flatten() + shift @ vector
            expected[target] += alpha[:, None] * message.view(2, 4)
    assert_close(layer(x, graph, kept), expected.flatten(1))


def test_an_edge_type_has_the_vector_of_its_name_wherever_it_stands():
    torch.manual_seed(0)
    layer, names = EdgeTypeVectors(name_width=6, width=4, context_types=2), torch.randn(3, 6)
    vectors = layer(names)
    assert_close(layer(names.flip(0)), vectors[[2, 1, 0, 3, 4, 7, 6, 5, 8, 9]])
    assert not torch.allclose(vectors[:3], vectors[5:8])


def test_token_attention_of_a_batch_is_that_of_each_graph_with_only_what_it_may_see():
    torch.manual_seed(0)
    owner = torch.tensor([0, 1, 2, 0, 1, 2, 0, 0, 0, 2, 0, 1])
    graph = replace(random_structure(), batch=owner, graph_count=3)
    layer, x, t = (
        TokenAttention(text_width=8, width=8, heads=2),
        torch.randn(12, 8),
        torch.randn(3, 5, 8),
    )
    visible, kept = torch.arange(5) < torch.tensor([[5], [2], [3]]), torch.arange(12) < 9
    nodes = layer.inform_nodes(x, graph, t, visible)
    summaries = layer.inform_tokens(x, graph, t, visible, kept)
    for at in range(3):
        own, tokens, left = x[owner == at], t[at, visible[at]], x[(owner == at) & kept]
        assert_close(nodes[owner == at], own + layer.to_tokens(own, tokens, tokens)[0])
        s = layer.to_nodes(tokens, left, left)[0]
        assert_close(summaries[at], layer.compare(torch.cat([tokens, s, tokens * s], 1)).mean(0))

"""The other forms of contrast and of the graph side, and the settings in which they are tested."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import kegcl
from kegcl.errors import KegclError
from kegcl.knowledge._noise import with_noise
from kegcl.qa._answering.explanation import EdgeEffects
from kegcl.qa._data.subgraphs import NodeType
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.scoring import score_batch
from kegcl.qa._modeling.training import new_model, train_model
from kegcl.qa._prepare.facts import best_facts
from tests.factories import all_facts, graph_of, question, random_examples, tiny_params

ASKED = question("What is cheese made of?", ["milk", "wood", "sand"])
LAYERS = {"token_attention": True, "relation_messages": True, "type_vectors": True}


@pytest.fixture(scope="module")
def examples(tiny_lm):
    return random_examples(tiny_lm)


@pytest.fixture(scope="module")
def run(tiny_lm):
    """With every form at once."""
    params = tiny_params(
        tiny_lm,
        graph=LAYERS | {"noise": 0.3},
        retrieve={"definitions": True, "max_nodes": 16},
        context={"facts": 2},
        lm={"layout": "open"},
        contrast={"form": "text", "pretraining_epochs": 1},
        train={"label_share": 0.5},
    )
    data = kegcl.prepare(params)
    return data, kegcl.train(data)


def test_a_saved_model_scores_new_questions_as_prepared_ones(run, tmp_path):
    data, model = run
    model.save(tmp_path / "model")
    loaded, stored = kegcl.load(tmp_path / "model"), kegcl.evaluate(model, data)
    for asked, scores in zip(
        data.questions.split("dev")[:4], stored.predictions["scores"], strict=False
    ):
        assert loaded.answer_many([asked])[0].scores == pytest.approx(scores, abs=1e-4)


def test_a_node_has_the_vector_of_its_definition_after_that_of_its_name(run):
    held = run[1]._knowledge
    for known in (held.known, None):
        fresh = kegcl.load(run[1]._folder)._knowledge.without_fact(("cheese", "made of", "milk"))
        del fresh.preprocessor
        fresh.known = known
        vectors = fresh.prepare([ASKED])[0].subgraphs.vectors
        (found,) = vectors.of(np.array([held.graph.concepts.index("milk")]))
        gloss = held.preprocessor._retriever._senses[0].listed_senses("milk")[0].gloss
        expected = held.encoder.encode(["milk", " ".join(gloss.split()[:20])]).flatten()
        assert found == pytest.approx(expected, abs=1e-3)
    assert not held.known.vectors[:, 32:].any(axis=1).all()


def test_removing_a_fact_under_token_attention_is_scoring_without_it(run):
    network, held = run[1]._model, run[1]._knowledge
    findings, examples = held.prepare([ASKED])
    facts, scored = best_facts(findings, 2), score_batch(network, examples, np.array([0]))
    stated, unstated = facts[0][0].edge, len(findings.subgraphs.head[1]) - 1
    removals = [(0, stated), (1, unstated)]
    drops = EdgeEffects(network, examples, 0, scored).drops([(at, [e]) for at, e in removals])
    for (at, edge), drop in zip(removals, drops, strict=True):
        fewer = [[f for f in each if (row, f.edge) != (at, edge)] for row, each in enumerate(facts)]
        kept = (
            np.arange(len(findings.subgraphs.head.values))
            != findings.subgraphs.head.offsets[at] + edge
        )
        columns = {
            n: getattr(findings.subgraphs, n).where(kept) for n in ("head", "tail", "relation")
        }
        without = Examples(
            [ASKED],
            held.builder.build([ASKED], findings.descriptions, fewer),
            replace(findings.subgraphs, **columns),
        )
        expected = scored.scores[at] - score_batch(network, without, np.array([0])).scores[at]
        assert drop == pytest.approx(expected.item(), abs=1e-6)
    assert abs(drops[0]) > 1e-5


@pytest.mark.parametrize("layout", ["pair", "packed"])
def test_under_token_attention_a_choice_sees_no_other(tiny_lm, layout):
    params = tiny_params(tiny_lm, graph=LAYERS, lm={"layout": layout}, retrieve={"max_nodes": 8})
    model = kegcl.train(kegcl.prepare(params), {"train.label_share": 0.1})
    alone, beside = (
        model.answer(ASKED.text, ["milk", *rest]) for rest in (["wood"], ["hot sand", "a"])
    )
    assert alone.scores[0] == pytest.approx(beside.scores[0], abs=1e-5)


@pytest.mark.parametrize(
    "changes",
    [
        *({"graph": {name: True}} for name in LAYERS),
        {"contrast": {"form": "text"}},
    ],
)
def test_a_form_changes_no_other_first_weight(tiny_lm, examples, changes):
    usual = new_model(tiny_params(tiny_lm), examples).state_dict()
    other = new_model(tiny_params(tiny_lm, **changes), examples).state_dict()
    assert other.keys() > usual.keys()
    assert_close({name: other[name] for name in usual}, dict(usual), rtol=0, atol=0)


@pytest.mark.parametrize("form", ["text", "right", "connecting"])
def test_each_contrast_can_be_learnt_and_leaves_no_weight_without_a_gradient(
    tiny_lm, examples, form
):
    model = new_model(tiny_params(tiny_lm, contrast={"form": form}), examples).train()
    batch, optimiser, losses = (
        examples.batch(np.arange(8)),
        torch.optim.Adam(model.parameters(), 3e-3),
        [],
    )
    model(batch)["loss"].backward()
    assert all(each.grad is not None for each in model.parameters() if each.requires_grad)
    for _ in range(25):
        optimiser.zero_grad()
        (loss := model(batch)["contrastive"]).backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < 0.7 * losses[0]


def test_the_graph_that_is_matched_with_a_text_has_not_read_it(tiny_lm, examples):
    model = new_model(tiny_params(tiny_lm, contrast={"form": "text"}), examples).eval()
    graphs = (batch := examples.batch(np.arange(4))).graphs
    first, second = (
        model._contrasted(torch.randn(len(batch.question), 32), None, graphs) for _ in "ab"
    )
    assert torch.equal(first[2], second[2])
    assert not torch.allclose(first[0], second[0])


def test_connecting_facts_are_those_with_one_end_in_the_choice(examples):
    stored, graphs = examples.subgraphs, examples.batch(np.array([0])).graphs
    expected = [
        (stored.node_type[pair][head] == NodeType.ANSWER)
        != (stored.node_type[pair][tail] == NodeType.ANSWER)
        for pair in examples.pairs(np.array([0]))
        for head, tail in zip(stored.head[pair], stored.tail[pair], strict=True)
    ]
    assert any(expected)
    assert graphs._connecting().tolist() == expected + [False] * (
        len(graphs.edge_type) - len(expected)
    )


@pytest.mark.parametrize("keeps", [True, False])
def test_the_second_view_loses_concepts_of_the_question_only_when_told_to(tiny_lm, examples, keeps):
    augment = {"keep_question": keeps, "node_drop": 0.7, "adaptive": False}
    model, masks = new_model(tiny_params(tiny_lm, augment=augment), examples).train(), []
    model.reasoner.encoder.register_forward_pre_hook(lambda _, given: masks.append(given[3]))
    model(batch := examples.batch(np.arange(8)))
    lost = {*batch.graphs.node_type[~masks[1]].tolist()}
    assert lost == {NodeType.BRIDGE, *[NodeType.QUESTION] * (not keeps)}


def test_training_reads_only_its_share_of_the_labels_even_with_pretraining(tiny_lm, examples):
    params = tiny_params(tiny_lm, train={"label_share": 0.25}, contrast={"pretraining_epochs": 1})
    used = {each.id for each in examples._share(0.25, params.seed).questions}
    assert len(used) == 6
    assert used < {each.id for each in examples._share(0.5, params.seed).questions}

    def weights(changed, params=params):
        answers = {
            each.id: (answer + (each.id in changed)) % len(each.choices)
            for each, answer in zip(examples.questions, examples.answers, strict=True)
        }
        train = Examples(examples.questions, examples.contexts, examples.subgraphs, answers)
        return train_model(params, train, examples, device="cpu")[0].reasoner.project_vector.weight

    usual = weights(set())
    assert torch.equal(weights({each.id for each in examples.questions} - used), usual)
    assert not torch.equal(weights(used), usual)
    assert not torch.equal(weights(set(), tiny_params(tiny_lm, train={"label_share": 0.25})), usual)


def test_noise_adds_its_share_of_plausible_facts_and_keeps_every_true_one():
    random = np.random.default_rng(0)
    rows = [
        (f"{r}h{a}", r, f"{r}t{b}") for r in "xy" for a, b in random.integers(40, size=(150, 2))
    ]
    graph = graph_of(rows)
    noisy = with_noise(replace(graph, sources=("mine",), source=0 * graph.relation), 1 / 3)
    facts, true = all_facts(noisy), {*all_facts(graph)}
    assert len({*facts}) == len(facts) == pytest.approx(1.5 * len(true), abs=0.5)
    assert {each for each in facts if each.source == "mine"} == true
    assert {each.source for each in facts} == {"mine", "noise"}
    assert all(each.head[0] == each.relation == each.tail[0] for each in facts)
    ends = Counter(end for each in facts for end in (each.head, each.tail))
    assert dict(zip(noisy.concepts, noisy.degree.tolist(), strict=True)) == ends
    assert noisy.find_edges(noisy.head, noisy.tail, noisy.relation).tolist() == [*range(len(facts))]


def test_noise_that_has_no_room_is_refused():
    with pytest.raises(KegclError, match="too small or too dense"):
        with_noise(graph_of([("a", "r", "b"), ("c", "s", "d")]), 0.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"graph.token_attention": True, "lm.frozen": True}, "keeps no tokens"),
        ({"graph.relation_messages": True, "graph.encoder": "gat"}, "only graph.encoder: kegcl"),
    ],
)
def test_a_form_that_would_do_nothing_is_refused(changes, message):
    with pytest.raises(KegclError, match=message):
        kegcl.load_preset("sample", changes)

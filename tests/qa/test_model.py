import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from torch.testing import assert_close

from kegcl.errors import KegclError
from kegcl.qa._data.predictions import Prediction, summarize
from kegcl.qa._data.subgraphs import NodeType
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model_folder import load_qa_model, save_qa_model
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.training import new_model, train_model
from tests.factories import question, random_examples, tiny_params

on_cpu = pytest.mark.skipif(torch.cuda.is_available(), reason="only CPU training is deterministic")


@pytest.fixture(scope="module")
def examples(tiny_lm):
    return random_examples(tiny_lm)


def scores(model, examples, batch_size=8):
    return np.concatenate([each.scores for each in predict(model, examples, batch_size=batch_size)])


def losses(model, examples):
    return model.train()(examples.batch(np.arange(8)))


def learning(model):
    return {name for name, p in model.named_parameters() if p.grad is not None and p.grad.any()}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"lm": {"pooling": "first"}},
        {"graph": {"encoder": "none"}},
    ],
)
def test_a_prediction_does_not_depend_on_its_batch_mates(tiny_lm, examples, changes):
    model = new_model(tiny_params(tiny_lm, **changes), examples)
    alone = scores(model, examples, batch_size=1)
    assert scores(model, examples, batch_size=24) == pytest.approx(alone, abs=1e-6)
    assert alone.std() > 1e-4


def test_batch_joins_the_context_node_to_grounded_concepts_and_adds_inverses(examples):
    graph, stored = examples.batch(np.array([0])).graphs.structure(), examples.subgraphs
    first, context = len(stored.concept[0]), len(graph.batch) - graph.graph_count + 1
    edges = zip(stored.head[1], stored.relation[1], stored.tail[1], strict=True)
    expected = [(first + head, relation, first + tail) for head, relation, tail in edges]
    expected += [
        (context, {NodeType.ANSWER: 3, NodeType.QUESTION: 4}[kind], first + node)
        for node, kind in enumerate(stored.node_type[1])
        if kind != NodeType.BRIDGE
    ]
    expected += [(tail, relation + 5, head) for head, relation, tail in expected]
    source, target = graph.edge_index
    found = torch.stack([source, graph.edge_type, target]).T[graph.batch[source] == 1]
    assert sorted(map(tuple, found.tolist())) == sorted(expected)
    assert graph.node_type[context] == NodeType.CONTEXT


def test_a_choice_that_repeats_the_right_one_is_no_negative(examples):
    first, *others = examples.questions
    repeated = replace(first, choices=["same", "same", *first.choices[2:]])
    answers = {each.id: 0 for each in examples.questions}
    batch = Examples([repeated, *others], examples.contexts, None, answers).batch(np.array([0]))
    assert batch.wrong.tolist() == [False, False] + [True] * (len(first.choices) - 2)


def test_each_epoch_has_every_question_once_in_a_new_order(examples):
    first, second = (np.concatenate(examples.plan(5, shuffle_seed=[0, n])) for n in (1, 2))
    assert sorted(first) == sorted(second) == list(range(24))
    assert first.tolist() != second.tolist()


def test_loss_adds_lambda_times_the_contrast_and_reaches_every_part(tiny_lm, examples):
    model = new_model(tiny_params(tiny_lm, lambda_=0.3), examples)
    parts = losses(model, examples)
    assert parts["contrastive"] > 0
    assert_close(parts["loss"], parts["cross_entropy"] + 0.3 * parts["contrastive"])
    parts["loss"].backward()
    assert learning(model) == {name for name, p in model.named_parameters() if p.requires_grad}


@pytest.mark.parametrize(("weight", "views"), [(0, 1), (0.1, 2)])
def test_second_view_needs_lambda_and_drops_edges_with_their_inverses(
    tiny_lm, examples, weight, views
):
    model, calls = new_model(tiny_params(tiny_lm, lambda_=weight), examples), []
    model.reasoner.readout.register_forward_pre_hook(lambda _, inputs: calls.append(inputs))
    model.reasoner.encoder.register_forward_pre_hook(lambda _, inputs: calls.append(inputs))
    losses(model, examples)
    assert len(calls) == 2 * views
    if views == 2:
        (_, graph, edge_mask, _), (_, _, node_mask) = calls[2:]
        assert torch.equal(*edge_mask.chunk(2))
        assert not node_mask.all()
        assert node_mask[graph.node_type != NodeType.BRIDGE].all()


@pytest.mark.parametrize(
    ("lm", "layers"), [({"frozen": True}, set()), ({"frozen_layers": 1}, {"encoder.layer.1"})]
)
def test_frozen_parts_get_no_gradient(tiny_lm, examples, lm, layers):
    model = new_model(tiny_params(tiny_lm, lm=lm), examples)
    losses(model, examples)["loss"].backward()
    names = [name.split(".")[2:5] for name in learning(model) if name.startswith("text.")]
    assert set(map(".".join, names)) == layers
    assert model.text.lm.training == bool(layers)


def test_freezing_more_layers_than_exist_names_the_parameter(tiny_lm, examples):
    with pytest.raises(KegclError, match=r"lm\.frozen_layers: .* has 2 layers"):
        new_model(tiny_params(tiny_lm, lm={"frozen_layers": 3}), examples)


def test_learns_an_answer_that_only_the_graph_holds(tiny_lm):
    train, dev = random_examples(tiny_lm, 96), random_examples(tiny_lm, 60, seed=1)

    def accuracy(encoder):
        graph = {"encoder": encoder, "learning_rate": 0.01}
        params = tiny_params(
            tiny_lm, graph=graph, train={"epochs": 5, "batch_size": 8, "patience": 5}
        )
        model, _ = train_model(params, train, dev)
        return summarize(predict(model, dev, batch_size=8))["accuracy"]

    assert accuracy("kegcl") > 0.95
    assert accuracy("none") < 0.5


def test_questions_with_nothing_grounded_train(tiny_lm):
    empty = random_examples(tiny_lm, max_nodes=0)
    params = tiny_params(tiny_lm)
    model, history = train_model(params, empty, empty)
    assert np.isfinite([point["loss"] for point in history.steps]).all()
    assert np.isfinite(scores(model, empty)).all()
    assert not np.allclose(scores(model, empty), scores(new_model(params, empty), empty))


@on_cpu
def test_the_same_seed_gives_the_same_weights(tiny_lm):
    # Large enough for torch to split its loops between threads.
    large = random_examples(tiny_lm, 32, max_nodes=100)
    first, again, other = (
        train_model(tiny_params(tiny_lm, seed=seed, lm={"dropout": 0.1}), large, large)[0]
        for seed in (1, 1, 2)
    )
    assert_close(first.state_dict(), again.state_dict(), rtol=0, atol=0)
    assert not np.allclose(scores(first, large), scores(other, large))


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "distilbert", "electra", "albert", "mpnet", "modernbert"]
)
def test_any_encoder_trains_and_reloads_with_the_same_scores(tiny_lm, examples, tmp_path, kind):
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=60, pad_token_id=0, **shape)
    model = new_model(tiny_params(tiny_lm), examples, lm=transformers.AutoModel.from_config(config))
    losses(model, examples)["loss"].backward()
    assert any(name.startswith("text.lm") for name in learning(model))
    save_qa_model(tmp_path, model, transformers.AutoTokenizer.from_pretrained(tiny_lm))
    assert scores(load_qa_model(tmp_path), examples).tolist() == scores(model, examples).tolist()


def test_damaged_or_newer_model_is_refused(tiny_lm, examples, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_lm)
    save_qa_model(tmp_path, new_model(tiny_params(tiny_lm), examples), tokenizer)
    weights, header = tmp_path / "model.safetensors", tmp_path / "model.json"
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(KegclError, match="damaged model"):
        load_qa_model(tmp_path)
    header.write_text(json.dumps(json.loads(header.read_text()) | {"version": 99}))
    with pytest.raises(KegclError, match="model format 99 is newer"):
        load_qa_model(tmp_path)


def test_summary_is_accuracy_and_cross_entropy():
    predictions = [
        Prediction(question("?", "aA"), np.log([1, 3]), 0),
        Prediction(question("?", "aba"), np.log([2, 1, 2]), 2),
        Prediction(question("?", "ab"), np.zeros(2), None),
    ]
    expected = {"accuracy": 0.5, "loss": -(np.log(1 / 4) + np.log(2 / 5)) / 2}
    assert summarize(predictions) == pytest.approx(expected)


@pytest.mark.gpu
def test_cuda_gives_the_cpus_scores_and_gradients(tiny_lm, examples):
    still = {"augment": {"node_drop": 0, "edge_drop": 0}, "scorer": {"dropout": 0}}
    results = []
    for device in ("cpu", "cuda"):
        model = new_model(tiny_params(tiny_lm, **still), examples).to(device)
        model.train()(examples.batch(np.arange(8)).to(torch.device(device)))["loss"].backward()
        gradients = [p.grad.cpu() for p in model.parameters() if p.requires_grad]
        results.append([torch.from_numpy(scores(model, examples)), *gradients])
    assert_close(*results, rtol=1e-3, atol=1e-5)


@pytest.mark.gpu
def test_trains_on_cuda_in_mixed_precision(tiny_lm, examples):
    train = {"epochs": 10, "batch_size": 4, "patience": 10, "precision": "auto"}
    params = tiny_params(tiny_lm, graph={"learning_rate": 0.01}, train=train)
    model, history = train_model(params, examples, examples)
    assert next(model.parameters()).is_cuda
    assert history.epochs[-1]["dev_accuracy"] > 0.9

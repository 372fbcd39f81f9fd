"""The parameters that take a part of the method away, and those that only change its cost."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import kegcl
from kegcl.errors import KegclError
from kegcl.nn.augmentation import AdaptiveAugmentation
from kegcl.nn.edge_counts import EdgeCounter
from kegcl.qa._data.predictions import summarize
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.training import chance_warning, new_model, train_model
from kegcl.text._backbone import TextEncoder
from tests.commands import assert_answers_as_evaluated
from tests.factories import random_examples, tiny_params


@pytest.fixture(scope="module")
def examples(tiny_lm):
    return random_examples(tiny_lm)


def shuffled(examples, seed=0):
    answers = {each.id: at for each, at in zip(examples.questions, examples.answers, strict=True)}
    parts = examples.questions, examples.contexts, examples.subgraphs, answers
    return Examples(*parts, graph_shuffle_seed=seed)


def test_edge_counter_equals_counting_by_hand(examples):
    graph = examples.batch(np.arange(3)).graphs.structure()
    types, relations = graph.node_type_count, graph.edge_type_count
    counter = EdgeCounter(width=8, node_type_count=types, edge_type_count=relations)
    kept = torch.rand(len(graph.edge_type)) < 0.7
    counts = torch.zeros(graph.graph_count, types, relations, types)
    nodes = torch.zeros(graph.graph_count, types)
    for (source, target), relation in zip(
        graph.edge_index.T[kept], graph.edge_type[kept], strict=True
    ):
        counts[graph.batch[source], graph.node_type[source], relation, graph.node_type[target]] += 1
    for pair, kind in zip(graph.batch, graph.node_type, strict=True):
        nodes[pair, kind] += 1
    expected = counter.mlp(torch.cat([counts.flatten(1), nodes], dim=1).log1p())
    assert_close(counter(graph, kept), expected)


def test_counting_learns_from_the_graph_and_a_shuffled_graph_is_flagged_as_chance(tiny_lm):
    train, dev = random_examples(tiny_lm, 96), random_examples(tiny_lm, 60, seed=1)
    params = tiny_params(
        tiny_lm,
        graph={"encoder": "edge_count", "learning_rate": 0.01},
        train={"epochs": 3, "batch_size": 8},
    )
    model, history = train_model(params, train, dev)
    assert summarize(predict(model, dev, batch_size=8))["accuracy"] > 0.95
    assert chance_warning(history, dev) is None
    _, history = train_model(params, shuffled(train), shuffled(dev))
    assert "still at chance" in chance_warning(history, dev)


def test_shuffling_keeps_every_graph_and_every_text(examples):
    own, other = (each.batch(np.arange(24)) for each in (examples, shuffled(examples)))
    sizes, traded = (each.graphs.batch.bincount().tolist() for each in (own, other))
    assert sizes != traded
    assert Counter(sizes) == Counter(traded)
    assert torch.equal(own.input_ids, other.input_ids)


def test_uniform_augmentation_drops_all_nodes_alike():
    importance = torch.tensor([0.0, 2.0]).repeat(5000)
    uniform = AdaptiveAugmentation(node_drop=0.2, edge_drop=0.2, max_drop=0.7, adaptive=False)
    batch = torch.zeros(len(importance), dtype=torch.long)
    kept, _ = uniform.sample(
        importance, batch[:2, None], batch, graph_count=1, protected=batch.bool()
    )
    assert kept.view(-1, 2).float().mean(0).tolist() == pytest.approx([0.8, 0.8], abs=0.02)


def test_no_scattering_equals_scattering_zeros(tiny_lm, examples):
    whole = new_model(tiny_params(tiny_lm), examples).eval()
    without = new_model(tiny_params(tiny_lm, graph={"scatter_edges": False}), examples).eval()
    batch = examples.batch(np.arange(8))
    assert not torch.allclose(whole.score(batch), without.score(batch))
    for weight in whole.reasoner.encoder.scattering.parameters():
        torch.nn.init.zeros_(weight)
    assert_close(whole.score(batch), without.score(batch))


def test_no_fusion_equals_uniform_attention(tiny_lm, examples):
    whole = new_model(tiny_params(tiny_lm), examples).eval()
    without = new_model(tiny_params(tiny_lm, graph={"fusion": False}), examples).eval()
    batch = examples.batch(np.arange(8))
    assert not torch.equal(whole.score(batch), without.score(batch))
    torch.nn.init.zeros_(whole.reasoner.fusion.query.weight)
    assert_close(whole.score(batch), without.score(batch))


def test_counted_edges_add_to_the_graphs_vector(tiny_lm, examples):
    plain, counting = (
        new_model(tiny_params(tiny_lm, graph={"count_edges": each}), examples).eval().reasoner
        for each in (False, True)
    )
    graphs = examples.batch(np.arange(4)).graphs
    z = torch.randn(graphs.structure().graph_count, plain.context[0].in_features)
    assert_close(counting(z, graphs)[0], plain(z, graphs)[0] + counting.counter(graphs.structure()))


@pytest.mark.parametrize("bfloat16", [False, True])
def test_gradient_checkpointing_stores_less_for_the_same_gradients(tiny_lm, examples, bfloat16):
    def step(checkpointing):
        lm = {"gradient_checkpointing": checkpointing, "dropout": 0.1}
        model, stored = new_model(tiny_params(tiny_lm, lm=lm), examples).train(), []
        batch = examples.batch(np.arange(8))
        with (
            torch.autocast("cpu", torch.bfloat16, enabled=bfloat16),
            torch.autograd.graph.saved_tensors_hooks(
                lambda x: stored.append(x.numel()) or x, lambda x: x
            ),
        ):
            z = model.text(batch.input_ids, batch.token_type_ids, batch.attention_mask)
        z.square().sum().backward()
        return sum(stored), [p.grad for p in model.text.parameters() if p.requires_grad]

    (usual, expected), (less, gradients) = step(False), step(True)
    assert less < usual / 3
    assert_close(gradients, expected)


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert", "electra", "xlm-roberta"])
def test_our_mask_gives_what_the_models_own_does(examples, kind):
    shape = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(kind, vocab_size=60, pad_token_id=0, **shape)
    lm, batch = transformers.AutoModel.from_config(config).eval(), examples.batch(np.arange(4))
    expected = lm(input_ids=batch.input_ids, attention_mask=batch.attention_mask)[0][:, 0]
    encoder = TextEncoder(lm, pooling="first")
    assert_close(encoder(batch.input_ids, 0 * batch.token_type_ids, batch.attention_mask), expected)


class HostReads(TorchDispatchMode):
    """Notes each operation whose result or shape the host would have to wait for."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        if waits & set(operation.tags):
            self.found.append(str(operation))
        return operation(*args, **(kwargs or {}))


@pytest.mark.parametrize(
    "graph",
    [
        {"readout": "by_type", "count_edges": True},
        *({"encoder": name} for name in ("kegcl", "edge_count", "gcn", "gat", "star")),
    ],
)
def test_the_model_never_reads_a_value_back_to_the_host(tiny_lm, examples, graph):
    model = new_model(tiny_params(tiny_lm, graph=graph), examples).train()
    batch = examples.batch(np.arange(8))
    with HostReads() as reads:
        loss = model(batch)["loss"]
        loss.backward()
        assert reads.found == []
        loss.item()
    assert reads.found, "the check can see a read"


@pytest.mark.gpu
def test_the_model_never_waits_for_the_gpu(tiny_lm, examples):
    model = new_model(tiny_params(tiny_lm), examples).cuda().train()
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = model(examples.batch(np.arange(8)).to(torch.device("cuda")))["loss"]
        loss.backward()
        with pytest.raises(RuntimeError, match="synchroniz"):
            loss.item()
    finally:
        torch.cuda.set_sync_debug_mode("default")


def test_a_frozen_model_trains_without_reading_and_answers_with_the_same_scores(
    project, tiny_lm, run_stages, monkeypatch
):
    params = tiny_params(tiny_lm, lm={"frozen": True})
    with pytest.raises(KegclError, match="other `lm` parameters"):
        run_stages(project, params, "train")
    run_stages(project, params, "encode")
    with monkeypatch.context() as patch:
        patch.setattr(TextEncoder, "forward", None)
        run_stages(project, params, "train evaluate")
    assert_answers_as_evaluated(project, kegcl.load(project / "data/model", device="cpu"))


def test_a_model_of_shuffled_graphs_is_evaluated_but_answers_nothing(project, tiny_lm, run_stages):
    before = pd.read_csv(project / "metrics/dev_curve.csv")
    params = tiny_params(tiny_lm, graph={"shuffled": True}, scorer={"calibrated": False})
    run_stages(project, params, "train evaluate")
    after = json.loads((project / "metrics/eval.json").read_text())
    curve = pd.read_csv(project / "metrics/dev_curve.csv")
    assert curve.dev_loss.iloc[-1] != before.dev_loss.iloc[-1]
    assert after["dev"]["loss"] == pytest.approx(curve.dev_loss.iloc[-1], abs=2e-5)
    with pytest.raises(KegclError, match=r"trained with graph\.shuffled"):
        kegcl.load(project / "data/model")

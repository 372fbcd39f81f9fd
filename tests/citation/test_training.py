import json
import shutil
from contextlib import chdir
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch.nn.functional import cross_entropy
from torch.testing import assert_close
from torch_geometric.nn import GCNConv

from kegcl._runtime.hardware import best_device
from kegcl.citation import links
from kegcl.citation._inputs import Inputs, around, both_ways, indices
from kegcl.citation.models import TwoLayers, model_settings
from kegcl.citation.network import distinct_edges
from kegcl.citation.nodes import classify_nodes
from kegcl.citation.params import Model
from stages.citation import draw, nodes
from stages.citation import links as links_stage


def pairs(edges):
    return set(map(tuple, edges.T.tolist()))


@pytest.mark.parametrize("model", get_args(Model))
def test_the_part_around_some_nodes_gives_them_what_the_whole_graph_does(params, model):
    random = np.random.default_rng(0)
    edges = both_ways(distinct_edges(random.integers(400, size=(2, 380))))
    x = sparse.random_array((400, 30), density=0.1, dtype=np.float32, format="csr", rng=random)
    layers = TwoLayers(model, model_settings(model, "", params), in_width=30, out_width=3)
    layers, asked = layers.to(best_device()).eval(), np.array([9, 3, 200, 77, 10])
    part, numbers = around(x, edges, asked, hops=layers.hops, degrees=layers.reads_degrees)
    assert part.graph.node_count < 300
    assert_close(layers(*part)[numbers], layers(*Inputs.of(x, edges))[asked])


def test_gcn_training_equals_a_plain_loop_over_pygs_layers(example, params):
    settings = params.gcn.model_copy(update={"dropout": 0.0, "epochs": 20})
    run = classify_nodes(example, "gcn", settings, seed=3)
    first, second = GCNConv(example.features.shape[1], 16, bias=False), GCNConv(16, 3, bias=False)
    torch.manual_seed(3)
    start = TwoLayers("gcn", settings, in_width=first.in_channels, out_width=3)
    first.lin.weight, second.lin.weight = start.parameters()
    x, labels = torch.tensor(example.features.toarray()), torch.tensor(example.labels)
    edges = torch.tensor(both_ways(example.edges))
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimizer = torch.optim.Adam(groups, lr=0.01)
    for _ in range(20):
        optimizer.zero_grad()
        logits = second(first(x, edges).relu(), edges)
        cross_entropy(logits[example.train], labels[example.train]).backward()
        optimizer.step()
    expected = second(first(x, edges).relu(), edges).softmax(dim=1)
    assert_close(torch.tensor(run.probabilities), expected, atol=1e-4, rtol=0)


def test_test_labels_play_no_part_and_a_seed_repeats(example, params):
    labels, settings = example.labels.copy(), params.gat.model_copy(update={"epochs": 8})
    labels[example.test] = (labels[example.test] + 1) % 3
    one, other = (
        classify_nodes(each, "gat", settings, seed=0)
        for each in (example, replace(example, labels=labels))
    )
    assert one.probabilities == pytest.approx(other.probabilities, abs=1e-5)
    assert one.test_accuracy != other.test_accuracy


def test_a_random_split_keeps_the_sizes_and_the_classes_shares(example):
    other = example.resplit(0)
    assert set(other.train) != set(example.train)
    assert sorted(other.labels[other.train]) == sorted(example.labels[example.train])
    assert (len(other.dev), len(other.test)) == (len(example.dev), len(example.test))
    assert sorted([*other.train, *other.dev, *other.test]) == list(range(75))


def test_held_out_edges_reach_neither_the_messages_nor_the_loss(example, params, monkeypatch):
    split, seen = links.split_edges(example, params.links, seed=0), set()
    held = pairs(split.dev.linked) | pairs(split.test.linked)
    assert pairs(split.train) == pairs(example.edges) - held
    unlinked = pairs(split.dev.unlinked) | pairs(split.test.unlinked)
    assert len(unlinked) == len(held)
    assert not unlinked & pairs(both_ways(example.edges))
    forward = TwoLayers.forward

    def watched(self, x, graph):
        seen.update(pairs(graph.edge_index))
        return forward(self, x, graph)

    def fit(linker, inputs, *_, **__):
        assert torch.equal(linker._edges, indices(split.train))
        linker(inputs)

    monkeypatch.setattr(TwoLayers, "forward", watched)
    monkeypatch.setattr(links, "fit_whole", fit)
    links.predict_links(example, "gcn", params.links, seed=0)
    assert seen == pairs(both_ways(split.train))


def test_stages_on_own_tables_and_no_run_twice(params, tmp_path, monkeypatch):
    monkeypatch.setenv("KEGCL_CACHE", str(tmp_path / "cache"))
    short = {
        key: getattr(params, key).model_copy(update={"epochs": 60, "learning_rate": 0.05})
        for key in ("gcn", "gat", "links")
    }
    own = params.model_copy(
        update={"datasets": ["custom"], "models": ["gcn", "mlp"], "seeds": 2, **short}
    )
    with chdir(tmp_path):
        for stage in (nodes, links_stage, draw):
            stage.main(own)
        results = json.loads((tmp_path / "metrics/citation.json").read_text())
        assert results["gcn"]["custom"].keys() == {"mean", "std", "seeds"}
        assert results["gcn"]["custom"]["mean"] > 0.85 > results["mlp"]["custom"]["mean"]
        assert "| `gcn` | " in (tmp_path / "metrics/citation/table.md").read_text()
        auc = json.loads((tmp_path / "metrics/citation/links.json").read_text())["gcn"]["custom"]
        assert auc["auc"]["mean"] > 0.6
        assert (tmp_path / "metrics/citation/hidden.png").read_bytes().startswith(b"\x89PNG")
        table = pd.read_parquet("data/citation/predictions/nodes.parquet").query("model == 'gcn'")
        assert (table.label.isna().sum(), table.predicted.isna().sum()) == (15, 0)

        shutil.rmtree("metrics")
        monkeypatch.setattr("kegcl.citation.steps._nodes.classify_nodes", None)
        nodes.main(own)
        assert json.loads((tmp_path / "metrics/citation.json").read_text()) == results
        with pytest.raises(TypeError, match="not callable"):
            nodes.main(own.model_copy(update={"normalize_features": False}))

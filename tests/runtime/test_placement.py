"""No layer or model makes a tensor on the CPU when its input is on another device."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close

from kegcl.nn._kernels.features import Projection, SparseFeatures, dropout
from kegcl.params import ENCODER_NAMES
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.training import new_model
from kegcl.text._sentences import SentenceEncoder
from tests.commands import run
from tests.factories import random_examples, random_structure, tiny_params
from tests.imports import ROOT
from tests.nn.test_contract import FAMILY
from tests.pretend_gpu import DEVICE, MixedDevicesError
from tests.sift.test_model import PAIRS, PARSES, new_labeler

GRAPH_TENSORS = ("edge_index", "edge_type", "node_type", "batch")


def test_every_tensor_is_on_its_inputs_device(tiny_lm):
    output = run(ROOT, f"python -m tests.pretend_gpu tests.runtime.test_placement {tiny_lm}")
    assert output.split()[-4:] == ["device", "layers", "questions", "sift"]


def check(tiny_lm):
    for part in (device, layers, questions, sift):
        part(tiny_lm)
        print(part.__name__)


def assert_learns_there(module, loss):
    loss.backward()
    gradients = [each.grad for each in module.parameters() if each.grad is not None]
    assert gradients
    assert {each.device for each in (loss, *gradients)} == {torch.device(DEVICE)}


def device(_):
    x = torch.ones(3, device=DEVICE)
    assert (x * torch.tensor(2.0))[torch.tensor([0, 1])].tolist() == [2, 2]
    for mistake in (
        lambda: x + torch.arange(3),
        lambda: torch.zeros(3).index_add(0, x.long(), x),
        lambda: torch.zeros(3)[x.long()],
    ):
        with pytest.raises(MixedDevicesError):
            mistake()


def layers(_):
    graph, x, mask = random_structure(), torch.randn(12, 8), torch.rand(40) < 0.5
    for make in FAMILY.values():
        expected = (module := make())(x, graph, mask)
        there = {name: getattr(graph, name).to(DEVICE) for name in GRAPH_TENSORS}
        out = module.to(DEVICE)(x.to(DEVICE), replace(graph, **there), mask.to(DEVICE))
        assert_close(out.cpu(), expected, atol=1e-5, rtol=1e-4)
        assert_learns_there(module, out.square().sum())
    features = SparseFeatures.from_scipy(
        sparse.eye_array(12, dtype="float32"), torch.device(DEVICE)
    )
    projection = Projection(12, 4).to(DEVICE)
    assert_learns_there(projection, projection(dropout(features, 0.5, True)).sum())


def questions(tiny_lm):
    examples = random_examples(tiny_lm, 6)
    additions = {"readout": "by_type", "count_edges": True}
    for graph in [*({"encoder": name} for name in ENCODER_NAMES), additions]:
        model = new_model(tiny_params(tiny_lm, graph=graph), examples)
        expected = predict(model, examples, batch_size=6)
        found = predict(model.to(DEVICE), examples, batch_size=6)
        assert_close(*([each.scores for each in at] for at in (found, expected)), atol=1e-4, rtol=0)
        assert_learns_there(model, model.train()(examples.batch(np.arange(6)).to(DEVICE))["loss"])
    there, here = (SentenceEncoder(tiny_lm, device=at) for at in (DEVICE, "cpu"))
    assert_close(there.encode(["cold milk", "a"]), here.encode(["cold milk", "a"]))


def sift(tiny_lm):
    for kind in ("sift", "light"):
        labeler, examples = new_labeler(tiny_lm, PAIRS, kind)
        expected = labeler.outputs(data := labeler.data(examples, PARSES))
        model = labeler.model.to(DEVICE)
        assert labeler.outputs(data) == pytest.approx(expected, abs=1e-4)
        batch = labeler.data(examples, PARSES, to_train=True).batch(np.arange(5)).to(DEVICE)
        assert_learns_there(model, model.train()(batch)["loss"])

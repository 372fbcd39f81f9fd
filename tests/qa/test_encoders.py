"""Each graph encoder in the main pipeline."""

import json
import sys
from contextlib import chdir

import numpy as np
import pytest

import kegcl
from kegcl.errors import KegclError
from kegcl.nn.encoders import ENCODERS
from kegcl.params import ENCODER_NAMES
from kegcl.presets import preset_text
from kegcl.qa._modeling.training import new_model
from tests.commands import assert_answers_as_evaluated, kegcl_in
from tests.factories import random_examples, tiny_changes, tiny_params

OWN = """
from torch import nn

class Plain(nn.Module):
    def __init__(self, width, **others):
        super().__init__()
        self.line = nn.Linear(width, width)

    def forward(self, x, graph, edge_mask, node_mask):
        return self.line(x)

class Narrow(Plain):
    def forward(self, x, graph, edge_mask, node_mask):
        return x[:, :2]

class Unmasked(Plain):
    def forward(self, x, graph):
        return x
"""


def test_the_parameter_names_every_encoder():
    assert set(ENCODER_NAMES) == {*ENCODERS, "edge_count", "none"}


@pytest.mark.parametrize(
    "graph",
    [
        *({"encoder": name} for name in ("gcn", "gat", "transformer", "star")),
        {"encoder": "rgcn", "bases": 3},
        {"encoder": "encoders.example.MeanEncoder"},
    ],
    ids=lambda graph: graph["encoder"],
)
def test_trains_with_the_contrastive_loss_and_answers(project, tiny_lm, run_stages, graph):
    (project / "params.yaml").write_text(preset_text("sample", tiny_changes(tiny_lm, graph=graph)))
    run_stages(project, tiny_params(tiny_lm, graph=graph), "train evaluate")
    assert np.loadtxt(project / "metrics/train_curve.csv", delimiter=",", skiprows=1)[:, 3].all()
    with chdir(project):
        model = kegcl.load(device="cpu")
    assert_answers_as_evaluated(project, model)
    explanation = model.explain(
        "Where do fish live?", ["river", "desert", "ocean", "lake", "water"]
    )
    assert explanation.answer.scores == pytest.approx(
        model.answer("Where do fish live?", explanation.answer.question.choices).scores, abs=1e-5
    )
    if graph["encoder"] == "transformer":
        assert not any(explanation.paths)


@pytest.fixture
def own_module(project, monkeypatch):
    (project / "my_layers.py").write_text(OWN)
    monkeypatch.chdir(project)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    sys.modules.pop("my_layers", None)


@pytest.mark.usefixtures("own_module")
def test_a_shared_model_imports_its_encoder_only_when_trusted(
    project, tiny_lm, run_stages, monkeypatch
):
    run_stages(project, tiny_params(tiny_lm, graph={"encoder": "my_layers:Plain"}), "train")
    del sys.modules["my_layers"]
    ask = "ask", "Where do fish live?", "-c", "river", "-c", "desert", "--json"
    assert "set KEGCL_TRUSTED_ENCODER=my_layers:Plain" in kegcl_in(project, *ask).stderr
    assert "my_layers" not in sys.modules
    monkeypatch.setenv("KEGCL_TRUSTED_ENCODER", "my_layers:Plain")
    assert json.loads(kegcl_in(project, *ask).stdout)


@pytest.mark.usefixtures("own_module")
@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("my_layer.Plain", "cannot import my_layer.Plain .No module named"),
        ("my_layers.Plane", "cannot import my_layers.Plane"),
        ("os.getcwd", "is not a subclass of torch.nn.Module"),
        ("torch.nn.Linear", "must be made with width, layers, heads"),
        ("my_layers.Unmasked", "called with x, graph, edge_mask, node_mask"),
        ("my_layers.Narrow", r"must return x's shape, \[\d+, 16\], not \[\d+, 2\]"),
    ],
)
def test_an_unfit_encoder_is_named(tiny_lm, path, message):
    examples, params = random_examples(tiny_lm), tiny_params(tiny_lm, graph={"encoder": path})
    with pytest.raises(KegclError, match=f"graph.encoder: .*{message}"):
        new_model(params, examples)(examples.batch(np.arange(2)))

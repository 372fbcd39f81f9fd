"""Models that travel: exported, fetched from a hub on loopback, and calibrated."""

import hashlib
import json
import math

import numpy as np
import pytest
import torch
import transformers
from scipy.special import softmax

import kegcl
from kegcl.errors import KegclError
from kegcl.qa._data.calibration import calibration_metrics, fitted_temperature
from kegcl.qa._data.predictions import Prediction
from kegcl.qa._modeling.training import new_model, train_model
from tests.commands import kegcl_in
from tests.factories import SAMPLE, question, random_examples, tiny_params

ASKED = "What is cheese made of?", ["milk", "wood", "sand"]
COMMIT = "a" * 40


def export(project, folder, *options):
    result = kegcl_in(project, "export", folder, *options)
    assert result.exit_code == 0, result.output
    return folder


def test_an_export_answers_alike_and_its_card_has_its_scores_and_may_be_edited(
    sample_run, sample_model, tmp_path
):
    card = export(sample_run, tmp_path / "model") / "README.md"
    accuracy = json.loads((sample_run / "metrics/eval.json").read_text())["test"]["accuracy"]
    assert f"| {accuracy:.1%} |\n\nThese are of one seed" in card.read_text()
    assert str(sample_run.parent) not in card.read_text()
    card.write_text("Mine")
    assert kegcl.load(card.parent).answer(*ASKED) == sample_model.answer(*ASKED)
    assert "would be lost" in kegcl_in(sample_run, "export", card.parent).output


def test_a_card_takes_no_scores_from_another_run(project, tmp_path):
    record = project / "metrics/run.json"
    record.write_text(record.read_text().replace('"seed": 0', '"seed": 1'))
    assert "No scores" in (export(project, tmp_path / "model") / "README.md").read_text()


def test_without_knowledge_it_holds_no_fact_and_takes_a_graph(sample_run, sample_model, tmp_path):
    folder = export(sample_run, tmp_path / "model", "--no-knowledge")
    assert [each.name for each in folder.rglob("*.parquet")] == ["edges.parquet"]
    with pytest.raises(KegclError, match="holds no knowledge"):
        kegcl.load(folder)
    own = kegcl.load(folder, graph=SAMPLE / "conceptnet.csv").inspect(*ASKED)
    assert [each.facts for each in own.choices] == [
        each.facts for each in sample_model.inspect(*ASKED).choices
    ]
    with pytest.raises(KegclError, match="relation"):
        kegcl.load(folder, graph=SAMPLE / "films.ttl")


def test_the_language_model_opens_in_transformers_with_its_adapters_merged(
    project, tiny_lm, run_stages, tmp_path
):
    lm = {"lora_rank": 2, "learning_rate": 0.02}
    run_stages(project, tiny_params(tiny_lm, lm=lm, train={"label_share": 0.3}), "train")
    folder = export(project, tmp_path / "lm", "--language-model")
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(ASKED[0], return_tensors="pt")
    own = kegcl.load(project / "data/model", device="cpu")._model.text.lm
    found, untrained = (
        transformers.AutoModel.from_pretrained(at)(**tokens)[0] for at in (folder, tiny_lm)
    )
    torch.testing.assert_close(found, own(**tokens)[0], atol=1e-5, rtol=1e-4)
    assert not torch.allclose(found, untrained, atol=1e-3)


@pytest.fixture
def hub(server, sample_run, tmp_path, monkeypatch):
    """It has the sample's model as lab/cheese, at `main` and at its commit."""

    def head(self):
        content = server.files.get(self.path)
        self.send_response(404 if content is None else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("Content-Length", len(content or b""))
        self.end_headers()

    folder = sample_run / "data/model"
    for path in (each for each in folder.rglob("*") if each.is_file()):
        server.files[f"/lab/cheese/resolve/{COMMIT}/{path.relative_to(folder)}"] = path.read_bytes()
    server.files["/lab/cheese/resolve/main/model.json"] = (folder / "model.json").read_bytes()
    monkeypatch.setattr(server.RequestHandlerClass, "do_HEAD", head, raising=False)
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    return server


def test_a_model_comes_from_a_hub_once(hub, sample_model, tmp_path):
    assert kegcl.load("hf://lab/cheese").answer(*ASKED) == sample_model.answer(*ASKED)
    hub.requests.clear()
    result = kegcl_in(tmp_path, "ask", ASKED[0], "--model", f"hf://lab/cheese@{COMMIT}")
    assert (result.exit_code, hub.requests) == (0, [])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hf://lab/none", "no kegcl model could be fetched"),
        ("hf://cheese", "write hf://owner/name"),
    ],
)
def test_a_wrong_address_is_named(hub, name, message):
    with pytest.raises(KegclError, match=message):
        kegcl.load(name)


def test_the_temperature_undoes_overconfidence():
    random, asked = np.random.default_rng(0), question("?", "abcd")
    logits = 1.5 * random.normal(size=(1500, 4))
    answers = [random.choice(4, p=softmax(each)) for each in logits]

    def scaled(factor):
        return [
            Prediction(asked, factor * each, at) for each, at in zip(logits, answers, strict=True)
        ]

    temperature = fitted_temperature(scaled(3))
    assert temperature == pytest.approx(3, rel=0.1)
    errors = calibration_metrics(temperature, dev=scaled(3 / temperature))["dev"]
    assert errors["after"] < 0.04 < 0.15 < errors["before"]


def test_a_few_right_answers_do_not_make_a_model_certain():
    few = [Prediction(question("?", "ab"), np.array([1.0, 0.0]), 0)] * 5
    assert 1 / math.e < fitted_temperature(few) < 1


def test_calibration_divides_the_scores_of_the_best_epoch_and_changes_nothing_else(
    tiny_lm, monkeypatch
):
    examples = random_examples(tiny_lm)
    batch, scores = examples.batch(np.arange(24)), {}
    results = iter([{"accuracy": share, "loss": 1.0} for share in (0.9, 0.1)] * 2)
    monkeypatch.setattr("kegcl.qa._modeling.training.summarize", lambda _: next(results))
    for calibrated in (False, True):
        params = tiny_params(tiny_lm, scorer={"calibrated": calibrated}, train={"epochs": 2})
        model, _ = train_model(
            params, examples, examples, model=new_model(params, examples), device="cpu"
        )
        scores[calibrated] = model.score(batch).detach()
    parts = scores[False].split([len(each.choices) for each in examples.questions])
    plain = list(
        map(Prediction, examples.questions, (each.numpy() for each in parts), examples.answers)
    )
    torch.testing.assert_close(
        scores[True] * fitted_temperature(plain), scores[False], atol=1e-4, rtol=1e-3
    )
    assert not torch.allclose(scores[True], scores[False], rtol=1e-3)


def test_a_model_that_has_lost_its_corpus_still_answers_and_warns(tiny_lm, tmp_path):
    params = tiny_params(tiny_lm, retrieve={"max_nodes": 8}, train={"label_share": 0.1})
    model = kegcl.train(kegcl.prepare(params, corpus=SAMPLE / "corpus.txt"))
    folder = export(tmp_path, tmp_path / "bare", "--no-knowledge", "--model", model._folder)
    result = kegcl_in(
        tmp_path, "ask", ASKED[0], "--model", folder, "--graph", SAMPLE / "conceptnet.csv"
    )
    assert (result.exit_code, "trained with a corpus" in result.stderr) == (0, True)

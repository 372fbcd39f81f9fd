"""The Python API and the model's folder, on the sample with a small random encoder."""

import json
import pickle
import shutil
from dataclasses import replace

import pandas as pd
import pytest
import torch

import kegcl
from kegcl._io.checksums import _checksum
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.qa._data.questions import load_questions
from tests.factories import tiny_params

FISH = ("Where do fish live?", ["river", "desert", "qwzx"])


def dev_questions(folder):
    return [
        each for each in load_questions(folder / "data/questions.parquet") if each.split == "dev"
    ]


@pytest.fixture
def copy(sample_run, tmp_path):
    return shutil.copytree(sample_run / "data/model", tmp_path / "copy")


def test_every_way_of_asking_gives_the_scores_of_evaluate(sample_run, sample_model):
    stored = pd.read_parquet(sample_run / "data/predictions.parquet").set_index("id")
    questions = dev_questions(sample_run)
    for question, many in zip(questions, sample_model.answer_many(questions), strict=True):
        asked, expected = (question.text, question.choices), stored.loc[question.id]
        one = sample_model.answer(*asked, concept=question.concept)
        explained = sample_model.explain(*asked, concept=question.concept).answer
        for answer in (many, one, explained):
            assert answer.scores == pytest.approx(expected.scores, abs=1e-5)
            assert answer.probabilities == pytest.approx(expected.probabilities, abs=1e-5)
        assert many.label == expected.prediction


def test_short_questions_are_not_padded_to_a_long_one_on_a_cpu(sample_run):
    model, batches = kegcl.load(sample_run / "data/model", device="cpu"), []
    read = model._model._read
    model._model._read = lambda batch: batches.append(batch.question.tolist()) or read(batch)
    short, long = (kegcl.Question(text=FISH[0] * times, choices=FISH[1]) for times in (1, 9))
    answers = model.answer_many([short, long, short])
    assert batches == [[0, 0, 0, 1, 1, 1], [0, 0, 0]]
    assert [each.question.text for each in answers] == [short.text, long.text, short.text]


def test_dev_loss_without_the_concept_is_that_of_questions_as_users_ask(sample_run, sample_model):
    questions = [replace(each, concept=None) for each in dev_questions(sample_run)]
    key = pd.read_parquet(sample_run / "data/answers.parquet").set_index("id").answer
    right = [
        each.probabilities[key[each.question.id]] for each in sample_model.answer_many(questions)
    ]
    metrics = json.loads((sample_run / "metrics/eval.json").read_text())
    loss = -torch.tensor(right).log().mean().item()
    assert metrics["dev_without_concept"]["loss"] == pytest.approx(loss, abs=1e-5)
    assert metrics["dev_without_concept"]["loss"] != metrics["dev"]["loss"]


def test_copy_needs_no_other_file_and_no_pickle(sample_model, copy, tiny_lm, monkeypatch):
    texts = "".join(path.read_text() for path in copy.rglob("*.json") if path.name != "model.json")
    assert tiny_lm not in texts
    header = json.loads((copy / "model.json").read_text())
    header["params"]["lm"]["name"] = header["params"]["sentence_encoder"]["name"] = "gone"
    (copy / "model.json").write_text(json.dumps(header | {"checksum": _checksum(header)}))
    assert {path.suffix for path in copy.rglob("*.*")} == {".json", ".parquet", ".safetensors"}
    (copy / "lm/pytorch_model.bin").write_bytes(pickle.dumps(None))
    monkeypatch.setattr(torch, "load", lambda *_, **__: pytest.fail("read a pickle"))
    assert kegcl.load(copy, device="cpu").answer(*FISH) == sample_model.answer(*FISH)


def test_concept_unseen_in_training_joins_the_subgraph(sample_run, sample_model):
    graph = pd.read_parquet(sample_run / "data/graph/concepts.parquet").name
    known = ConceptVectors.load(sample_run / "data/model/vectors.safetensors")
    unseen = graph.drop(known.concepts).iloc[0].replace("_", " ")
    explanation = sample_model.explain("What is this?", [unseen, "river"])
    assert unseen in [node.concept for node in explanation.evidence.choices[0].nodes]
    assert sum(explanation.answer.probabilities) == pytest.approx(1)


def test_each_damaged_file_is_named(copy):
    for path in [each for each in copy.rglob("*.*") if each.name != "model.json"]:
        name, content = path.relative_to(copy).as_posix(), path.read_bytes()
        path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
        with pytest.raises(kegcl.KegclError, match=rf"damaged model \({name} has changed"):
            kegcl.load(copy)
        path.unlink()
        with pytest.raises(kegcl.KegclError, match=rf"damaged model \({name} is missing"):
            kegcl.load(copy)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:100], r"damaged model \(model.json"),
        (lambda _: "[]", r"damaged model \(model.json"),
        (lambda text: text.replace('"version": 2', '"version": 3', 1), "newer .* upgrade kegcl"),
        (lambda text: text.replace('"version": 2', '"version": 1', 1), "json has changed"),
        (lambda text: text.replace('"max_nodes": 200', '"max_nodes": 2'), "json has changed"),
        (lambda text: text.replace('"width": 16', '"width": 32'), "damaged model"),
        (lambda text: text.replace('"feature_width": 32', '"feature_width": "x"'), "damaged model"),
    ],
)
def test_damaged_or_newer_header(copy, edit, message):
    (copy / "model.json").write_text(edit((copy / "model.json").read_text()))
    with pytest.raises(kegcl.KegclError, match=message):
        kegcl.load(copy)


@pytest.mark.parametrize(
    ("question", "choices", "message"),
    [
        (" ", ["a", "b"], "the question is missing or empty"),
        ("?", ["a"], "needs 2 to 100 choices, found 1"),
        ("?", 3, "a list of texts, got 3"),
        ("?", "ab", "a list of texts, not one text"),
        ("?", ["a", ""], "choice B is missing or empty"),
        ("x" * 10_001, ["a", "b"], "the limit is 10,000"),
    ],
    ids=range(6),
)
def test_bad_question_is_refused(sample_model, question, choices, message):
    with pytest.raises(kegcl.KegclError, match=message):
        sample_model.answer(question, choices)
    good, bad = (kegcl.Question(text=a, choices=b) for a, b in (FISH, (question, choices)))
    with pytest.raises(kegcl.KegclError, match=f"question 2: .*{message}"):
        sample_model.answer_many([good, bad])


def test_language_model_alone_answers_and_has_no_paths(sample_run, tmp_path, tiny_lm, run_stages):
    shutil.copytree(sample_run / "data", tmp_path / "data", ignore=shutil.ignore_patterns("model"))
    run_stages(tmp_path, tiny_params(tiny_lm, graph={"encoder": "none"}), "train")
    model = kegcl.load(tmp_path / "data/model")
    explanation = model.explain(*FISH)
    assert explanation.answer.scores == pytest.approx(model.answer(*FISH).scores, abs=1e-6)
    assert explanation.paths == [[], [], []]


def test_a_mapping_of_choices_is_from_labels_to_texts(sample_model):
    question, choices = FISH
    answer = sample_model.answer(question, dict(zip("xyz", choices, strict=False)))
    assert answer.scores == sample_model.answer(*FISH).scores
    assert answer.label == "xyz"[answer.index]


@pytest.mark.parametrize("device", ["cuda:99", "gpu"])
def test_a_device_that_is_not_there_is_refused(sample_run, device):
    with pytest.raises(kegcl.KegclError, match=f"cannot use the device '{device}'"):
        kegcl.load(sample_run / "data/model", device=device)

"""Packed, adapted and decoder models, from training to a stored model that answers."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import kegcl
from kegcl.errors import KegclError
from kegcl.nn._centering import Centering
from kegcl.qa import steps
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model_folder import load_qa_model, save_qa_model
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.stored_examples import load_splits
from kegcl.qa._modeling.training import new_model, train_model
from kegcl.qa._reading.preflight import preflight
from kegcl.text._pretrained import load_tokenizer
from kegcl.text._sentence_usage import Usage
from tests.commands import kegcl_in
from tests.factories import random_examples, tiny_params
from tests.imports import ROOT

OWN = ROOT / "data/astronomy"
ASKED = "What does the Moon orbit?", ["Earth", "Mars", "a comet"]


def prepared(tiny_lm, **changes):
    sources = {"graph": OWN / "graph.tsv", "glossary": OWN / "glossary.csv"}
    return kegcl.prepare(tiny_params(tiny_lm, **changes), OWN / "questions.csv", **sources)


def scores(evaluation):
    return np.concatenate(evaluation.predictions["scores"].tolist())


@pytest.mark.parametrize(
    ("decoder", "lm"),
    [
        (False, {"layout": "packed", "frozen": True, "centered": True, "lora_rank": 2}),
        (False, {"layout": "packed", "lora_rank": 2, "frozen_layers": 1, "centered": True}),
        (False, {"layout": "open", "frozen": True, "centered": True}),
        (False, {"layout": "open", "lora_rank": 2, "centered": True}),
        (True, {"layout": "packed", "lora_rank": 2, "pooling": "last"}),
        (True, {"pooling": "last", "gradient_checkpointing": True}),
    ],
)
def test_new_questions_score_as_prepared_ones(tiny_lm, tiny_decoder, decoder, lm):
    lm = lm | {"name": tiny_decoder if decoder else tiny_lm}
    data = prepared(tiny_lm, lm=lm, context={"facts": 1})
    model = kegcl.train(data, {"scorer.calibrated": False})  # so that the losses compare
    stored, anew = kegcl.evaluate(model, data), kegcl.evaluate(model, data.questions)
    np.testing.assert_allclose(scores(anew), scores(stored), atol=1e-4)
    assert anew.untrained_similarity == pytest.approx(stored.untrained_similarity)
    assert stored.loss == pytest.approx(model.history.epochs[-1]["dev_loss"], abs=1e-4)
    forwards = model.answer(*ASKED).scores
    assert len({round(each, 5) for each in forwards}) == 3
    assert model.answer(ASKED[0], ASKED[1][::-1]).scores == pytest.approx(forwards[::-1], abs=1e-5)


def test_an_adapter_needs_its_very_base_until_it_is_exported(tiny_lm, tmp_path):
    base = shutil.copytree(tiny_lm, tmp_path / "base")
    lm = {"name": str(base), "layout": "packed", "lora_rank": 2}
    model = kegcl.train(prepared(tiny_lm, lm=lm, train={"precision": "bfloat16"}))
    model.save(tmp_path / "small")
    weights = load_file(tmp_path / "small/model.safetensors")
    assert {"lora_" in name for name in weights if name.startswith("text.")} == {True}
    assert all(each.any() for name, each in weights.items() if "lora_B" in name)
    assert kegcl_in(tmp_path, "export", "whole", "--model", "small").exit_code == 0

    config = json.loads((base / "config.json").read_bytes())
    (base / "config.json").write_text(json.dumps(config | {"hidden_act": "relu"}))
    assert kegcl.load(tmp_path / "small").answer(*ASKED) == model.answer(*ASKED)
    changed = load_file(base / "model.safetensors")
    changed["embeddings.word_embeddings.weight"][7] += 1
    save_file(changed, base / "model.safetensors")
    with pytest.raises(KegclError, match="no longer has the weights"):
        kegcl.load(tmp_path / "small")
    base.rename(tmp_path / "gone")
    with pytest.raises(KegclError, match="needs its base"):
        kegcl.load(tmp_path / "small")
    assert kegcl.load(tmp_path / "whole").answer(*ASKED) == model.answer(*ASKED)


def test_an_adapter_over_weights_that_cannot_be_had_again_is_stored_whole(tiny_lm, tmp_path):
    params, examples = tiny_params(tiny_lm, lm={"lora_rank": 2}), random_examples(tiny_lm)
    other = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(tiny_lm))
    with torch.no_grad():
        other.embeddings.word_embeddings.weight.normal_()
    model, _ = train_model(params, examples, examples, model=new_model(params, examples, lm=other))
    save_qa_model(tmp_path, model, load_tokenizer(tiny_lm, parameter=""))
    before, after = (
        predict(each, examples, batch_size=8) for each in (model.cpu(), load_qa_model(tmp_path))
    )
    np.testing.assert_allclose(after[0].scores, before[0].scores, atol=1e-6)


@pytest.mark.slow
def test_an_adapter_records_the_commit_of_a_downloaded_base(tmp_path):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = new_model(tiny_params(name, lm={"lora_rank": 2}), random_examples(name))
    save_qa_model(tmp_path, model, load_tokenizer(name, parameter=""))
    revision, _ = json.loads((tmp_path / "model.json").read_bytes())["base"]
    assert len(bytes.fromhex(revision)) == 20
    assert (tmp_path / "model.safetensors").stat().st_size < 3e6
    stored = load_qa_model(tmp_path).state_dict()
    assert all(torch.equal(stored[key], each) for key, each in model.state_dict().items())


@pytest.mark.parametrize(
    ("config", "lm", "message"),
    [
        ({"model_type": "gpt2"}, {"pooling": "first"}, "lm.pooling: .* is a decoder"),
        ({"model_type": "bloom"}, {"layout": "packed"}, "lm.layout: .* of the type bloom"),
        ({"model_type": "mistral", "sliding_window": 9}, {"layout": "packed"}, "sees 9 tokens"),
        ({"model_type": "deberta-v2", "conv_kernel_size": 3}, {"layout": "packed"}, "convolution"),
        ({"model_type": "albert"}, {"gradient_checkpointing": True}, "share their weights"),
        ({"model_type": "bert"}, {"lora_rank": 2, "frozen_layers": 12}, "no layer to adapt"),
    ],
)
def test_what_cannot_work_is_refused_before_any_stage(tiny_lm, tmp_path, config, lm, message):
    folder = shutil.copytree(tiny_lm, tmp_path / "lm")
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(KegclError, match=message):
        preflight(tiny_params(tiny_lm, lm=lm | {"name": str(folder)}))


def test_a_model_has_the_layout_of_the_contexts_that_it_reads(tiny_lm, capsys):
    pairs = random_examples(tiny_lm)
    model = new_model(tiny_params(tiny_lm, lm={"layout": "packed"}, context={"facts": 1}), pairs)
    assert "pairs without facts" in capsys.readouterr().err
    assert model.params == tiny_params(tiny_lm)
    packed = Examples(pairs.questions, replace(pairs.contexts, layout="packed"), pairs.subgraphs)
    with pytest.raises(KegclError, match=r"lm\.layout: the contexts are for packed"):
        predict(model, packed, batch_size=2)


def test_similarities_are_scaled_from_the_training_questions(sample_run, tiny_lm):
    model = load_qa_model(sample_run / "data/model")
    (train,) = load_splits(model.params, "train", project=sample_run)
    pairs = train.pairs(np.arange(len(train.questions)))
    columns = train.subgraphs.question_similarity, train.subgraphs.choice_similarity
    values = np.stack([each.take(pairs).values for each in columns]).astype(float)
    np.testing.assert_allclose(model.reasoner._centre, values.mean(axis=1), rtol=1e-5)
    np.testing.assert_allclose(model.reasoner._spread, values.std(axis=1, ddof=1), rtol=1e-5)

    scales = ("reasoner._centre", "reasoner._spread")
    model.load_state_dict({key: at for key, at in model.state_dict().items() if key not in scales})
    assert model.reasoner._centre.tolist() == pytest.approx([0.3, 0.3])
    assert model.reasoner._spread.tolist() == pytest.approx([0.2, 0.2])


def test_centred_vectors_start_with_no_common_part(tiny_lm):
    params = tiny_params(tiny_lm, lm={"centered": True, "frozen": True})
    model, _ = train_model(params, examples := random_examples(tiny_lm), examples, device="cpu")
    seen = []
    model.scorer.register_forward_pre_hook(lambda _, given: seen.append(given[0][:, :32]))
    predict(model, examples, batch_size=5)
    assert torch.cat(seen).mean(dim=0).abs().max() < 1e-4
    assert torch.cat(seen).square().mean() == pytest.approx(0.25, rel=1e-4)


def test_centring_trains_on_running_values_and_rewards_no_shift_or_shrinking():
    layer, z = Centering(4), (torch.randn(6, 4) + 9).requires_grad_()
    out = layer(z)
    mean, spread = 0.2 * z.mean(0), 0.8 * 0.5 + 0.2 * z.var(0, correction=0).mean().sqrt()
    torch.testing.assert_close(out, (z - mean) / (2 * spread))
    torch.testing.assert_close(layer.eval()(z[:1]), out[:1])
    (out * torch.randn(6, 4)).sum().backward()
    assert z.grad.abs().max() > 0.1
    assert z.grad.sum(0).abs().max() < 1e-4
    assert (z.grad * (z - z.mean(0))).sum().abs() < 1e-4


class Collapse(kegcl.Hook):
    def on_step(self, state, losses):
        norm = state.model.text.lm.encoder.layer[-1].output.LayerNorm
        norm.weight.data.fill_(0.001)
        norm.bias.data.fill_(1)


@pytest.mark.parametrize("hooks", [[], [Collapse()]])
def test_a_language_model_that_has_collapsed_is_reported(tiny_lm, capsys, hooks):
    examples = random_examples(tiny_lm)
    train_model(tiny_params(tiny_lm), examples, examples, hooks=hooks)
    assert ("has collapsed" in capsys.readouterr().err) == bool(hooks)


def test_an_adapted_run_that_is_stopped_ends_with_the_same_weights(tiny_lm, monkeypatch):
    class StopOnce(kegcl.Hook):
        stops = False

        def on_step(self, state, losses):
            steps.append(state.history.step_count)
            if self.stops and steps[-1] == 3:
                raise KeyboardInterrupt

    monkeypatch.setenv("KEGCL_CHECKPOINT_SECONDS", "0")
    lm = {"layout": "packed", "lora_rank": 2, "centered": True}
    data = prepared(tiny_lm, lm=lm, train={"precision": "bfloat16", "epochs": 2})
    steps, hook = [], StopOnce()
    whole = kegcl.train(data, hooks=[hook], device="cpu")
    hook.stops = True
    with pytest.raises(KeyboardInterrupt):
        kegcl.train(data, hooks=[hook], device="cpu")
    steps, hook.stops = [], False
    resumed = kegcl.train(data, hooks=[hook], device="cpu")
    assert steps[0] == 3
    assert resumed._stored.files == whole._stored.files


def test_data_under_another_pooling_is_not_the_models(tiny_lm, tmp_path):
    changes = {"sentence_encoder": {"name": str(shutil.copytree(tiny_lm, tmp_path / "encoder"))}}
    model = kegcl.train(prepared(tiny_lm, **changes))
    Usage(pooling="cls").save(tmp_path / "encoder")
    with pytest.raises(KegclError, match="pooling or prompts"):
        kegcl.evaluate(model, prepared(tiny_lm, **changes))


def test_the_stage_refuses_contexts_that_are_out_of_date(project, tiny_lm):
    with pytest.raises(KegclError, match=r"lm\.layout: the contexts are for pair"):
        steps.train(tiny_params(tiny_lm, lm={"layout": "packed"}), project)


def test_subgraphs_that_were_ranked_in_bfloat16_serve_a_model_that_answers_in_float32(tiny_lm):
    exact, halved = (
        prepared(tiny_lm, sentence_encoder={"precision": each}, retrieve={"hints": True})
        for each in ("float32", "bfloat16")
    )
    vectors = [load_splits(each.params, "dev", project=each._folder)[0] for each in (exact, halved)]
    vectors = [each.subgraphs.vectors.vectors.astype(np.float32) for each in vectors]
    assert 0 < np.abs(vectors[0] - vectors[1]).max() < 0.02
    model = kegcl.train(halved)
    stored, anew = kegcl.evaluate(model, halved), kegcl.evaluate(model, halved.questions)
    np.testing.assert_allclose(scores(anew), scores(stored), atol=0.05)

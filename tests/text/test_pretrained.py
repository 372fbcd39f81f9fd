import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import sentencepiece
import transformers
from safetensors.torch import load_file, save_file
from torch.testing import assert_close

from kegcl.errors import KegclError
from kegcl.presets import load_preset
from kegcl.qa._data.descriptions import Description
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model_folder import load_qa_model, save_qa_model
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.training import new_model, train_model
from kegcl.qa._prepare.contexts import ContextBuilder
from kegcl.qa._reading.preflight import preflight
from kegcl.text._pretrained import load_encoder, load_tokenizer
from tests.factories import SAMPLE, question, tiny_params


@pytest.mark.slow
def test_first_use_downloads_the_whole_tokenizer(tmp_path):
    code = (
        "from kegcl.pretrained import load_tokenizer\n"
        "name = 'sentence-transformers/all-MiniLM-L6-v2'\n"
        "print(*load_tokenizer(name, parameter='lm.name').tokenize('Hot water'))"
    )
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output == "hot water\n"


def test_folder_without_a_vocabulary_is_refused(tiny_lm, tmp_path):
    shutil.copy(f"{tiny_lm}/config.json", tmp_path)
    with pytest.raises(KegclError, match=r"lm\.name: .* tokenizer files are missing"):
        load_tokenizer(str(tmp_path), parameter="lm.name")


def test_encoder_decoder_is_refused(tmp_path):
    transformers.BartConfig().save_pretrained(tmp_path)
    with pytest.raises(KegclError, match="is an encoder-decoder"):
        load_encoder(str(tmp_path), parameter="lm.name")


@pytest.mark.parametrize(("dropout", "expected"), [(None, 0.1), (0.3, 0.3)])
def test_dropout_replaces_every_rate(tiny_lm, dropout, expected):
    encoder = load_encoder(tiny_lm, parameter="lm.name", dropout=dropout)
    assert {module.p for module in encoder.modules() if hasattr(module, "p")} == {expected}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sources.wiktionary", "nowhere.jsonl"),
        ("knowledge.drop_relations", ["hascontxt"]),
        ("ground.spacy_pipeline", "en_nothing"),
        ("sentence_encoder.name", "/no/such/model"),
        ("lm.name", "/no/such/model"),
        ("lm.frozen_layers", 3),
        ("context.max_tokens", 129),
    ],
)
def test_preflight_names_what_a_late_stage_would_refuse(tiny_lm, key, value):
    preflight(tiny_params(tiny_lm))
    section, name = key.split(".")
    with pytest.raises(KegclError, match=f"^{key}: "):
        preflight(tiny_params(tiny_lm, **{section: {name: value}}))


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/all-MiniLM-L6-v2",  # a BERT
        "FacebookAI/roberta-base",
        "distilbert/distilbert-base-uncased",
    ],
)
def test_a_real_model_reads_a_pair_as_its_own_tokenizer_gives_it_and_learns(name):
    asked = question("Where do fish live?", ["a cold river", "sand"])
    params = load_preset("sample", {"lm": {"name": name}, "graph": {"encoder": "none"}})
    contexts = ContextBuilder(name, params.context).build(
        [asked], [Description("q", None, [None] * 2)]
    )
    examples = Examples([asked], contexts, None, {"q": 0})
    model, batch = new_model(params, examples).eval(), examples.batch(np.arange(1))
    own = load_tokenizer(name, parameter="lm.name")(asked.text, "sand", return_tensors="pt")
    z = model.text(batch.input_ids, batch.token_type_ids, batch.attention_mask)
    assert_close(z[1], model.text.lm(**own).last_hidden_state[0].mean(dim=0), atol=1e-4, rtol=0)
    model(batch)["loss"].backward()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.requires_grad)


def test_no_kernel_is_fetched_from_the_hub(tiny_lm, monkeypatch):
    asked = []
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, use, *__: asked.append(use)
    )
    load_encoder(tiny_lm, parameter="lm.name").train()
    assert asked == [False]


@pytest.fixture
def deberta(tmp_path):
    """As DeBERTa-v3 is published: a sentencepiece model, and no tokenizer.json."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter((SAMPLE / "wiktionary.jsonl").read_text("utf-8").splitlines()),
        model_prefix=str(tmp_path / "spm"),
        vocab_size=300,
        minloglevel=2,
        **{f"{kind}_id": at for at, kind in enumerate(("pad", "bos", "eos", "unk"))},
        **{"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"},
    )
    config = transformers.DebertaV2Config(
        vocab_size=310,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        relative_attention=True,
        position_buckets=16,
        position_biased_input=False,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
    )
    transformers.DebertaV2Model(config).half().save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_deberta_v3_reads_words_trains_and_is_stored(deberta, tmp_path, precision):
    changes = {"lm": {"name": str(deberta), "frozen_layers": 1}, "graph": {"encoder": "none"}}
    params = load_preset("sample", changes | {"train": {"precision": precision, "epochs": 1}})
    tokenizer = load_tokenizer(str(deberta), parameter="lm.name")
    pieces = sentencepiece.SentencePieceProcessor(str(deberta / "spm.model")).encode("cold water")
    asked = question("cold water", ["a cold river", "sand"])
    contexts = ContextBuilder(str(deberta), params.context).build(
        [asked], [Description("q", None, [None] * 2)]
    )
    assert contexts.input_ids[0][1 : 1 + len(pieces)].tolist() == pieces
    assert tokenizer.unk_token_id not in contexts.input_ids.values
    examples = Examples([asked], contexts, None, {"q": 0})
    model, _ = train_model(params, examples, examples)
    save_qa_model(tmp_path / "model", model, tokenizer)
    trained, stored = (
        predict(each, examples, batch_size=1)[0].scores
        for each in (model, load_qa_model(tmp_path / "model"))
    )
    assert stored == pytest.approx(trained, abs=1e-4)
    assert load_tokenizer(str(tmp_path / "model/lm"), parameter="")("cold water") == tokenizer(
        "cold water"
    )


def test_deberta_without_its_vocabulary_is_refused(deberta):
    (deberta / "spm.model").unlink()
    with pytest.raises(KegclError, match="tokenizer files are missing"):
        load_tokenizer(str(deberta), parameter="lm.name")


def test_weights_that_are_missing_or_cut_off_are_noticed(tiny_lm, tmp_path, capsys):
    weights = shutil.copytree(tiny_lm, tmp_path / "lm") / "model.safetensors"
    params = tiny_params(tiny_lm, lm={"name": str(weights.parent)})
    save_file({k: v for k, v in load_file(weights).items() if ".1." not in k}, weights)
    load_encoder(params.lm.name, parameter="lm.name")
    assert "lacks weights, which start at random: 'encoder.layer.1" in capsys.readouterr().err
    weights.write_bytes(weights.read_bytes()[:-9])
    with pytest.raises(KegclError, match=r"lm\.name: .* is damaged"):
        preflight(params)
    weights.unlink()
    with pytest.raises(KegclError, match=r"lm\.name: .* holds no weights"):
        preflight(params)

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import transformers
from torch.testing import assert_close

from kegcl.errors import KegclError
from kegcl.presets import load_preset
from kegcl.pretrained import load_encoder, load_tokenizer
from kegcl.qa.context_builder import ContextBuilder
from kegcl.qa.descriptions import Description
from kegcl.qa.examples import Examples
from kegcl.qa.preflight import preflight
from kegcl.qa.training import new_model
from tests.factories import question, tiny_params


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
    transformers.T5Config().save_pretrained(tmp_path)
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

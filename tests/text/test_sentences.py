"""A sentence encoder is pooled and prompted as its own files say."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from kegcl.errors import KegclError
from kegcl.text._sentences import SentenceEncoder, encode_both
from tests.factories import write_files

TEXTS = ["milk", "what is cheese made of"]
MODULES = [
    {"type": "sentence_transformers.models.Transformer", "path": ""},
    {"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"},
]


def with_files(tiny_lm, folder, pooling, prompts=None, modules=MODULES):
    files = {
        "modules.json": modules,
        "1_Pooling/config.json": pooling,
        "config_sentence_transformers.json": {"prompts": prompts},
    }
    shutil.copytree(tiny_lm, folder)
    return str(write_files(folder, {name: json.dumps(each) for name, each in files.items()}))


@torch.no_grad()
def one_by_one(tiny_lm, texts, pool):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_lm)
    lm = transformers.AutoModel.from_pretrained(tiny_lm)
    states = (lm(**tokenizer(text, return_tensors="pt")).last_hidden_state[0] for text in texts)
    return torch.nn.functional.normalize(torch.stack([*map(pool, states)])).numpy()


@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_mean_tokens": True}, lambda x: x.mean(0)),
        ({"pooling_mode": "max"}, lambda x: x.amax(0)),
        ({"pooling_mode": "lasttoken"}, lambda x: x[-1]),
        ({"pooling_mode": "weightedmean"}, lambda x: torch.arange(1.0, len(x) + 1) @ x),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda x: x[3:].mean(0)),
    ],
)
def test_its_own_pooling_and_prompts_are_used_and_stored(tiny_lm, tmp_path, pooling, pool):
    name = with_files(tiny_lm, tmp_path / "own", pooling, {"query": "a: ", "passage": "b: "})
    (encoder := SentenceEncoder(name, device="cpu")).save(tmp_path / "stored")
    for each in (encoder, SentenceEncoder.load(tmp_path / "stored", device="cpu")):
        for got, prompt in zip(encode_both(each, TEXTS, TEXTS), ("b: ", "a: "), strict=True):
            expected = one_by_one(tiny_lm, [prompt + text for text in TEXTS], pool)
            np.testing.assert_allclose(got, expected, atol=1e-5)


def test_what_is_not_followed_is_said(tiny_lm, tmp_path, capsys):
    dense = [*MODULES, {"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]
    SentenceEncoder(with_files(tiny_lm, tmp_path / "a", {"pooling_mode": "cls"}, modules=dense))
    assert "without its Dense module" in capsys.readouterr().err
    with pytest.raises(KegclError, match="it is cls with max"):
        SentenceEncoder(with_files(tiny_lm, tmp_path / "b", {"pooling_mode": ["cls", "max"]}))

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from kegcl.text._sentences import SentenceEncoder


def test_equals_encoding_each_text_alone(tiny_lm):
    texts = ["kettle", "a cat in the kitchen", "water", "kettle", "cold water " * 100]
    model, tokenizer = AutoModel.from_pretrained(tiny_lm), AutoTokenizer.from_pretrained(tiny_lm)
    for text, vector in zip(texts, SentenceEncoder(tiny_lm).encode(texts), strict=True):
        tokens = tokenizer(text, return_tensors="pt", truncation=True, max_length=128)
        with torch.no_grad():
            mean = model(**tokens).last_hidden_state[0].mean(dim=0)
        assert vector == pytest.approx((mean / mean.norm()).numpy(), abs=1e-5)

"""Every family of language model, packed and with adapters, against its own plain forward pass."""

import copy

import numpy as np
import pytest
import torch
import transformers

from kegcl._io.ragged import Ragged
from kegcl.text._adapters import add_adapters, merge_adapters
from kegcl.text._backbone import TextEncoder
from kegcl.text._families import PACKABLE, is_decoder
from kegcl.text._fixed_weights import fuse_products, halve_frozen_weights
from kegcl.text._layouts import LAYOUTS
from kegcl.text._pretrained import model_class
from kegcl.text._stored import load_weights, save_weights, stored_encoder

DECODERS = ["gemma", "gpt2", "gpt_neox", "llama", "mistral", "olmo2", "phi", "qwen2", "qwen3"]
KINDS = ["roberta", "deberta-v2", "modernbert", "mpnet", "t5", "gpt2", "llama"]
OWN_SETTINGS = {
    "deberta-v2": {
        "relative_attention": True,
        "position_biased_input": False,
        "position_buckets": 8,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
        "norm_rel_ebd": "layer_norm",
    },
    "modernbert": {"local_attention": 6, "global_attn_every_n_layers": 2},
    "t5": {"d_ff": 24, "d_kv": 8},
    "mt5": {"d_ff": 24, "d_kv": 8},
    "distilbert": {"hidden_dim": 24},
    **{kind: {"num_key_value_heads": 1, "head_dim": 8} for kind in ("gemma", "qwen3")},
    **{kind: {"num_key_value_heads": 1} for kind in ("mistral", "qwen2")},
}
QUESTIONS = [
    ([5, 6, 7, 8, 9], [[10, 11], [12], [13, 14, 15, 16]]),
    ([17, 18], [[19, 20, 21], [22, 23]]),
]


def backbone(kind, pooling="mean"):
    sizes = {"vocab_size": 40, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, **sizes, intermediate_size=24, pad_token_id=1, **OWN_SETTINGS.get(kind, {})
    )
    lm = model_class(config).from_config(config)
    for weight in lm.parameters():  # large enough that a wrong position shows
        if weight.ndim > 1:
            torch.nn.init.normal_(weight, std=0.3)
    return TextEncoder(lm, pooling=pooling).eval()


def vectors(text, questions, layout="packed", device="cpu"):
    pairs = [(at, stem, own) for at, (stem, choices) in enumerate(questions) for own in choices]
    ids = Ragged.from_rows([stem + own for _, stem, own in pairs])
    types = Ragged.from_rows([[0] * len(stem) + [1] * len(own) for _, stem, own in pairs])
    tokens = LAYOUTS[layout].collate(ids, types, np.array([at for at, _, _ in pairs]), 1)
    return LAYOUTS[layout].choice_vectors(text, tokens.to(device))


def plain_states(text, tokens):
    ids, has_segments = torch.tensor([tokens]), getattr(text.lm.config, "type_vocab_size", 0) > 1
    segments = {"token_type_ids": torch.ones_like(ids)} if has_segments else {}
    return text.lm(input_ids=ids, **segments).last_hidden_state[0]


def close(got, expected, tolerance=1e-4):
    torch.testing.assert_close(got, expected, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize("kind", sorted(PACKABLE))
@torch.no_grad()
def test_a_choice_depends_on_its_question_and_not_on_other_choices_or_their_order(kind):
    text = backbone(kind)
    assert is_decoder(text.lm.config) == (kind in DECODERS)
    together = vectors(text, QUESTIONS)
    alone = [vectors(text, [(stem, [own])]) for stem, choices in QUESTIONS for own in choices]
    close(together, torch.cat(alone))
    backwards = [(stem, choices[::-1]) for stem, choices in QUESTIONS[::-1]]
    close(vectors(text, backwards).flip(0), together)
    assert (vectors(text, [([5, 6, 7, 8, 30], [[10, 11]])])[0] - together[0]).abs().max() > 1e-3

    # With no question to keep apart, it is the model as its makers run it.
    tokens = [*range(3, 20)]
    close(vectors(text, [([], [[4, 5], tokens])])[1], plain_states(text, tokens).mean(0))


@pytest.mark.parametrize("kind", sorted(PACKABLE - {*DECODERS}))
@torch.no_grad()
def test_under_an_open_question_choices_meet_only_through_it(kind):
    text, (stem, choices) = backbone(kind), QUESTIONS[0]
    together = vectors(text, QUESTIONS, "open")
    backwards = [(stem, choices[::-1]) for stem, choices in QUESTIONS[::-1]]
    close(vectors(text, backwards, "open").flip(0), together)
    close(vectors(text, QUESTIONS[1:], "open"), together[3:])
    close(vectors(text, [([], choices)], "open"), vectors(text, [([], choices)], "packed"))
    # With one choice, it is a pair.
    alone = vectors(text, [(stem, choices[:1])], "open")[0]
    assert (alone - together[0]).abs().max() > 1e-3
    if getattr(text.lm.config, "type_vocab_size", 0) < 2:
        close(alone, plain_states(text, stem + choices[0])[len(stem) :].mean(0))


@pytest.mark.parametrize("kind", DECODERS)
@torch.no_grad()
def test_for_a_decoder_every_layout_is_one_sequence_for_each_choice(kind):
    text = backbone(kind, "last")
    plain = [plain_states(text, stem + own)[-1] for stem, choices in QUESTIONS for own in choices]
    for layout in LAYOUTS:
        close(vectors(text, QUESTIONS, layout), torch.stack(plain))


@torch.no_grad()
def test_very_many_choices_take_several_short_rows():
    text, choices = backbone("bert"), np.random.default_rng(0).integers(3, 40, (200, 4)).tolist()
    shapes = []
    text.lm.register_forward_hook(lambda *call: shapes.append(call[2].last_hidden_state.shape[:2]))
    together = vectors(text, [([5, 6], choices), *QUESTIONS])
    assert shapes == [(6, 258)]
    for at in (0, 63, 64, 199):
        close(together[at], vectors(text, [([5, 6], [choices[at]])])[0])


def gradients(text, layout="packed", device="cpu"):
    z = vectors(text, QUESTIONS, layout, device)
    (z * torch.linspace(-1, 1, z.numel(), device=device).view_as(z)).sum().backward()
    return {
        name: each.grad.cpu() for name, each in text.named_parameters() if each.grad is not None
    }


def adapted(kind):
    text = backbone(kind)
    text._adapt(2, frozen_layers=1)
    for name, weight in text.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    return text.eval()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", KINDS)
def test_recomputing_activations_changes_no_gradient(kind, layout):
    text = backbone(kind)
    (again := copy.deepcopy(text)).recompute_activations()
    close(gradients(again, layout), gradients(text, layout))


@pytest.mark.parametrize("kind", KINDS)
def test_adapters_alone_learn_and_merge_into_plain_layers(kind):
    text = adapted(kind)
    learnt = {name for name, each in text.named_parameters() if each.requires_grad}
    assert learnt == gradients(text).keys()
    assert all("lora_" in name and ".1." in name for name in learnt)
    before = vectors(text, QUESTIONS)
    merge_adapters(text.lm)
    assert not any("lora_" in name for name in text.state_dict())
    close(vectors(text, QUESTIONS), before)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("kind", KINDS)
def test_in_bfloat16_the_gradients_are_those_of_pefts_own_layers(kind, device):
    text = adapted(kind)
    halved = copy.deepcopy(text)
    halved._arrange_for_bfloat16(torch.device(device), adapted=True, packed=True)
    got, expected = gradients(halved.to(device), device=device), gradients(text)
    assert {each.dtype for each in halved.parameters() if not each.requires_grad} == {
        torch.bfloat16
    }
    got, expected = (torch.cat([at[name].flatten() for name in expected]) for at in (got, expected))
    assert (got - expected).norm() < 0.15 * expected.norm()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("layout", ["pair", "packed"])
def test_very_low_attention_scores_leave_the_gradients_finite(layout, device):
    config = transformers.BertConfig(
        vocab_size=40, hidden_size=64, num_hidden_layers=1, num_attention_heads=1
    )
    text = TextEncoder(transformers.BertModel(config), pooling="mean").eval()
    attention = text.lm.encoder.layer[0].attention.self
    attention.query.bias.data[0], attention.key.bias.data[0] = 32, -32  # scores near -128
    with torch.autocast(device, torch.bfloat16):
        z = vectors(text.to(device), [([5] * 60, [[6, 7, 8, 9]]), ([5], [[6]])], layout, device)
    (z * torch.randn_like(z)).sum().backward()
    assert attention.query.weight.grad.isfinite().all()
    assert torch.backends.cuda.cudnn_sdp_enabled()  # as the caller had it


@pytest.mark.parametrize("target", ["cpu", "meta"])  # only for a CPU are the weights rearranged
def test_the_fused_product_is_the_formula(target):
    layers = torch.nn.Sequential(torch.nn.Linear(4, 3))
    add_adapters(layers, layers, 2)
    for weight in layers.parameters():  # small whole numbers are exact in bfloat16
        weight.data = torch.randint(-1, 2, weight.shape).float()
    w, b, down, up = (each.detach().clone().requires_grad_() for each in layers.parameters())
    x, dy = (torch.randint(-1, 2, (2, 3, width)).float() for width in (4, 3))
    expected = (x := x.requires_grad_()) @ w.T + b + 2 * x @ down.T @ up.T
    halve_frozen_weights(layers)
    fuse_products(layers, torch.device(target))
    layers = copy.deepcopy(layers)
    got, learnt = layers(x).float(), [each for each in layers.parameters() if each.requires_grad]
    close(got, expected, 0)
    close(
        torch.autograd.grad(got, [x, *learnt], dy),
        torch.autograd.grad(expected, [x, down, up], dy),
        0,
    )


@pytest.mark.parametrize("kind", sorted(PACKABLE))
@torch.no_grad()
def test_a_stored_backbone_is_the_same_model(kind, tmp_path):
    text = backbone(kind)
    save_weights(tmp_path, text)
    text.lm.config.to_json_file(tmp_path / "config.json")
    load_weights(tmp_path, stored := TextEncoder(stored_encoder(tmp_path), pooling="mean").eval())
    close(vectors(stored, QUESTIONS), vectors(text, QUESTIONS), 0)

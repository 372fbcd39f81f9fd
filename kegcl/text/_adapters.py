"""Low-rank adapters (LoRA): y = W x + b + 2 B A x, where only A and B are learnt."""

from typing import Any

import peft
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers.pytorch_utils import Conv1D

SCALE = 2


def add_adapters(lm: Any, part: nn.Module, rank: int) -> None:
    """To every linear layer of `lm` that is within `part`. All other weights are fixed."""
    within = set(part.modules())
    targets = {
        name: layer
        for name, layer in lm.named_modules()
        if isinstance(layer, nn.Linear | Conv1D) and layer in within and "pooler" not in name
    }
    config = peft.LoraConfig(
        r=rank,
        lora_alpha=SCALE * rank,
        target_modules=list(targets),
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in targets.values()),
    )
    peft.inject_adapter_in_model(config, lm)


def merge_adapters(lm: nn.Module) -> None:
    """W ← W + 2 B A, after which scoring costs what it does without adapters."""
    for parent in list(lm.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, LoraLayer):
                layer.merge()
                setattr(parent, name, layer.get_base_layer())

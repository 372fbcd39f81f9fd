"""Reading every context once with a language model that will not be trained."""

from collections import defaultdict

import numpy as np
import torch

from kegcl._runtime.hardware import Device, _usable_device
from kegcl._runtime.messages import progress
from kegcl._runtime.onednn import use_onednn
from kegcl.params import LanguageModelParams
from kegcl.qa._data.contexts import Contexts
from kegcl.text._backbone import TextEncoder
from kegcl.text._layouts import PAIRS
from kegcl.text._pretrained import load_encoder

_TOKENS_A_BATCH = {"cpu": 2048, "cuda": 16_384}


class ContextEncoder:
    def __init__(self, lm: LanguageModelParams, *, device: Device = None) -> None:
        self._device = _usable_device(device)
        self._text = TextEncoder(load_encoder(lm.name, parameter="lm.name"), pooling=lm.pooling)
        use_onednn(self._text.to(self._device).eval())

    @torch.inference_mode()
    def encode(self, contexts: Contexts) -> np.ndarray:
        """z for each pair, as [pairs, width] in float32."""
        vectors = np.empty((len(contexts.ids), self._text.width), np.float32)
        by_length = defaultdict(list)  # contexts of one length need no padding
        for pair, length in enumerate(contexts.input_ids.lengths.tolist()):
            by_length[length].append(pair)
        with progress(label="Encoding", unit="contexts", total=len(vectors)) as bar:
            for length, group in by_length.items():
                size = max(1, _TOKENS_A_BATCH.get(self._device.type, 2048) // length)
                for start in range(0, len(group), size):
                    pairs = np.array(group[start : start + size])
                    columns = contexts.input_ids.take(pairs), contexts.token_type_ids.take(pairs)
                    tokens = PAIRS.collate(*columns, pairs, contexts.pad_id).to(self._device)
                    vectors[pairs] = PAIRS.choice_vectors(self._text, tokens).cpu().numpy()
                    bar.update(len(pairs))
        return vectors

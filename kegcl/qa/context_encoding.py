"""Reading every context once with a language model that will not be trained."""

from collections import defaultdict

import numpy as np
import torch

from kegcl._onednn import use_onednn
from kegcl._progress import progress
from kegcl.hardware import best_device
from kegcl.nn.text_encoder import TextEncoder
from kegcl.params import LanguageModelParams
from kegcl.pretrained import load_encoder
from kegcl.qa.contexts import Contexts

_TOKENS_A_BATCH = {"cpu": 2048, "cuda": 16_384}


class ContextEncoder:
    def __init__(self, lm: LanguageModelParams) -> None:
        self._device = best_device()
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
                    ids, types = (
                        torch.tensor(column.take(pairs).values.reshape(-1, length))
                        .long()
                        .to(self._device)
                        for column in (contexts.input_ids, contexts.token_type_ids)
                    )
                    vectors[pairs] = self._text(ids, types, torch.ones_like(ids)).cpu().numpy()
                    bar.update(len(pairs))
        return vectors

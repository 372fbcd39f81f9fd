"""Reading every context once with a language model that will not be trained."""

from collections import defaultdict

import numpy as np
import torch

from kegcl._io.ragged import concatenated_ranges
from kegcl._runtime.hardware import Device, _usable_device
from kegcl._runtime.messages import progress
from kegcl._runtime.onednn import use_onednn
from kegcl.params import LanguageModelParams
from kegcl.qa._data.contexts import Contexts
from kegcl.text._backbone import TextEncoder
from kegcl.text._layouts import LAYOUTS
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
        layout, budget = LAYOUTS[contexts.layout], _TOKENS_A_BATCH.get(self._device.type, 2048)
        # A unit is the pairs that share a row. Units of one length need no padding.
        starts = np.arange(len(vectors))
        if contexts.layout != "pair":
            starts = np.flatnonzero(np.array(contexts.ids) != ["", *contexts.ids[:-1]])
        counts, by_length = np.diff(starts, append=len(vectors)), defaultdict(list)
        for unit, length in enumerate(layout.widths(contexts.token_type_ids, starts).tolist()):
            by_length[length].append(unit)
        with progress(label="Encoding", unit="contexts", total=len(vectors)) as bar:
            for length, group in by_length.items():
                size = max(1, budget // length)
                for start in range(0, len(group), size):
                    units = np.array(group[start : start + size])
                    pairs = concatenated_ranges(starts[units], counts[units])
                    columns = contexts.input_ids.take(pairs), contexts.token_type_ids.take(pairs)
                    tokens = layout.collate(*columns, units.repeat(counts[units]), contexts.pad_id)
                    z = layout.choice_vectors(self._text, tokens.to(self._device))
                    vectors[pairs] = z.cpu().numpy()
                    bar.update(len(pairs))
        return vectors

"""The frozen sentence encoder that ranks nodes and senses and gives nodes their features."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kegcl._onednn import use_onednn
from kegcl._progress import progress
from kegcl._stored_encoders import load_weights, save_architecture, save_weights, stored_encoder
from kegcl.hardware import best_device
from kegcl.pretrained import load_encoder, load_tokenizer, token_limit

_PARAMETER = "sentence_encoder.name"
_TOKENS_A_BATCH = 2048


class SentenceEncoder:
    """Unit vectors from the mean of a Hugging Face encoder's last layer."""

    def __init__(
        self, name: str, *, device: torch.device | str | None = None, encoder: Any = None
    ) -> None:
        """`encoder` takes the place of the weights that `name` has."""
        self._device = device or best_device()
        self._tokenizer = load_tokenizer(name, parameter=_PARAMETER)
        self._limit = token_limit(name, parameter=_PARAMETER)
        encoder = encoder or load_encoder(name, parameter=_PARAMETER)
        self._encoder = encoder.to(self._device).eval()
        use_onednn(self._encoder)
        self.width: int = encoder.config.hidden_size

    def save(self, folder: Path) -> None:
        save_architecture(folder, self._encoder, self._tokenizer)
        save_weights(folder, self._encoder)

    @classmethod
    def load(cls, folder: Path, *, device: torch.device | str | None = None) -> "SentenceEncoder":
        load_weights(folder, encoder := stored_encoder(folder))
        return cls(str(folder), device=device, encoder=encoder)

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], *, label: str = "Embedding") -> np.ndarray:
        """[texts, width] in float32. Equal texts are encoded once."""
        row = {text: index for index, text in enumerate(sorted(set(texts)))}
        vectors = np.empty((len(row), self.width), np.float32)
        if not row:
            return vectors
        tokens = self._tokenizer(list(row), truncation=True, max_length=self._limit)["input_ids"]
        # Texts of one length need no padding, which would be most of the work for short names.
        by_length = defaultdict(list)
        for index, ids in enumerate(tokens):
            by_length[len(ids)].append(index)
        with progress(label=label, unit="texts", total=len(row)) as bar:
            for length, group in by_length.items():
                size = max(1, _TOKENS_A_BATCH // length)
                for start in range(0, len(group), size):
                    batch = group[start : start + size]
                    ids = torch.tensor([tokens[index] for index in batch], device=self._device)
                    mean = self._encoder(input_ids=ids).last_hidden_state.mean(dim=1)
                    vectors[batch] = torch.nn.functional.normalize(mean, dim=1).cpu().numpy()
                    bar.update(len(batch))
        return vectors[[row[text] for text in texts]]

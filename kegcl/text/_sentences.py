"""The frozen sentence encoder that ranks nodes and senses and gives nodes their features."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy import sparse

from kegcl._io.ragged import Ragged
from kegcl._runtime.hardware import best_device, uses_bfloat16
from kegcl._runtime.messages import progress
from kegcl._runtime.onednn import use_onednn
from kegcl.text._backbone import prefer_plain_attention
from kegcl.text._padding import little_padded
from kegcl.text._pretrained import load_encoder, load_tokenizer, token_limit
from kegcl.text._sentence_usage import Usage, read_usage
from kegcl.text._stored import load_weights, save_architecture, save_weights, stored_encoder

_PARAMETER = "sentence_encoder.name"
# The most tokens of a batch, and the most padding. A GPU pays for each batch, a CPU for each token.
_CPU_BATCH, _GPU_BATCH = (2048, 48), (32_768, 4096)


class SentenceEncoder:
    """Unit vectors from a Hugging Face encoder, pooled and prompted as its makers say."""

    def __init__(
        self,
        name: str,
        *,
        device: torch.device | str | None = None,
        encoder: Any = None,
        _precision: str = "float32",
    ) -> None:
        """`encoder` takes the place of the weights that `name` has."""
        self._device = torch.device(device or best_device())
        self._tokenizer = load_tokenizer(name, parameter=_PARAMETER)
        self._limit = token_limit(name, parameter=_PARAMETER)
        self._usage = read_usage(name, parameter=_PARAMETER)
        encoder = encoder or load_encoder(name, parameter=_PARAMETER)
        self._encoder = encoder.to(self._device).eval()
        self._use_precision(_precision)
        self.width: int = encoder.config.hidden_size

    def _use_precision(self, precision: str) -> None:
        """Only before the first text. There is no way back from bfloat16, so save it first."""
        if uses_bfloat16(precision, self._device):
            self._encoder.bfloat16()
            prefer_plain_attention(self._encoder, self._device)

    def save(self, folder: Path) -> None:
        save_architecture(folder, self._encoder, self._tokenizer)
        save_weights(folder, self._encoder)
        self._usage.save(folder)

    @classmethod
    def load(cls, folder: Path, *, device: torch.device | str | None = None) -> "SentenceEncoder":
        load_weights(folder, encoder := stored_encoder(folder))
        return cls(str(folder), device=device, encoder=encoder)

    @torch.inference_mode()
    def encode(
        self, texts: Sequence[str], *, label: str = "Embedding", query: bool = False
    ) -> np.ndarray:
        """[texts, width] in float32. Equal texts are encoded once. A question is a `query`."""
        row = {text: index for index, text in enumerate(sorted(set(texts)))}
        vectors = np.empty((len(row), self.width), np.float32)
        if not row:
            return vectors
        prompt = self._usage.query_prompt if query else self._usage.document_prompt
        prompted = [prompt + text for text in row]
        tokens = self._tokenizer(prompted, truncation=True, max_length=self._limit)["input_ids"]
        unpooled = 0
        if prompt and not self._usage.pools_prompt:
            marks = self._tokenizer(prompt.rstrip(), return_special_tokens_mask=True)[
                "special_tokens_mask"
            ]
            unpooled = len(marks) - marks[-1]
        with progress(label=label, unit="texts", total=len(row)) as bar:
            limits = _CPU_BATCH if self._device.type == "cpu" else _GPU_BATCH
            for batch in little_padded(list(map(len, tokens)), *limits):
                vectors[batch] = self._vectors([tokens[index] for index in batch], unpooled)
                bar.update(len(batch))
        return vectors[[row[text] for text in texts]]

    def _identity(self) -> list[Any]:
        """What decides its vectors, whether it was loaded by name or from a model's copy."""
        weights = (
            each.detach().cpu().flatten().view(torch.uint8) for each in self._encoder.parameters()
        )
        return [
            self._usage,
            self._limit,
            len(self._tokenizer),
            [zlib.crc32(each.numpy().data) for each in weights],
        ]

    def _word_vectors(self, words: list[str]) -> np.ndarray:
        """[words, width]: unit vectors from the input embeddings alone, which cost no time."""
        pieces = self._tokenizer(words, add_special_tokens=False)["input_ids"]
        rows = Ragged.from_rows(pieces)
        counts = np.ones(len(rows.values), np.float32), rows.values, rows.offsets
        table = self._centred_embeddings
        vectors = sparse.csr_array(counts, (len(words), len(table))) @ table
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    @cached_property
    def _centred_embeddings(self) -> np.ndarray:
        table = self._encoder.get_input_embeddings().weight.detach().cpu().numpy()
        return table - table.mean(axis=0)

    @cached_property
    def _network(self) -> Any:
        use_onednn(self._encoder)
        return self._encoder

    def _vectors(self, tokens: list[list[int]], unpooled: int) -> np.ndarray:
        longest, pad = max(map(len, tokens)), self._tokenizer.pad_token_id or 0
        ids = torch.tensor([each + [pad] * (longest - len(each)) for each in tokens])
        mask = torch.arange(longest) < torch.tensor([[len(each)] for each in tokens])
        ids, mask = ids.to(self._device), mask.to(self._device)
        states = self._network(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        mask[:, :unpooled] = False
        return torch.nn.functional.normalize(self._usage.pool(states, mask)).cpu().numpy()


def encode_both(
    encoder: SentenceEncoder,
    documents: Sequence[str],
    queries: Sequence[str],
    *,
    label: str = "Embedding",
) -> tuple[np.ndarray, np.ndarray]:
    """In one pass where both have one prompt, as with any stand-in that only has `encode`."""
    usage = getattr(encoder, "_usage", Usage())
    if usage.query_prompt != usage.document_prompt:
        asked = encoder.encode(queries, label=label, query=True)
        return encoder.encode(documents, label=label), asked
    vectors = encoder.encode([*documents, *queries], label=label)
    return vectors[: len(documents)], vectors[len(documents) :]

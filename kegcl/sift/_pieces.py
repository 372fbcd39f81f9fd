"""Texts as a language model's wordpieces, and nodes aligned to those by their characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kegcl._io.ragged import Ragged, concatenated_ranges
from kegcl._runtime.tensors import Tensors, long_tensor, padded
from kegcl.nn._kernels.sparse import Adjacency, weighted_sum

_TEXTS_AT_ONCE = 2_000


class Pieces(NamedTuple):
    """One text, or a pair, with special tokens."""

    ids: np.ndarray
    types: np.ndarray
    #: [pieces, 2]: each one's characters in its own text.
    offsets: np.ndarray
    #: [pieces]: which text each is from, or −1 for a special token.
    text: np.ndarray
    is_cut: bool

    def ranges(self, text: int, spans: Sequence[tuple[int, int]]) -> np.ndarray:
        """[spans, 2]: the first piece that overlaps each span, and how many do."""
        own = np.flatnonzero(self.text == text)
        start, end = np.array(spans, np.int64).reshape(-1, 2).T
        first = np.searchsorted(self.offsets[own, 1], start, side="right")
        count = (np.searchsorted(self.offsets[own, 0], end) - first).clip(min=0) * (start < end)
        return np.column_stack([first + (own[0] if len(own) else 0), count])


def tokenize(
    tokenizer: Any, rows: Sequence[Sequence[str]], *, limit: int, lines: bool = False
) -> list[Pieces]:
    """Each row is one text or two. Over `limit`, the longer loses its end.

    With `lines`, a line break follows each text.
    """
    if lines and rows:
        end = tokenizer("\n", add_special_tokens=False)["input_ids"][-1]
        return [_ended(each, end) for each in tokenize(tokenizer, rows, limit=limit - len(rows[0]))]
    pieces = []
    for start in range(0, len(rows), _TEXTS_AT_ONCE):
        columns = map(list, zip(*rows[start : start + _TEXTS_AT_ONCE], strict=True))
        for each in tokenizer(*columns, truncation=True, max_length=limit).encodings:
            text = [-1 if at is None else at for at in each.sequence_ids]
            arrays = (np.array(x, np.int32) for x in (each.ids, each.type_ids, each.offsets, text))
            ids, types, offsets, owner = arrays
            pieces.append(Pieces(ids, types, offsets, owner, bool(each.overflowing)))
    return pieces


def _ended(pieces: Pieces, end: int) -> Pieces:
    after = np.flatnonzero((pieces.text >= 0) & (np.diff(pieces.text, append=-1) != 0)) + 1
    return Pieces(
        np.insert(pieces.ids, after, end),
        np.insert(pieces.types, after, pieces.types[after - 1]),
        np.insert(pieces.offsets, after, 0, axis=0),
        np.insert(pieces.text, after, -1),
        pieces.is_cut,
    )


@dataclass(frozen=True, kw_only=True)
class PieceBatch(Tensors):
    #: [texts, pieces]
    input_ids: Tensor
    token_type_ids: Tensor
    attention_mask: Tensor
    #: For each overlap of a node and a piece: the node, the piece's place in a flattened
    #: `input_ids`, and its share of the node.
    node: Tensor
    piece: Tensor
    share: Tensor
    node_count: int

    @classmethod
    def of(cls, rows: Sequence[Pieces], ranges: Sequence[np.ndarray], pad_id: int) -> "PieceBatch":
        """`ranges` holds each row's nodes, as `Pieces.ranges` gives them."""
        ids = Ragged.from_rows([each.ids.tolist() for each in rows])
        first, count = np.concatenate(ranges).T
        row = np.repeat(np.arange(len(rows)), list(map(len, ranges)))
        return cls(
            input_ids=padded(ids, pad_id),
            token_type_ids=padded(
                ids.with_values(np.concatenate([each.types for each in rows])), 0
            ),
            attention_mask=padded(ids.with_values(np.ones_like(ids.values)), 0),
            node=long_tensor(np.repeat(np.arange(len(count)), count)),
            piece=long_tensor(concatenated_ranges(row * ids.lengths.max() + first, count)),
            share=1 / torch.from_numpy(np.repeat(count, count)).float(),
            node_count=len(count),
        )

    @property
    def inputs(self) -> tuple[Tensor, Tensor, Tensor]:
        return self.input_ids, self.token_type_ids, self.attention_mask

    def node_states(self, states: Tensor) -> Tensor:
        """The mean of each node's pieces, or zeros. [texts, pieces, width] → [nodes, width]."""
        flat = states.flatten(0, 1)
        overlaps = Adjacency(
            self.piece, self.node, source_count=len(flat), target_count=self.node_count
        )
        return weighted_sum(flat[None], self.share[None], overlaps)[0]

"""How a question and its choices are laid out for a language model, and read back as vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from torch import Tensor

from kegcl._io.ragged import Ragged
from kegcl._runtime.tensors import Tensors, padded

if TYPE_CHECKING:
    from kegcl.text._backbone import TextEncoder


@dataclass(frozen=True, kw_only=True)
class Tokens(Tensors):
    """A backbone's input, in whatever shapes its layout chose."""

    input_ids: Tensor
    token_type_ids: Tensor
    attention_mask: Tensor


class Layout(Protocol):
    """Nothing outside a layout may assume that a row of the input is one choice."""

    def collate(
        self, input_ids: Ragged, token_type_ids: Ragged, question: np.ndarray, pad_id: int
    ) -> Tokens:
        """From each choice's stored tokens and its `question`'s number."""

    def choice_vectors(self, backbone: "TextEncoder", tokens: Tokens) -> Tensor:
        """z, as [choices, width], in the order that `collate` was given them."""


class PairLayout:
    """A sequence for each choice, with the question repeated in each. Shapes: [choices, tokens]."""

    def collate(
        self, input_ids: Ragged, token_type_ids: Ragged, question: np.ndarray, pad_id: int
    ) -> Tokens:
        return Tokens(
            input_ids=padded(input_ids, pad_id),
            token_type_ids=padded(token_type_ids, 0),
            attention_mask=padded(input_ids.with_values(np.ones_like(input_ids.values)), 0),
        )

    def choice_vectors(self, backbone: "TextEncoder", tokens: Tokens) -> Tensor:
        return backbone(tokens.input_ids, tokens.token_type_ids, tokens.attention_mask)


PAIRS: Layout = PairLayout()


class Row(NamedTuple):
    input_ids: list[int]
    token_type_ids: list[int]
    question_cut: bool
    choice_cut: bool


class PairFormat:
    """Writes a choice's tokens with a tokenizer's own marks for a pair. For BERT that is

        [CLS] passage [SEP] question [SEP] choice [SEP] note [SEP] note [SEP]

    with the second segment starting at the choice, and absent parts left out. To fit the limit,
    notes are cut first, then the passage's end, then the question's start, because a question's
    last sentence is the one that asks. A choice that would leave no room at all loses its end, and
    shares the room with the question.
    """

    def __init__(self, tokenizer: Callable[..., Any], *, limit: int) -> None:
        self._limit = limit
        # One pair shows where this tokenizer puts its special tokens and segment ids.
        probe = tokenizer("a", "a", return_special_tokens_mask=True)
        ids = probe["input_ids"]
        words = [at for at, special in enumerate(probe["special_tokens_mask"]) if not special]
        first, second = words[: len(words) // 2], words[len(words) // 2 :]
        self._opening = ids[: first[0]]
        self._separator = ids[first[-1] + 1 : second[0]]
        self._closing = ids[second[-1] + 1 :]
        types = probe.get("token_type_ids") or [0] * len(ids)
        self._first_type, self._second_type = types[first[0]], types[second[0]]

    def row(
        self, passage: list[int], stem: list[int], choice: list[int], notes: Sequence[list[int]]
    ) -> Row:
        separator, whole = self._separator, choice
        room = self._limit - len(self._opening + separator + self._closing)
        if len(choice) >= room:
            choice = choice[: room - max(1, min(len(stem), room // 2))]
        room -= len(choice)
        first = stem[-room:]
        if passage := passage[: max(0, room - len(first) - len(separator))]:
            first = passage + separator + first
        second = list(choice)
        for note in _fit(notes, room - len(first), len(separator)):
            second += separator + note
        first, second = self._opening + first + separator, second + self._closing
        types = [self._first_type] * len(first) + [self._second_type] * len(second)
        return Row(first + second, types, len(stem) > room, choice != whole)


def _fit(parts: Sequence[list[int]], room: int, overhead: int) -> list[list[int]]:
    """Shorten the longest part until all fit, each one that remains costing `overhead` more."""
    lengths = [len(part) for part in parts]
    while sum(length + overhead for length in lengths if length) > room:
        lengths[lengths.index(max(lengths))] -= 1
    return [part[:length] for part, length in zip(parts, lengths, strict=True) if length]

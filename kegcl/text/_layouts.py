"""How a question and its choices are laid out for a language model, and read back as vectors."""

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, pad

from kegcl._io.ragged import Ragged, offsets_from_lengths
from kegcl._runtime.tensors import Tensors, padded

if TYPE_CHECKING:
    from kegcl.text._backbone import TextEncoder


_QUESTION, _PADDING = -1, -2


@dataclass(frozen=True, kw_only=True)
class Packing(Tensors):
    """Where the choices are, in rows that hold several."""

    #: [rows, tokens]
    positions: Tensor
    #: [rows, tokens]: the token's choice, or else _QUESTION or _PADDING.
    owner: Tensor
    #: [choices, own tokens]: each one's place among all rows' tokens, and then −1.
    places: Tensor


@dataclass(frozen=True, kw_only=True)
class Tokens(Tensors):
    """A backbone's input, in whatever shapes its layout chose."""

    input_ids: Tensor
    token_type_ids: Tensor
    attention_mask: Tensor
    packing: Packing | None = None


class TokenStates(NamedTuple):
    """A language model's last layer, and the part of it that is each choice's context."""

    #: [rows, tokens, width]
    states: Tensor
    #: [choices]
    row: Tensor
    #: [choices, tokens]: true for the question's tokens and the choice's own.
    visible: Tensor

    def take(self, choices: list[int]) -> "TokenStates":
        return TokenStates(self.states, self.row[choices], self.visible[choices])

    def replaced(self, choices: list[int], other: "TokenStates") -> "TokenStates":
        """With those of `other` in the place of these choices'."""
        length = max(each.states.size(1) for each in (self, other))
        states = [pad(at.states, (0, 0, 0, length - at.states.size(1))) for at in (self, other)]
        visible, new = (pad(at.visible, (0, length - at.visible.size(1))) for at in (self, other))
        row = self.row.clone()
        row[choices], visible[choices] = other.row + len(self.states), new
        return TokenStates(torch.cat(states), row, visible)


class Layout(Protocol):
    """Nothing outside a layout may assume that a row of the input is one choice."""

    #: Whether a choice's vector depends on the other choices.
    couples_choices: bool

    def widths(self, token_type_ids: Ragged, first_pair: np.ndarray) -> np.ndarray:
        """How long each question's rows are, so that batches can be made with little padding."""

    def collate(
        self, input_ids: Ragged, token_type_ids: Ragged, question: np.ndarray, pad_id: int
    ) -> Tokens:
        """From each choice's stored tokens and its `question`'s number."""

    def choice_vectors(self, backbone: "TextEncoder", tokens: Tokens) -> Tensor:
        """z, as [choices, width], in the order that `collate` was given them."""

    def choice_states(self, backbone: "TextEncoder", tokens: Tokens) -> tuple[Tensor, TokenStates]:
        """z, and the states that it was pooled from."""


class PairLayout:
    """A sequence for each choice, with the question repeated in each. Shapes: [choices, tokens]."""

    couples_choices = False

    def widths(self, token_type_ids: Ragged, first_pair: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(token_type_ids.lengths, first_pair)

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

    def choice_states(self, backbone: "TextEncoder", tokens: Tokens) -> tuple[Tensor, TokenStates]:
        mask = tokens.attention_mask
        states = backbone.states(tokens.input_ids, tokens.token_type_ids, mask)
        rows = torch.arange(len(states), device=states.device)
        return backbone.pool(states, mask), TokenStates(states, rows, mask.bool())


class PackedLayout:
    """A question's tokens once, and then each choice's own: question | choice 1 | choice 2 | …

    The question sees itself alone, and a choice sees the question and itself. Every choice's
    positions follow the question's. So a choice's vector depends on no other choice.

    A stored row starts with the question's tokens, which are those of type 0.
    Shapes: [rows, tokens].
    """

    couples_choices = False
    # Attention costs the square of a row's length, so very many choices take several rows.
    _CHOICE_TOKENS_A_ROW = 256

    def widths(self, token_type_ids: Ragged, first_pair: np.ndarray) -> np.ndarray:
        own = token_type_ids.where(token_type_ids.values > 0).lengths
        return (token_type_ids.lengths - own)[first_pair] + np.add.reduceat(own, first_pair)

    def collate(
        self, input_ids: Ragged, token_type_ids: Ragged, question: np.ndarray, pad_id: int
    ) -> Tokens:
        pair, is_own = input_ids.row_of_value, token_type_ids.values > 0
        starts_row = np.diff(question, prepend=-1) != 0
        own, used = input_ids.where(is_own).lengths, 0
        for at, length in enumerate(own.tolist()):
            starts_row[at] |= used + length > self._CHOICE_TOKENS_A_ROW
            used = length if starts_row[at] else used + length
        rows = Ragged(input_ids.values, input_ids.offsets[[*np.flatnonzero(starts_row), -1]])
        kept = is_own | starts_row[pair]

        def packed(values: np.ndarray, fill: int) -> Tensor:
            return padded(rows.with_values(values).where(kept), fill)

        owner = packed(np.where(is_own, pair, _QUESTION), _PADDING)
        places = Ragged(np.flatnonzero(owner >= 0), offsets_from_lengths(own))
        return Tokens(
            input_ids=packed(input_ids.values, pad_id),
            token_type_ids=packed(token_type_ids.values, 0),
            attention_mask=(owner != _PADDING).long(),
            packing=Packing(
                positions=packed(np.arange(len(pair)) - input_ids.offsets[pair], 0),
                owner=owner,
                places=padded(places, -1),
            ),
        )

    def choice_vectors(self, backbone: "TextEncoder", tokens: Tokens) -> Tensor:
        return self.choice_states(backbone, tokens)[0]

    def choice_states(self, backbone: "TextEncoder", tokens: Tokens) -> tuple[Tensor, TokenStates]:
        if (packing := tokens.packing) is None:
            raise ValueError("these tokens were not packed")
        sees = self._sees(packing.owner[:, :, None], packing.owner[:, None])
        states = backbone._directed_states(
            tokens.input_ids, tokens.token_type_ids, packing.positions, sees
        )
        own = embedding(packing.places.clamp(min=0), states.flatten(0, 1))
        row = packing.places[:, 0] // states.size(1)
        owner, choice = packing.owner[row], torch.arange(len(row), device=row.device)
        visible = (owner == _QUESTION) | (owner == choice[:, None])
        return backbone.pool(own, (packing.places >= 0).long()), TokenStates(states, row, visible)

    def _sees(self, looking: Tensor, seen: Tensor) -> Tensor:
        """From the owners of two tokens."""
        return (seen == _QUESTION) | (seen == looking)


class OpenLayout(PackedLayout):
    """As `PackedLayout`, but the question also sees every choice.

    No choice attends to another, and their order changes nothing. But through the question, each
    one's vector depends on all of them, so they are never parted into several rows.
    """

    couples_choices = True
    _CHOICE_TOKENS_A_ROW = sys.maxsize

    def _sees(self, looking: Tensor, seen: Tensor) -> Tensor:
        return super()._sees(looking, seen) | ((looking == _QUESTION) & (seen != _PADDING))


PAIRS: Layout = PairLayout()
LAYOUTS: dict[str, Layout] = {"pair": PAIRS, "packed": PackedLayout(), "open": OpenLayout()}

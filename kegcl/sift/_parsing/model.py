"""The biaffine parser's network (Dozat and Manning 2017 and 2018), and its batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from kegcl._runtime.tensors import Tensors, long_tensor
from kegcl.nn.biaffine import Biaffine
from kegcl.sift._graphs.parses import Parse, spaced, straight_quotes
from kegcl.sift._pieces import PieceBatch, tokenize
from kegcl.sift.params import ParserParams
from kegcl.text._backbone import TextEncoder
from kegcl.training._batches import plan_by_length


@dataclass(frozen=True, kw_only=True)
class SentenceBatch(Tensors):
    """Node 0 of each sentence is its root. All have as many nodes as the longest."""

    pieces: PieceBatch
    #: [sentences, nodes]: false for padding.
    present: Tensor
    #: [4, arcs]: the sentence, dependent, head and label of each. A top's label is −1.
    arcs: Tensor


class Sentences:
    """The words of `parses`, and those of their arcs whose labels are among `labels`."""

    def __init__(
        self, parses: Sequence[Parse], labels: Sequence[str], tokenizer: Any, limit: int
    ) -> None:
        # Words stand apart, so that it makes no difference whether a treebank kept its spacing.
        plain = [spaced(list(map(straight_quotes, each.words))) for each in parses]
        self._pieces = tokenize(tokenizer, [[each.text] for each in plain], limit=limit)
        self._ranges = [
            np.concatenate([[(0, 1)], pieces.ranges(0, each.spans)])
            for pieces, each in zip(self._pieces, plain, strict=True)
        ]
        number = {label: at for at, label in enumerate(labels)}
        self._arcs = [
            [(at + 1, head + 1, number[label]) for head, at, label in each.arcs if label in number]
            + [(top + 1, 0, -1) for top in each.tops]
            for each in parses
        ]
        self._pad_id = tokenizer.pad_token_id or 0

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[np.ndarray]:
        lengths = np.array([len(each.ids) for each in self._pieces])
        return plan_by_length(lengths, batch_size, shuffle_seed=shuffle_seed)

    def batch(self, examples: np.ndarray) -> SentenceBatch:
        sizes = np.array([len(self._ranges[at]) for at in examples])
        ranges = [
            np.pad(self._ranges[at], ((0, sizes.max() - len(self._ranges[at])), (0, 0)))
            for at in examples
        ]
        arcs = [(row, *arc) for row, at in enumerate(examples) for arc in self._arcs[at]]
        return SentenceBatch(
            pieces=PieceBatch.of([self._pieces[at] for at in examples], ranges, self._pad_id),
            present=torch.from_numpy(np.arange(sizes.max()) < sizes[:, None]),
            arcs=long_tensor(arcs).view(-1, 4).T,
        )


class ParserModel(nn.Module):
    """With h a word's mean wordpiece, and the first special token standing for the root,

        arc(d, h) = Biaffine(f₁(h_d), f₂(h_h)) − log n,    label(d, h) = Biaffine(f₃(h_d), f₄(h_h))

    Each f is a linear map and a GELU. With `trees`, the loss is a softmax over each word's heads,
    and otherwise each arc is decided alone. A `probe` has a frozen language model and no GELU.
    """

    def __init__(
        self, lm: Any, params: ParserParams, *, label_count: int, trees: bool, probe: bool
    ) -> None:
        super().__init__()
        self.trees, self.text = trees, TextEncoder(lm, pooling="first")
        if probe:
            self.text.freeze()
        self._widths = [params.arc_width] * 2 + [params.label_width] * 2
        self.roles = nn.Sequential(
            nn.Dropout(params.dropout),
            nn.Linear(self.text.width, sum(self._widths)),
            nn.Identity() if probe else nn.GELU(),
        )
        self.arc = Biaffine(width=params.arc_width)
        self.label = Biaffine(width=params.label_width, outputs=max(1, label_count))

    def arc_scores(self, batch: SentenceBatch) -> tuple[Tensor, list[Tensor]]:
        """[sentences, dependent, head], and the states that `label_scores` takes."""
        states = self.text.states(*batch.pieces.inputs)
        with torch.autocast(states.device.type, enabled=False):
            words = batch.pieces.node_states(states).unflatten(0, batch.present.shape)
            dependent, head, *for_labels = self.roles(words).split(self._widths, dim=2)
            # A word has about one head among n. Without these odds, early steps learn only them.
            odds = batch.present.sum(dim=1).log()[:, None, None]
            return self.arc.all_pairs(dependent, head) - odds, for_labels

    def label_scores(self, states: list[Tensor], arcs: Tensor) -> Tensor:
        """For arcs [3, arcs] of sentence, dependent and head → [arcs, labels]."""
        ends = (
            each.flatten(0, 1).index_select(0, arcs[0] * each.size(1) + end)
            for each, end in zip(states, arcs[1:], strict=True)
        )
        return self.label(*ends).float()

    def forward(self, batch: SentenceBatch) -> dict[str, Tensor]:
        """Losses for each word."""
        scores, states = self.arc_scores(batch)
        sentence, dependent, head, label = batch.arcs
        possible = possible_arcs(batch.present)
        if self.trees:
            heads = scores.masked_fill(~possible, -1e9)[sentence, dependent]
            arcs = cross_entropy(heads, head, reduction="sum")
        else:
            gold = torch.zeros_like(scores).index_put(
                (sentence, dependent, head), scores.new_ones(())
            )
            arcs = binary_cross_entropy_with_logits(scores, gold, possible.float(), reduction="sum")
        logits = self.label_scores(states, batch.arcs[:3])
        labels = cross_entropy(logits, label, ignore_index=-1, reduction="sum")
        words = batch.present[:, 1:].sum()
        return {"loss": (arcs + labels) / words, "arcs": arcs / words, "labels": labels / words}


def possible_arcs(present: Tensor) -> Tensor:
    """[sentences, dependent, head]: from any node to another that is a word."""
    node = torch.arange(present.size(1), device=present.device)
    return (present & (node > 0))[:, :, None] & present[:, None] & (node[:, None] != node)

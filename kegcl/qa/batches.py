"""The tensors of a batch of questions."""

from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor


@dataclass(frozen=True)
class _Tensors:
    def to(self, device: torch.device) -> Self:
        present = {name: value for name, value in vars(self).items() if value is not None}
        return replace(self, **{name: value.to(device) for name, value in present.items()})


@dataclass(frozen=True, kw_only=True)
class SubgraphBatch(_Tensors):
    """A graph for each pair. The concept nodes of all pairs come first, then each one's context.

    Every edge is here once, the context nodes' included. The model adds the inverses.
    """

    #: [distinct concepts, feature_width]: a concept is projected once, however often it occurs.
    vectors: Tensor
    #: [concept nodes]: each node's row of `vectors`.
    vector_row: Tensor
    #: [concept nodes, 2]: similarity to the question and to the choice.
    similarity: Tensor
    #: [concept nodes]
    pagerank: Tensor
    #: [nodes]
    node_type: Tensor
    #: [nodes]: each node's pair.
    batch: Tensor
    #: [2, edges]
    edge_index: Tensor
    #: [edges]: a relation of the graph, or after those, context → answer or context → question.
    edge_type: Tensor


@dataclass(frozen=True, kw_only=True)
class QuestionBatch(_Tensors):
    """A row for each (question, choice) pair. Questions may differ in their number of choices."""

    #: [pairs, tokens]
    input_ids: Tensor
    token_type_ids: Tensor
    attention_mask: Tensor
    #: [pairs]: each pair's question within the batch.
    question: Tensor
    #: [questions]: the pair with the right choice. None where there is no answer key.
    correct: Tensor | None
    #: [pairs]: the choice's text differs from the right choice's.
    wrong: Tensor | None
    graphs: SubgraphBatch | None

"""The tensors of a batch of questions."""

from dataclasses import dataclass

import torch
from torch import Tensor

from kegcl.nn.graph import GraphBatch
from kegcl.qa.subgraphs import NodeType
from kegcl.training._batches import Tensors


def edge_type_count(relation_count: int) -> int:
    """The graph's relations and the context node's two, each in both directions."""
    return 2 * (relation_count + 2)


@dataclass(frozen=True, kw_only=True)
class SubgraphBatch(Tensors):
    """A graph for each pair. The concept nodes of all pairs come first, then each one's context.

    Every edge is here once, the context nodes' included. `structure` adds the inverses.
    """

    #: [distinct concepts, feature_width]: a concept is projected once, however often it occurs.
    vectors: Tensor
    #: [concept nodes]: each node's row of `vectors`.
    vector_row: Tensor
    #: [concept nodes, 2]: similarity to the question and to the choice.
    similarity: Tensor
    #: [concept nodes · hints a node], empty without `retrieve.hints`.
    hints: Tensor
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
    relation_count: int

    def structure(self) -> GraphBatch:
        """All edges, and then their inverses in the same order, with types of their own."""
        type_count = edge_type_count(self.relation_count)
        return GraphBatch(
            edge_index=torch.cat([self.edge_index, self.edge_index.flip(0)], dim=1),
            edge_type=torch.cat([self.edge_type, self.edge_type + type_count // 2]),
            node_type=self.node_type,
            batch=self.batch,
            graph_count=len(self.batch) - len(self.vector_row),
            node_type_count=len(NodeType),
            edge_type_count=type_count,
        )


@dataclass(frozen=True, kw_only=True)
class QuestionBatch(Tensors):
    """A row for each (question, choice) pair. Questions may differ in their number of choices.

    Where processes share a batch, the inputs are one process's part of it, and `question`,
    `correct` and `wrong` are of the whole.
    """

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
    #: [pairs, text_width]: z, where a frozen language model has computed it beforehand.
    text_vectors: Tensor | None = None
    #: How many pairs each process has, where there are several.
    pairs_by_process: tuple[int, ...] | None = None

"""Prepared questions, and the tensors of a batch of them."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from kegcl._io.ragged import Ragged, concatenated_ranges, offsets_from_lengths
from kegcl._runtime.tensors import Tensors, long_tensor
from kegcl.errors import KegclError
from kegcl.knowledge._schema import SIMILARITIES, USUAL_NODE_TYPES, NodeTypes
from kegcl.nn.graph import GraphBatch
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.questions import Question
from kegcl.qa._data.sentences import Sentences
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.text._layouts import LAYOUTS, PAIRS, Layout, Tokens
from kegcl.training._batches import plan_by_length


def edge_type_count(relation_count: int) -> int:
    """The graph's relations and the context node's two, each in both directions."""
    return USUAL_NODE_TYPES.edge_type_count(relation_count)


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
    #: [edges]: a relation of the graph, or after those, one from the context to an anchor.
    edge_type: Tensor
    relation_count: int
    node_types: NodeTypes = USUAL_NODE_TYPES
    #: [relations, feature_width]: the sentence vectors of their names, where those are known.
    relation_vectors: Tensor | None = None

    def protected(self) -> Tensor:
        """[nodes]: true for those that augmentation must keep."""
        kept = self.node_type == NodeType.CONTEXT
        for name in self.node_types.anchors:
            kept |= self.node_type == self.node_types.names.index(name)
        return kept

    def _connecting(self) -> Tensor:
        """[edges]: true for the facts between a concept of the choice and one that is not."""
        is_choice = (self.node_type == NodeType.ANSWER)[self.edge_index]
        return (is_choice[0] != is_choice[1]) & (self.edge_type < self.relation_count)

    def structure(self) -> GraphBatch:
        """All edges, and then their inverses in the same order, with types of their own."""
        type_count = self.node_types.edge_type_count(self.relation_count)
        return GraphBatch(
            edge_index=torch.cat([self.edge_index, self.edge_index.flip(0)], dim=1),
            edge_type=torch.cat([self.edge_type, self.edge_type + type_count // 2]),
            node_type=self.node_type,
            batch=self.batch,
            graph_count=len(self.batch) - len(self.vector_row),
            node_type_count=len(self.node_types.names),
            edge_type_count=type_count,
        )


@dataclass(frozen=True, kw_only=True)
class QuestionBatch(Tokens):
    """The (question, choice) pairs of some questions, with any number of choices each.

    Where processes share a batch, the inputs are one process's part of it, and `question`,
    `correct` and `wrong` are of the whole.
    """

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
    #: What arranged the tokens, and so can read them.
    layout: Layout = PAIRS


class Examples:
    """The questions of one split, or all of them, with their contexts and subgraphs.

    `contexts` and `subgraphs` cover all of `questions`. Without subgraphs, batches hold text
    alone; without answers, they can be scored but not trained on. `text_vectors`, a row for each
    context, spare a frozen language model its work. With `graph_shuffle_seed`, the split's pairs
    trade their graphs at random, which shows what a model gets from graphs that cannot help.
    """

    def __init__(
        self,
        questions: Sequence[Question],
        contexts: Contexts,
        subgraphs: Subgraphs | None,
        answers: Mapping[str, int] | None = None,
        *,
        split: str | None = None,
        text_vectors: np.ndarray | None = None,
        graph_shuffle_seed: int | None = None,
        layout: Layout | None = None,
    ) -> None:
        ids = [question.id for question in questions for _ in question.choices]
        if contexts.ids != ids or (subgraphs and subgraphs.ids != ids):
            raise KegclError("the contexts or subgraphs are of other questions; run `dvc repro`")
        if text_vectors is not None and len(text_vectors) != len(ids):
            raise KegclError("the context vectors are of other questions; run `dvc repro`")
        chosen = [at for at, each in enumerate(questions) if split in (None, each.split)]
        counts = np.array([len(question.choices) for question in questions])
        first_pair = offsets_from_lengths(counts)[:-1]
        self.questions = [questions[at] for at in chosen]
        self.answers = None if answers is None else [answers[each.id] for each in self.questions]
        self.contexts = contexts
        self.subgraphs = subgraphs
        self._first_pair, self._choice_count = first_pair[chosen], counts[chosen]
        self._text_vectors, self._layout = text_vectors, layout or LAYOUTS[contexts.layout]
        self._length = self._layout.widths(contexts.token_type_ids, first_pair)[chosen]
        self._graph_row = np.arange(len(ids))
        if graph_shuffle_seed is not None:
            own = self.pairs(np.arange(len(chosen)))
            self._graph_row[own] = np.random.default_rng(graph_shuffle_seed).permutation(own)

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[np.ndarray]:
        """Every question once, in batches of similar length."""
        return plan_by_length(self._length, batch_size, shuffle_seed=shuffle_seed)

    def _share(self, share: float, seed: int) -> Self:
        """So many of the questions, rounded up. With one seed, a larger share holds a smaller."""
        count, part = len(self.questions), copy(self)
        kept = np.sort(
            np.random.default_rng(seed).permutation(count)[: math.ceil(round(share * count, 6))]
        )
        part.questions = [self.questions[at] for at in kept]
        part.answers = self.answers and [self.answers[at] for at in kept]
        for name in ("_first_pair", "_choice_count", "_length"):
            setattr(part, name, getattr(self, name)[kept])
        return part

    def pairs(self, examples: np.ndarray) -> np.ndarray:
        """These questions' rows of `contexts` and `subgraphs`."""
        return concatenated_ranges(self._first_pair[examples], self._choice_count[examples])

    def batch(self, examples: np.ndarray, *, rank: int = 0, processes: int = 1) -> QuestionBatch:
        """With several `processes`, the part of the batch that falls to the one of `rank`."""
        counts, parts = self._choice_count[examples], np.array_split(examples, processes)
        # A process with no question must still take part. What it computes is left out.
        pairs = self.pairs(own := parts[rank] if len(parts[rank]) else examples[:1])
        pair_counts = tuple(int(self._choice_count[part].sum()) for part in parts)
        subgraphs, vectors = self.subgraphs, self._text_vectors
        tokens = self._layout.collate(
            self.contexts.input_ids.take(pairs),
            self.contexts.token_type_ids.take(pairs),
            np.repeat(np.arange(len(own)), self._choice_count[own]),
            self.contexts.pad_id,
        )
        correct = wrong = None
        if self.answers is not None:
            answers = [self.answers[at] for at in examples]
            correct = long_tensor(offsets_from_lengths(counts)[:-1] + answers)
            choices = [self.questions[at].choices for at in examples]
            wrong = torch.tensor(
                [
                    text != texts[answer]
                    for texts, answer in zip(choices, answers, strict=True)
                    for text in texts
                ]
            )
        return QuestionBatch(
            **vars(tokens),
            layout=self._layout,
            question=long_tensor(np.repeat(np.arange(len(examples)), counts)),
            correct=correct,
            wrong=wrong,
            graphs=batch_subgraphs(subgraphs, self._graph_row[pairs]) if subgraphs else None,
            text_vectors=None if vectors is None else torch.from_numpy(vectors[pairs]),
            pairs_by_process=pair_counts if processes > 1 else None,
        )


def batch_subgraphs(subgraphs: Subgraphs, pairs: np.ndarray) -> SubgraphBatch:
    def flat(column: Ragged) -> np.ndarray:
        return column.take(pairs).values

    concepts, relations = subgraphs.concept.take(pairs), subgraphs.relation.take(pairs)
    pair, node_type = concepts.row_of_value, flat(subgraphs.node_type)
    distinct, vector_row = np.unique(concepts.values, return_inverse=True)
    first_node = np.repeat(concepts.offsets[:-1], relations.lengths)
    names, anchors = subgraphs.node_types.names, subgraphs.node_types.anchors
    anchor = np.array([anchors.index(name) if name in anchors else -1 for name in names])[node_type]
    grounded = np.flatnonzero(anchor >= 0)
    heads = [flat(subgraphs.head) + first_node, len(pair) + pair[grounded]]
    tails = [flat(subgraphs.tail) + first_node, grounded]
    context_relation = len(subgraphs.relations) + anchor[grounded]
    similarity = [flat(subgraphs.question_similarity), flat(subgraphs.choice_similarity)]
    words = subgraphs.relation_vectors
    batch = SubgraphBatch(
        vectors=torch.from_numpy(subgraphs.vectors.of(distinct)).float(),
        vector_row=long_tensor(vector_row),
        similarity=torch.from_numpy(np.column_stack(similarity)),
        hints=torch.from_numpy(flat(subgraphs.hints)),
        pagerank=torch.from_numpy(flat(subgraphs.pagerank)),
        node_type=long_tensor(np.concatenate([node_type, np.full(len(pairs), NodeType.CONTEXT)])),
        batch=long_tensor(np.concatenate([pair, np.arange(len(pairs))])),
        edge_index=long_tensor(np.stack([np.concatenate(heads), np.concatenate(tails)])),
        edge_type=long_tensor(np.concatenate([relations.values, context_relation])),
        relation_count=len(subgraphs.relations),
        node_types=subgraphs.node_types,
        relation_vectors=None if words is None else _widened(words, subgraphs.vectors.width),
    )
    if subgraphs.sentences is None:
        return batch
    hint_count = len(subgraphs.schema.features) - len(SIMILARITIES)
    return _with_sentences(batch, concepts, subgraphs.sentences.take(pairs), hint_count)


def _widened(vectors: np.ndarray, width: int) -> Tensor:
    """Where concepts have the vectors of definitions too, all else has zeros in their place."""
    return pad(torch.from_numpy(vectors).float(), (0, width - vectors.shape[1]))


def _with_sentences(
    batch: SubgraphBatch, concepts: Ragged, sentences: Sentences, hint_count: int
) -> SubgraphBatch:
    """Each is a node before the context nodes, and its edges come after all others.

    The context has an edge to it, and it has one of the same type to each concept that it mentions.
    """
    first, pair = len(concepts.values), sentences.row.row_of_value
    count, own = len(pair), first + np.arange(len(pair))
    distinct, row = np.unique(sentences.row.values, return_inverse=True)
    mentioned = sentences.concepts.take(sentences.row.values)
    node_keys = concepts.row_of_value << 32 | concepts.values
    keys = pair[mentioned.row_of_value] << 32 | mentioned.values
    is_there, order = np.isin(keys, node_keys), np.argsort(node_keys)
    heads = [first + count + pair, own[mentioned.row_of_value[is_there]]]
    tails = [own, order[np.searchsorted(node_keys, keys[is_there], sorter=order)]]
    edges = long_tensor(np.stack([np.concatenate(heads), np.concatenate(tails)]))
    edge_type = batch.relation_count + batch.node_types.anchors.index("sentence")
    similarity = sentences.question_similarity.values, sentences.choice_similarity.values

    def among_nodes(column: Tensor, values: np.ndarray) -> Tensor:
        return torch.cat(
            [column[:first], torch.from_numpy(values).to(column.dtype), column[first:]]
        )

    return replace(
        batch,
        vectors=torch.cat(
            [batch.vectors, _widened(sentences.vectors[distinct], batch.vectors.size(1))]
        ),
        vector_row=among_nodes(batch.vector_row, len(batch.vectors) + row),
        similarity=among_nodes(batch.similarity, np.column_stack(similarity)),
        hints=pad(batch.hints, (0, count * hint_count)),
        pagerank=among_nodes(batch.pagerank, 1 / (1 + concepts.lengths[pair])),
        node_type=among_nodes(
            batch.node_type, np.full(count, batch.node_types.names.index("sentence"))
        ),
        batch=among_nodes(batch.batch, pair),
        edge_index=torch.cat(
            [batch.edge_index + count * (batch.edge_index >= first), edges], dim=1
        ),
        edge_type=pad(batch.edge_type, (0, edges.shape[1]), value=edge_type),
    )

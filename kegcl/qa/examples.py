"""Preprocessed questions, and how they are batched."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch

from kegcl.errors import KegclError
from kegcl.qa.batches import QuestionBatch, SubgraphBatch
from kegcl.qa.contexts import Contexts
from kegcl.qa.questions import Question
from kegcl.qa.subgraphs import NodeType, Subgraphs
from kegcl.ragged import Ragged, concatenated_ranges, offsets_from_lengths
from kegcl.training._batches import long_tensor, padded, plan_by_length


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
        self._length = np.maximum.reduceat(contexts.input_ids.lengths, first_pair)[chosen]
        self._text_vectors = text_vectors
        self._graph_row = np.arange(len(ids))
        if graph_shuffle_seed is not None:
            own = self.pairs(np.arange(len(chosen)))
            self._graph_row[own] = np.random.default_rng(graph_shuffle_seed).permutation(own)

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[np.ndarray]:
        """Every question once, in batches of similar length."""
        return plan_by_length(self._length, batch_size, shuffle_seed=shuffle_seed)

    def pairs(self, examples: np.ndarray) -> np.ndarray:
        """These questions' rows of `contexts` and `subgraphs`."""
        return concatenated_ranges(self._first_pair[examples], self._choice_count[examples])

    def batch(self, examples: np.ndarray, *, rank: int = 0, processes: int = 1) -> QuestionBatch:
        """With several `processes`, the part of the batch that falls to the one of `rank`."""
        counts, parts = self._choice_count[examples], np.array_split(examples, processes)
        # A process with no question must still take part. What it computes is left out.
        pairs = self.pairs(parts[rank] if len(parts[rank]) else examples[:1])
        pair_counts = tuple(int(self._choice_count[part].sum()) for part in parts)
        subgraphs, vectors = self.subgraphs, self._text_vectors
        input_ids = self.contexts.input_ids.take(pairs)
        mask = np.arange(input_ids.lengths.max()) < input_ids.lengths[:, None]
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
            input_ids=padded(input_ids, self.contexts.pad_id),
            token_type_ids=padded(self.contexts.token_type_ids.take(pairs), 0),
            attention_mask=long_tensor(mask),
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
    grounded = np.flatnonzero(node_type != NodeType.BRIDGE)
    heads = [flat(subgraphs.head) + first_node, len(pair) + pair[grounded]]
    tails = [flat(subgraphs.tail) + first_node, grounded]
    context_relation = len(subgraphs.relations) + node_type[grounded].astype(np.int64)
    similarity = [flat(subgraphs.question_similarity), flat(subgraphs.choice_similarity)]
    return SubgraphBatch(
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
    )

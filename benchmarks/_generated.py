"""Random input of the `csqa` preset's shape, and a language model of RoBERTa-large's."""

from typing import Any

import numpy as np
import transformers

from kegcl._io.ragged import Ragged
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.questions import Question
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._modeling.batches import Examples

_CONCEPTS, _RELATIONS, _EDGES_A_NODE = 50_000, 17, 7


def roberta_large(layers: int = 24, dropout: float = 0.1) -> Any:
    config = transformers.RobertaConfig(
        hidden_size=1024,
        intermediate_size=4096,
        num_hidden_layers=layers,
        num_attention_heads=16,
        max_position_embeddings=514,
        type_vocab_size=1,
        hidden_dropout_prob=dropout,
        attention_probs_dropout_prob=dropout,
    )
    return transformers.RobertaModel(config)


def generated_examples(tokenizer: str, count: int) -> Examples:
    """Five choices, each with 40 to 80 tokens and 50 to 200 nodes, 20 of them grounded."""
    random = np.random.default_rng(0)
    letters = list("ABCDE")
    questions = [
        Question(id=str(at), text="?", choices=letters, labels=letters) for at in range(count)
    ]
    ids = [each.id for each in questions for _ in letters]
    tokens = Ragged.from_rows(
        [random.integers(5, 50_000, random.integers(40, 81)).tolist() for _ in ids]
    )
    contexts = Contexts(
        ids=ids,
        tokenizer=tokenizer,
        pad_id=1,
        input_ids=tokens,
        token_type_ids=tokens.with_values(0 * tokens.values),
        question_cut=np.zeros(len(ids), bool),
    )
    sizes = random.integers(50, 201, len(ids))
    nodes = Ragged.from_rows(
        [random.choice(_CONCEPTS, size, replace=False).tolist() for size in sizes]
    )
    # Squaring gives the first nodes of each graph the many edges of hubs.
    head, tail = (
        Ragged.from_rows(
            [size * random.random(_EDGES_A_NODE * size) ** 2 for size in sizes], np.int16
        )
        for _ in range(2)
    )
    position = np.arange(len(nodes.values)) - nodes.offsets[nodes.row_of_value]
    types = np.select(
        [position < 4, position < 20], [NodeType.ANSWER, NodeType.QUESTION], NodeType.BRIDGE
    )
    to_question, to_choice, pagerank = map(
        nodes.with_values, random.random((3, len(types)), np.float32)
    )
    vectors = (random.normal(size=(_CONCEPTS, 384)) / 384**0.5).astype(np.float16)
    subgraphs = Subgraphs(
        ids=ids,
        relations=list(map(str, range(_RELATIONS))),
        concept=nodes,
        node_type=nodes.with_values(types),
        question_similarity=to_question,
        choice_similarity=to_choice,
        pagerank=pagerank,
        hints=Ragged.from_rows([[]] * len(ids), np.float32),
        head=head,
        tail=tail,
        relation=head.with_values(random.integers(_RELATIONS, size=len(head.values))),
        vectors=ConceptVectors(np.arange(_CONCEPTS), vectors),
    )
    return Examples(questions, contexts, subgraphs, {each.id: 0 for each in questions})

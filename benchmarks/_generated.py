"""Random input of the shape of CommonsenseQA's, and a language model of RoBERTa-large's."""

from typing import Any

import numpy as np
import transformers

from kegcl._io.ragged import Ragged
from kegcl.knowledge._schema import HINTS
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.params import ModelParams
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.questions import Question
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._modeling.batches import Examples
from kegcl.text._formats import UNTAGGED

_CONCEPTS, _RELATIONS, _EDGES_A_NODE = 50_000, 17, 7
#: So many of a packed choice's last tokens stand for its fact.
FACT_TOKENS = 3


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


def generated_examples(params: ModelParams, count: int) -> Examples:
    """Five choices, each with a quarter to all of `retrieve.max_nodes`, 20 of them grounded."""
    random = np.random.default_rng(0)
    letters = list("ABCDE")
    questions = [
        Question(id=str(at), text="?", choices=letters, labels=letters) for at in range(count)
    ]
    ids = [each.id for each in questions for _ in letters]
    contexts, most = _contexts(params, ids, random), params.retrieve.max_nodes
    sizes = random.integers(most // 4, most + 1, len(ids))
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
    hints = HINTS * params.retrieve.hints
    subgraphs = Subgraphs(
        ids=ids,
        relations=list(map(str, range(_RELATIONS))),
        concept=nodes,
        node_type=nodes.with_values(types),
        question_similarity=to_question,
        choice_similarity=to_choice,
        pagerank=pagerank,
        hints=Ragged(
            random.random(len(types) * len(hints), np.float32), nodes.offsets * len(hints)
        ),
        hint_names=hints,
        head=head,
        tail=tail,
        relation=head.with_values(random.integers(_RELATIONS, size=len(head.values))),
        vectors=ConceptVectors(np.arange(_CONCEPTS), vectors),
    )
    return Examples(questions, contexts, subgraphs, {each.id: 0 for each in questions})


def _contexts(params: ModelParams, ids: list[str], random: np.random.Generator) -> Contexts:
    """A pair has 40 to 80 tokens. Packed, a question has 12 to 28, and a choice 1 to 3."""
    if params.lm.layout == "pair":
        asked, own = random.integers(40, 81, len(ids)), np.zeros(len(ids), int)
    else:
        asked = np.repeat(random.integers(12, 29, len(ids) // 5), 5)
        own = random.integers(1, 4, len(ids)) + FACT_TOKENS
    types = Ragged.from_rows([[0] * a + [1] * b for a, b in zip(asked, own, strict=True)], np.int8)
    tokens = types.with_values(random.integers(5, 50_000, len(types.values)))
    unstated = types.with_values(np.full(len(types.values), UNTAGGED))
    return Contexts(
        ids=ids,
        tokenizer=params.lm.name,
        pad_id=1,
        input_ids=tokens,
        token_type_ids=types,
        question_cut=np.zeros(len(ids), bool),
        layout=params.lm.layout,
        stated_edges=unstated if params.context.facts else None,
    )

"""Small inputs for tests. None needs spaCy or a download, so they work on a bare GPU node."""

import re

import numpy as np
import pyarrow as pa
import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

from kegcl._io.ragged import Ragged
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.graph import Merge, build_graph
from kegcl.nn.graph import GraphBatch
from kegcl.params import KnowledgeParams
from kegcl.presets import load_preset
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.questions import Question
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._modeling.batches import Examples
from tests.imports import ROOT

SAMPLE = ROOT / "data/sample"
CASES = ROOT / "tests/cases"
KEEP_ALL = KnowledgeParams(drop_self_loops=False, drop_relations=[], drop_hubs=[])


def save_tiny_lm(folder):
    text = "".join(path.read_text("utf-8") for path in sorted(SAMPLE.rglob("*.jsonl")))
    words = sorted(set(re.findall(r"[a-z]+|[^\w\s]", text.lower())) | set("abcdefghij"))
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    tokenizer = transformers.BertTokenizer(vocab={word: at for at, word in enumerate(vocabulary)})
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=128,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_tiny_decoder(folder):
    """A random GPT-2 that reads bytes."""
    vocabulary = ["<|endoftext|>", *sorted(ByteLevel.alphabet())]
    tokenizer = transformers.GPT2Tokenizer({each: at for at, each in enumerate(vocabulary)}, [])
    config = transformers.GPT2Config(
        vocab_size=257,
        n_embd=16,
        n_layer=2,
        n_head=2,
        n_positions=128,
        bos_token_id=0,
        eos_token_id=0,
    )
    torch.manual_seed(0)
    transformers.GPT2Model(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_changes(tiny_lm, **changes):
    """Changes to the sample preset that make it quick. A section in `changes` is merged in."""
    tiny = {
        "sources": {
            "questions": str(SAMPLE / "questions"),
            "conceptnet": str(SAMPLE / "conceptnet.csv"),
            "wiktionary": str(SAMPLE / "wiktionary.jsonl"),
        },
        "sentence_encoder": {"name": tiny_lm},
        "lm": {"name": tiny_lm},
        "graph": {"width": 16},
        "train": {"epochs": 1, "precision": "float32"},
    }
    for key, value in changes.items():
        tiny[key.rstrip("_")] = tiny.get(key, {}) | value if isinstance(value, dict) else value
    return tiny


def tiny_params(tiny_lm, **changes):
    return load_preset("sample", tiny_changes(tiny_lm, **changes))


def question_params(**changes):
    return load_preset("sample", {"questions": changes}).questions


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def question(text, choices, id="q", **fields):
    labels = [chr(ord("A") + at) for at in range(len(choices))]
    return Question(id=id, text=text, choices=list(choices), labels=labels, **fields)


def graph_of(triples, params=KEEP_ALL):
    head, relation, tail = zip(*triples, strict=True)
    facts = pa.table(
        {"head": head, "relation": relation, "tail": tail, "weight": [1.0] * len(head)}
    )
    return build_graph(facts, {name: Merge(name) for name in relation}, params)


def all_facts(graph):
    return graph.facts(np.arange(len(graph.head)))


def random_structure(nodes=12, edges=40):
    """A directed multigraph without self-loops. Its last node is isolated."""
    source = torch.randint(nodes - 1, (edges,))
    target = (source + torch.randint(1, nodes - 1, (edges,))) % (nodes - 1)
    return GraphBatch(
        edge_index=torch.stack([source, target]),
        edge_type=torch.randint(5, (edges,)),
        node_type=torch.randint(3, (nodes,)),
        batch=torch.zeros(nodes, dtype=torch.long),
        graph_count=1,
        node_type_count=3,
        edge_type_count=5,
    )


def random_examples(tiny_lm, count=24, *, max_nodes=12, seed=0):
    """Questions of 2 to 6 choices. Only the right choice's edges have the first relation."""
    random = np.random.default_rng(seed)
    questions = [
        question("?", "abcdef"[: random.integers(2, 7)], id=f"q{at}") for at in range(count)
    ]
    answers = {each.id: int(random.integers(len(each.choices))) for each in questions}
    pairs = [
        (each.id, at == answers[each.id]) for each in questions for at in range(len(each.choices))
    ]
    ids, right = [id for id, _ in pairs], [right for _, right in pairs]
    tokens = Ragged.from_rows([random.integers(5, 50, random.integers(4, 20)) for _ in ids])
    contexts = Contexts(
        ids=ids,
        tokenizer=tiny_lm,
        pad_id=0,
        input_ids=tokens,
        token_type_ids=tokens.with_values(tokens.values % 2),
        question_cut=np.zeros(len(ids), bool),
    )
    sizes = random.integers(min(2, max_nodes), max_nodes + 1, len(ids))
    nodes = Ragged.from_rows([random.permutation(100)[:size] for size in sizes])
    head, tail = (
        Ragged.from_rows([random.integers(max(1, size), size=2 * size) for size in sizes], np.int16)
        for _ in range(2)
    )
    other_relation = random.integers(1, 3, len(head.values))
    to_question, to_choice, pagerank = random.random((3, len(nodes.values)), np.float32)
    subgraphs = Subgraphs(
        ids=ids,
        relations=["right", "near", "far"],
        concept=nodes,
        node_type=nodes.with_values(random.integers(3, size=len(nodes.values), dtype=np.int8)),
        question_similarity=nodes.with_values(to_question),
        choice_similarity=nodes.with_values(to_choice),
        pagerank=nodes.with_values(pagerank),
        hints=Ragged.from_rows([[]] * len(ids), np.float32),
        head=head,
        tail=tail,
        relation=head.with_values(np.where(np.repeat(right, head.lengths), 0, other_relation)),
        vectors=ConceptVectors(
            np.arange(100), (random.normal(size=(100, 8)) / 8**0.5).astype(np.float16)
        ),
    )
    return Examples(questions, contexts, subgraphs, answers)

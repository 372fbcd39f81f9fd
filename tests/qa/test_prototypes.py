"""The evidence page reports on these, so each must do what that page says."""

from contextlib import chdir

import torch
from transformers import AutoTokenizer

from benchmarks.prototypes import facts_as_text, paths_first, pretraining
from benchmarks.prototypes.similar_questions import similar_questions
from kegcl import paths
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import term_text
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.subgraphs import NodeType, Subgraphs
from kegcl.qa._modeling.stored_examples import load_splits
from kegcl.qa._modeling.training import new_model
from tests.factories import question, tiny_params


def joining_bridges(subgraphs, pair):
    kind, touched = subgraphs.node_type[pair], {}
    for ends in zip(subgraphs.head[pair], subgraphs.tail[pair], strict=True):
        for one, other in (ends, ends[::-1]):
            touched.setdefault(one, set()).add(kind[other])
    return {
        subgraphs.concept[pair][node]
        for node, kinds in touched.items()
        if kind[node] == NodeType.BRIDGE and {NodeType.QUESTION, NodeType.ANSWER} <= kinds
    }


def test_paths_first_fills_the_cap_with_joining_bridges(project, tiny_lm):
    with chdir(project):
        whole = Subgraphs.load(paths.SUBGRAPHS)
        paths_first.rewrite_subgraphs(tiny_params(tiny_lm, retrieve={"max_nodes": 8}))
        capped = Subgraphs.load(paths.SUBGRAPHS)
    rescued = 0
    for pair in range(len(whole.ids)):
        room = max(0, 8 - sum(whole.node_type[pair] != NodeType.BRIDGE))
        joining, kept = joining_bridges(whole, pair), set(capped.concept[pair])
        assert len(joining & kept) == min(room, len(joining))
        rescued += len(joining & kept - set(whole.concept[pair][:8]))
    assert rescued


def test_facts_as_text_reach_the_context_of_their_own_pair(project, tiny_lm):
    with chdir(project):
        facts_as_text.rewrite_contexts(tiny_params(tiny_lm))
        graph, subgraphs = KnowledgeGraph.load(paths.GRAPH), Subgraphs.load(paths.SUBGRAPHS)
        contexts = Contexts.load(paths.CONTEXTS)
    tokenizer, told = AutoTokenizer.from_pretrained(tiny_lm), 0
    for pair in range(len(subgraphs.ids)):
        text = facts_as_text.facts_text(graph, subgraphs, pair)
        assert text or not joining_bridges(subgraphs, pair)
        if text:
            answers = subgraphs.concept[pair][subgraphs.node_type[pair] == NodeType.ANSWER]
            assert any(term_text(graph.concepts[each]) in text for each in answers)
            ids = tokenizer(text)["input_ids"][1:]
            assert contexts.input_ids[pair][-len(ids) :].tolist() == ids
            told += 1
    assert told


def test_pretraining_changes_the_graph_side_alone(sample_run, tiny_lm):
    params = tiny_params(tiny_lm)
    with chdir(sample_run):
        (train,) = load_splits(params, "train")
    before = new_model(params, train).state_dict()
    after = pretraining.pretrained_model(params, train).state_dict()
    changed = {
        ".".join(name.split(".")[:2])
        for name in before
        if not torch.equal(before[name], after[name])
    }
    assert changed == {"reasoner.project_vector", "reasoner.encoder"}


def test_a_similar_question_is_another_one_of_the_training_split():
    asked = {
        "a": ("Where do fish live?", "train"),
        "copy": ("where do fish live?", "train"),
        "b": ("Where do whales live?", "train"),
        "c": ("Where do big fish live?", "dev"),
    }
    questions = [question(text, ["sea", "sky"], id, split=at) for id, (text, at) in asked.items()]
    found = similar_questions(questions, dict.fromkeys(asked, 0))
    assert found == [[asked[id][0], ""] for id in "bbaa"]

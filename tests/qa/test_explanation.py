"""Paths and their effects, against subgraphs from which the edges are really gone."""

from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
import torch

from kegcl._io.ragged import Ragged
from kegcl.knowledge.graph import Fact
from kegcl.qa._answering.explanation import EdgeEffects, ranked_routes
from kegcl.qa._answering.results import FactPath
from kegcl.qa._data.questions import load_questions
from kegcl.qa._data.subgraphs import NodeType
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.scoring import score_batch
from kegcl.text._pretrained import load_encoder
from tests.factories import SAMPLE, random_examples, tiny_params


def without(examples, pair, edges):
    subgraphs = examples.subgraphs
    rows = range(len(subgraphs.ids))
    columns = {
        name: Ragged.from_rows(
            [
                np.delete(getattr(subgraphs, name)[at], list(edges) if at == pair else [])
                for at in rows
            ]
        )
        for name in ("head", "tail", "relation")
    }
    return Examples(examples.questions, examples.contexts, replace(subgraphs, **columns))


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_effect_is_the_fall_in_score_once_the_edges_are_deleted(tiny_lm, device):
    examples = random_examples(tiny_lm, 4)
    model = KegclModel(
        load_encoder(tiny_lm, parameter=""),
        tiny_params(tiny_lm),
        relations=examples.subgraphs.relations,
        feature_width=8,
    )
    for weight in model.scorer.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    model.eval().to(device)
    checked = 0
    for at in range(4):
        effects = EdgeEffects(model, examples, at, score_batch(model, examples, np.array([at])))
        for choice, routes in enumerate(effects.strongest_routes(3)):
            for route, drop in routes:
                batch = without(examples, effects.pairs[choice], route.edges).batch(np.array([at]))
                score = model.score(batch.to(device))[choice].item()
                assert effects.scores[choice] - score == pytest.approx(drop, abs=2e-5)
                checked += drop > 1e-3
    assert checked > 5


def test_routes_are_the_short_paths_that_networkx_finds(tiny_lm):
    subgraphs = random_examples(tiny_lm).subgraphs
    for pair in range(len(subgraphs.ids)):
        ends = list(zip(subgraphs.head[pair].tolist(), subgraphs.tail[pair].tolist(), strict=True))
        graph, kind = nx.Graph(ends), subgraphs.node_type[pair]
        expected = {
            tuple(path)
            for start in graph
            if kind[start] == NodeType.QUESTION
            for end in graph
            if kind[end] == NodeType.ANSWER
            for path in nx.all_simple_paths(graph, start, end, cutoff=2)
            if len(path) == 2 or kind[path[1]] == NodeType.BRIDGE
        }
        routes = ranked_routes(subgraphs, pair, np.random.default_rng(pair).random(len(ends)))
        assert sorted(route.nodes for route in routes) == sorted(expected)
        for route in routes:
            assert [set(ends[edge]) for edge in route.edges] == list(
                map(set, pairwise(route.nodes))
            )


def test_paths_state_facts_as_the_source_does(sample_run, sample_model):
    lines = (
        line.split("\t") for line in (SAMPLE / "conceptnet.csv").read_text("utf-8").splitlines()
    )
    stated = {
        (head.split("/")[3].replace("_", " "), relation[3:], tail.split("/")[3].replace("_", " "))
        for _, relation, head, tail, _ in lines
        if tail.startswith("/c/")
    }
    shown = set()
    for question in load_questions(sample_run / "data/questions.parquet")[::4]:
        explanation = sample_model.explain(question.text, question.choices)
        for choice, paths in zip(explanation.evidence.choices, explanation.paths, strict=True):
            kind = {node.concept: node.type for node in choice.nodes}
            shown |= {fact[:3] for fact in choice.facts}
            for path in paths:
                assert (kind[path.concepts[0]], kind[path.concepts[-1]]) == ("question", "answer")
                ends = [{fact.head, fact.tail} for fact in path.facts]
                assert ends == list(map(set, pairwise(path.concepts)))
    assert shown <= stated
    assert "HasA" in {relation for _, relation, _ in shown}, "a relation that merging turns round"


def test_path_reads_from_the_question_with_each_facts_own_direction():
    facts = [Fact("fish", "AtLocation", "river", 1), Fact("valley", "HasA", "river", 1)]
    path = FactPath(["fish", "river", "valley"], facts, 0.5, 0.5)
    assert str(path) == "fish —at location→ river ←has a— valley"

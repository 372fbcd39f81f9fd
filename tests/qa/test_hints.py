"""Hints against a plain reading of their definitions."""

import math
import zlib

import numpy as np
import pytest

import kegcl
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.qa._data.groundings import Grounding, load_groundings
from kegcl.qa._data.questions import load_questions
from kegcl.qa._data.subgraphs import HINT_COUNT
from kegcl.qa._prepare.retrieval import PairRetriever
from tests.commands import assert_answers_as_evaluated
from tests.factories import question, tiny_params
from tests.oracles import plain_subgraph, to_networkx


class RandomVectors:
    width = 12

    def encode(self, texts, label=None):
        drawn = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=12) for text in texts]
        return np.array([each / np.linalg.norm(each) for each in drawn], np.float32)


def plain_hints(graph, plain, asked, grounding, choice, nodes):
    def vector(concept):
        return RandomVectors().encode([graph.concepts[concept].replace("_", " ")])[0]

    def whole(mentions):
        longest = max((end - start for _, start, end in mentions), default=0)
        return [concept for concept, start, end in mentions if end - start == longest]

    def choices_linked(concept):
        return sum(
            any(other in plain[concept] for other in whole(each)) for each in grounding.choices
        )

    q, c = RandomVectors().encode([asked.text, asked.choices[choice]])
    concepts = [mention.concept for mention in grounding.question]
    topic = max(concepts, key=lambda each: (choices_linked(each), vector(each) @ q), default=None)
    t = 0 * q if topic is None else vector(topic)
    rest = (q - (q @ t) * t) / np.linalg.norm(q - (q @ t) * t)
    seeds = (grounding.concepts(each) for each in range(len(asked.choices)))
    candidates = set().union(*(plain_subgraph(plain, va + vq)[0] for va, vq in seeds)) - {topic}
    for node in nodes:
        best = sorted(vector(other) @ rest for other in set(plain[node]) & candidates)[-3:]
        is_answer = node in grounding.concepts(choice)[0]
        yield [
            3 * (node == topic),
            3 * (vector(node) @ c > 0.999),
            5 * (vector(node) @ t - 0.3),
            7.5 * (vector(node) @ rest - 0.1),
            0.625 * (math.log1p(graph.degree[node]) - 4),
            7.5 * (np.mean(best or [0]) - 0.2) * is_answer,
        ]


def test_hints_equal_their_definitions(sample_run):
    graph = KnowledgeGraph.load(sample_run / "data/graph")
    questions = load_questions(sample_run / "data/questions.parquet")[:30]
    groundings = load_groundings(sample_run / "data/groundings.parquet")[:30]
    groundings[1] = groundings[1]._replace(question=[])
    questions.append(question("Why?", ["xx", "yy"]))
    groundings.append(Grounding("q", [], [[], []]))
    retriever = PairRetriever(graph, RandomVectors(), max_nodes=4, hints=True)
    subgraphs, plain = retriever.retrieve(questions, groundings).subgraphs, to_networkx(graph)
    pairs = [
        (*each, at)
        for each in zip(questions, groundings, strict=True)
        for at in range(len(each[0].choices))
    ]
    expected = [
        hints
        for row, pair in enumerate(pairs)
        for hints in plain_hints(graph, plain, *pair, subgraphs.concept[row])
    ]
    assert subgraphs.hints.lengths.tolist() == (HINT_COUNT * subgraphs.concept.lengths).tolist()
    assert subgraphs.hints.values == pytest.approx(np.ravel(expected), abs=0.02)
    assert np.ptp(expected, axis=0).min() > 0.5, "every hint varies here"


def test_new_questions_get_the_hints_that_stored_ones_did(project, tiny_lm, run_stages):
    run_stages(project, tiny_params(tiny_lm, retrieve={"hints": True}), "retrieve train evaluate")
    assert_answers_as_evaluated(project, kegcl.load(project / "data/model", device="cpu"))

"""Grounding, retrieval and description of whole questions, on a graph small enough to read."""

import numpy as np
import pytest

from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge.glossary import Glossary, Sense, write_glossary
from kegcl.qa._data.subgraphs import NodeType
from kegcl.qa._prepare.describing import Describer
from kegcl.qa._prepare.grounding import ground_questions, grounding_metrics
from kegcl.qa._prepare.retrieval import PairRetriever
from tests.factories import graph_of, question

GRAPH = graph_of(
    [
        ("fish", "at", "river"),
        ("fish", "at", "market"),
        ("fish", "does", "swim"),
        ("river", "has", "bank"),
        ("market", "near", "bank"),
        ("bank", "has", "money"),
        ("fresh_water", "at", "river"),
    ]
)


class WordOverlap:
    """Stands in for the sentence encoder with vectors whose similarities are plain to see."""

    width = 6

    def encode(self, texts, label=None):
        self.texts = set(texts)
        words = ["fish", "river", "market", "bank", "swim", "money"]
        return np.array([[word in text for word in words] for text in texts], np.float32)


def ground(splitter, questions):
    return ground_questions(questions, ConceptMatcher(GRAPH.concepts, splitter, max_ngram=5))


def retrieve(splitter, questions, max_nodes):
    retriever = PairRetriever(GRAPH, WordOverlap(), max_nodes=max_nodes)
    return retriever.retrieve(questions, ground(splitter, questions))


def typed_nodes(subgraphs, row):
    nodes = zip(subgraphs.concept[row], subgraphs.node_type[row], strict=True)
    return [f"{NodeType(kind).name[0]}:{GRAPH.concepts[concept]}" for concept, kind in nodes]


def test_subgraph_has_typed_nodes_and_the_edges_among_them(splitter):
    asked = [question("Do fish swim upriver?", ["bank", "fish"]), question("Why?", ["xx", "yy"])]
    subgraphs, _ = retrieve(splitter, asked, 200)
    assert [typed_nodes(subgraphs, row) for row in range(3)] == [
        ["A:bank", "Q:fish", "Q:swim", "B:river", "B:market"],
        ["A:fish", "Q:swim"],
        [],
    ]
    assert subgraphs.question_similarity[0].tolist() == [0, 1, 1, 1, 0]
    assert subgraphs.choice_similarity[0].tolist() == [1, 0, 0, 0, 0]
    assert subgraphs.head.lengths.tolist() == [5, 1, 0, 0]
    assert (subgraphs.head[1], subgraphs.tail[1]) == (0, 1)
    assert subgraphs.relations[subgraphs.relation[1][0]] == "does"


def test_cap_keeps_grounded_concepts_and_then_the_most_relevant_bridge(splitter):
    subgraphs, sizes = retrieve(splitter, [question("Do fish go upriver?", ["bank", "xx"])], 3)
    assert typed_nodes(subgraphs, 0) == ["A:bank", "Q:fish", "B:river"]
    assert sizes.tolist() == [4, 1]
    ranked = ["bank", "fish", "market", "river"]
    assert [GRAPH.concepts[at] for at in subgraphs.vectors.concepts] == ranked
    assert subgraphs.vectors.vectors.tolist() == WordOverlap().encode(ranked).tolist()


def test_known_vectors_give_the_same_subgraph_and_are_not_embedded_again(splitter):
    earlier, _ = retrieve(splitter, [question("Do fish go upriver?", ["bank", "xx"])], 3)
    asked = [question("Can fish swim?", ["a bank", "xx"])]
    retriever = PairRetriever(GRAPH, encoder := WordOverlap(), max_nodes=4, known=earlier.vectors)
    reused, _ = retriever.retrieve(asked, ground(splitter, asked))
    afresh, _ = retrieve(splitter, asked, 4)
    assert typed_nodes(reused, 0) == typed_nodes(afresh, 0)
    assert reused.question_similarity[0].tolist() == afresh.question_similarity[0].tolist()
    assert encoder.texts == {"Can fish swim?", "a bank", "xx", "swim"}


def test_many_questions_give_what_each_gives_alone(splitter):
    kinds = [question(text, ["bank", "swim"]) for text in ("fish", "money river", "none")]
    together, _ = retrieve(splitter, kinds * 400, 200)
    for at, each in enumerate(kinds):
        alone, _ = retrieve(splitter, [each], 200)
        assert typed_nodes(together, 2 * (1197 + at)) == typed_nodes(alone, 0)
        assert together.pagerank[2 * (1197 + at)].tolist() == alone.pagerank[0].tolist()


def test_recall_counts_only_what_the_text_gives_away(splitter):
    asked = [
        question("Where are fishes?", ["river", "xx"], concept="fish"),
        question("What is spent?", ["money", "xx"], concept="money"),
        question("Rivers and banks?", ["fish", "swim"]),
    ]
    assert grounding_metrics(asked, ground(splitter, asked), GRAPH.concepts) == {
        "question_concept_recall": 0.5,
        "concepts_per_question": 1.0,
        "concepts_per_choice": pytest.approx(4 / 6),
        "empty_questions": 1,
        "empty_choices": 2,
        "empty_pairs": 1,
    }


@pytest.fixture
def describe(tmp_path, splitter):
    senses = [Sense(word, word) for word in ("fish", "swim", "fresh water", "market")]
    senses += [Sense("bank", "keeps money"), Sense("bank", "side of a river")]
    write_glossary(tmp_path / "glossary", senses)

    def run(asked, use_question_concept=True, sense_encoder=None):
        describer = Describer(
            GRAPH,
            [Glossary(tmp_path / "glossary")],
            splitter,
            use_question_concept=use_question_concept,
            sense_encoder=sense_encoder,
        )
        return describer.describe([asked], ground(splitter, [asked]))[0]

    return run


@pytest.mark.parametrize(
    ("text", "concept", "allowed", "expected"),
    [
        ("Do fish swim in fresh water?", "market", True, "market"),
        ("Do fish swim in fresh water?", "market", False, "fresh water"),
        ("Do fish swim in fresh water?", "undefined", True, "fresh water"),
        ("Do fish swim for money?", None, True, "swim"),
    ],
)
def test_key_concept_is_given_or_longest_or_rarest(describe, text, concept, allowed, expected):
    described = describe(question(text, ["bank", "xx"], concept=concept), allowed)
    assert described.question.headword == expected


def test_sense_is_the_first_or_the_closest(describe):
    asked = question("What holds a river?", ["bank", "xx"])
    first, closest = describe(asked), describe(asked, sense_encoder=WordOverlap())
    assert (first.choices[0].text, closest.choices[0].text) == ("keeps money", "side of a river")
    assert first.question is None
    assert first.choices[1] is None


class CountingEncoder:
    width = 2

    def encode(self, texts, label=None):
        self.count = len(texts)
        return np.ones((len(texts), 2), np.float32)


@pytest.mark.parametrize("seeds", [3, 600], ids=["only hubs", "hundreds of concepts"])
def test_any_question_stays_within_the_cap_and_embeds_a_bounded_number(splitter, seeds):
    spokes = [(f"hub{hub}", "to", f"leaf{leaf}") for hub in (0, 1) for leaf in range(20_000)]
    graph = graph_of([*spokes, *((f"hub{n}", "to", "leaf9999") for n in range(2, seeds))])
    asked = [question(" ".join(f"hub{n}" for n in range(seeds)), ["leaf1", "xx"])]
    grounded = ground_questions(asked, ConceptMatcher(graph.concepts, splitter, max_ngram=5))
    retriever = PairRetriever(graph, encoder := CountingEncoder(), max_nodes=200)
    subgraphs, _ = retriever.retrieve(asked, grounded)
    assert subgraphs.concept.lengths.tolist() == [200, 200]
    assert graph.concepts[subgraphs.concept[0][0]] == "leaf1"
    assert encoder.count < 5_010 + seeds

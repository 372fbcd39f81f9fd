"""The language model reads a pair's most relevant facts in place of the two definitions."""

from collections.abc import Iterator, Sequence

import numpy as np

from kegcl import paths
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import relation_text
from kegcl.params import Params
from kegcl.qa._answering.explanation import ranked_routes
from kegcl.qa._data.descriptions import Definition, Description
from kegcl.qa._data.questions import Question, load_questions
from kegcl.qa._data.subgraphs import Subgraphs
from kegcl.qa._prepare.contexts import ContextBuilder
from stages import encode

_ROUTES = 2


def rewrite_contexts(params: Params) -> None:
    """The facts may take as many tokens as both definitions could."""
    questions = load_questions(paths.QUESTIONS)
    described = list(_described(questions))
    room = {"max_description_tokens": 2 * params.context.max_description_tokens}
    builder = ContextBuilder(params.lm.name, params.context.model_copy(update=room))
    builder.build(questions, described).save(paths.CONTEXTS)
    dev = [at for at, question in enumerate(questions) if question.split == "dev"]
    builder.build([questions[at] for at in dev], [described[at] for at in dev]).save(
        paths.CONTEXTS_WITHOUT_CONCEPT
    )
    encode.main(params)


def facts_text(graph: KnowledgeGraph, subgraphs: Subgraphs, pair: int) -> str:
    """The best routes from question to choice: the shorter, then those with more relevant ends."""
    relevance = subgraphs.question_similarity[pair] + subgraphs.choice_similarity[pair]
    head, tail, relation = subgraphs.head[pair], subgraphs.tail[pair], subgraphs.relation[pair]
    routes = ranked_routes(subgraphs, pair, relevance[head] + relevance[tail])
    best = sorted(routes, key=lambda route: len(route.edges))[:_ROUTES]
    at = np.array(list(dict.fromkeys(edge for route in best for edge in route.edges)), int)
    concepts = subgraphs.concept[pair]
    facts = graph.facts(graph.find_edges(concepts[head[at]], concepts[tail[at]], relation[at]))
    return " ".join(f"{each.head} {relation_text(each.relation)} {each.tail}." for each in facts)


def _described(questions: Sequence[Question]) -> Iterator[Description]:
    graph, subgraphs = KnowledgeGraph.load(paths.GRAPH), Subgraphs.load(paths.SUBGRAPHS)
    texts = (facts_text(graph, subgraphs, pair) for pair in range(len(subgraphs.ids)))
    for question in questions:
        facts = [Definition(choice, choice, "facts", next(texts)) for choice in question.choices]
        yield Description(question.id, None, [*facts])

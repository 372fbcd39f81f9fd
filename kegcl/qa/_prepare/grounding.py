"""Finding the graph's concepts in each question and its choices."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from statistics import fmean
from typing import Any, Self

from kegcl._runtime.messages import progress
from kegcl.knowledge._linking.graph_matcher import GraphMatcher
from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.graph import KnowledgeGraph, Mention
from kegcl.knowledge.terms import normalize_term
from kegcl.params import ModelParams
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.groundings import Grounding
from kegcl.qa._data.questions import Question


class Grounder:
    """The first source of evidence, which the others build on."""

    _matcher_kind = ConceptMatcher

    def __init__(self, params: ModelParams, graph: KnowledgeGraph, splitter: WordSplitter) -> None:
        ngram, kind = params.ground.max_ngram, self._matcher_kind
        self._matcher = GraphMatcher(graph, lambda names: kind(names, splitter, max_ngram=ngram))

    def after_edits(self, graph: KnowledgeGraph) -> Self:
        edited = copy(self)
        edited._matcher = self._matcher.after_edits(graph)
        return edited

    def mentions(self, texts: Sequence[str]) -> Iterator[list[Mention]]:
        return self._matcher.find(texts, rescue_stop_words=False)

    def extend(self, findings: Findings) -> Findings:
        return replace(findings, groundings=ground_questions(findings.questions, self._matcher))


def ground_questions(
    questions: Sequence[Question], matcher: ConceptMatcher | GraphMatcher
) -> list[Grounding]:
    """Ground the text alone: a given `question_concept` plays no part."""
    stems = matcher.find([question.text for question in questions], rescue_stop_words=False)
    choices = matcher.find(
        [choice for question in questions for choice in question.choices], rescue_stop_words=True
    )
    return [
        Grounding(question.id, next(stems), [next(choices) for _ in question.choices])
        for question in progress(questions, label="Grounding", unit="questions")
    ]


def grounding_metrics(
    questions: Sequence[Question], groundings: Sequence[Grounding], concepts: Sequence[str]
) -> dict[str, Any]:
    found = [{concepts[mention.concept] for mention in each.question} for each in groundings]
    hits = [
        normalize_term(question.concept) in map(normalize_term, names)
        for question, names in zip(questions, found, strict=True)
        if question.concept
    ]
    pairs = [(each.question, choice) for each in groundings for choice in each.choices]
    return {
        **({"question_concept_recall": fmean(hits)} if hits else {}),
        "concepts_per_question": fmean(map(len, found)),
        "concepts_per_choice": fmean(len({m.concept for m in choice}) for _, choice in pairs),
        "empty_questions": sum(not names for names in found),
        "empty_choices": sum(not choice for _, choice in pairs),
        "empty_pairs": sum(not question and not choice for question, choice in pairs),
    }

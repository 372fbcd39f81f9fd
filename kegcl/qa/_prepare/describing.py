"""Choosing which phrases of a question to define, and in which sense."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np
from spacy.lang.en.stop_words import STOP_WORDS

from kegcl.knowledge._linking.definitions import Entry, EntryFinder
from kegcl.knowledge._linking.graph_senses import GraphSenses
from kegcl.knowledge._linking.sense_choice import SenseChooser
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.glossary import Sense, SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import term_words
from kegcl.params import ModelParams
from kegcl.qa._data.descriptions import Definition, Description
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.groundings import Grounding
from kegcl.qa._data.questions import Question

if TYPE_CHECKING:
    from kegcl.text._sentences import SentenceEncoder


class Describer:
    """Defines each question's key concept and each of its choices.

    With `sense_encoder`, the sense closest to the question is taken; without it, the first. With
    `in_context` too, the one that the words around the phrase and the graph point to.
    """

    _finder = EntryFinder

    def __init__(
        self,
        graph: KnowledgeGraph,
        sources: Sequence[SenseSource],
        splitter: WordSplitter,
        *,
        use_question_concept: bool,
        sense_encoder: "SentenceEncoder | None",
        in_context: bool = False,
    ) -> None:
        self._chooser = None
        if in_context and sense_encoder:
            self._chooser, sense_encoder = SenseChooser(graph, sense_encoder._word_vectors), None
        self._degree = graph.degree
        self._sources = [GraphSenses(graph), *sources] if graph.definitions else sources
        self._splitter = splitter
        self._use_question_concept = use_question_concept
        self._sense_encoder = sense_encoder

    @classmethod
    def _under(
        cls,
        params: ModelParams,
        graph: KnowledgeGraph,
        sources: Sequence[SenseSource],
        splitter: WordSplitter,
        encoder: Callable[[], "SentenceEncoder"],
    ) -> Self:
        """`encoder` is called only if `describe.sense` needs one."""
        return cls(
            graph,
            sources,
            splitter,
            use_question_concept=params.describe.use_question_concept,
            sense_encoder=None if params.describe.sense == "first" else encoder(),
            in_context=params.describe.sense == "context",
        )

    def after_edits(self, graph: KnowledgeGraph) -> Self:
        """Senses are still chosen by the neighbours that a phrase had at first."""
        edited = copy(self)
        edited._degree = graph.degree
        return edited

    def extend(self, findings: Findings) -> Findings:
        return replace(
            findings, descriptions=self.describe(findings.questions, findings.groundings)
        )

    def describe(
        self, questions: Sequence[Question], groundings: Sequence[Grounding]
    ) -> list[Description]:
        grounded = [self._ranked_phrases(*pair) for pair in zip(questions, groundings, strict=True)]
        phrases = [phrase for ranked in grounded for phrase in ranked]
        phrases += [choice for question in questions for choice in question.choices]
        phrases += [question.concept for question in questions if question.concept]
        entries = self._finder(phrases, self._sources, self._splitter)
        wanted = [
            [
                self._key_entry(question, ranked, entries),
                *map(entries.phrase_or_head_word, question.choices),
            ]
            for question, ranked in zip(questions, grounded, strict=True)
        ]
        vectors = self._sense_vectors(questions, wanted)
        if self._chooser:
            distinct = {id(entry): entry for row in wanted for entry in row if entry}
            self._chooser.expect(distinct.values(), (each.text for each in questions))
        descriptions = []
        for question, row in zip(questions, wanted, strict=True):
            key, *choices = (
                Definition(entry.phrase, sense.headword, entry.rule, sense.gloss)
                if entry and sense
                else None
                for entry, sense in zip(row, self._senses(question, row, vectors), strict=True)
            )
            descriptions.append(Description(question.id, key, choices))
        return descriptions

    def _senses(
        self, question: Question, row: list[Entry | None], vectors: dict[str, np.ndarray]
    ) -> list[Sense | None]:
        """Of the key phrase, and then of each choice."""
        if chooser := self._chooser:
            setting = chooser.setting(question.text, question.choices)
            return [e and chooser.choose(e, setting, is_choice=at > 0) for at, e in enumerate(row)]
        return [entry and _closest(entry.senses, question, vectors) for entry in row]

    def _ranked_phrases(self, question: Question, grounding: Grounding) -> list[str]:
        """The question's grounded phrases, longest first, and then rarest in the graph."""
        degree: dict[str, int] = {}
        for concept, start, end in grounding.question:
            phrase = question.text[start:end]
            # A rare inflection of a common word does not make the phrase rare.
            degree[phrase] = max(degree.get(phrase, 0), self._degree[concept])
        return sorted(degree, key=lambda phrase: (-self._length(phrase), degree[phrase]))

    def _length(self, phrase: str) -> int:
        return sum(word not in STOP_WORDS for word in term_words(phrase))

    def _key_entry(
        self, question: Question, ranked: list[str], entries: EntryFinder
    ) -> Entry | None:
        concept = question.concept if self._use_question_concept else None
        given = entries.phrase_or_head_word(concept) if concept else None
        return given or next(filter(None, map(entries.whole_phrase, ranked)), None)

    def _sense_vectors(
        self, questions: Sequence[Question], wanted: list[list[Entry | None]]
    ) -> dict[str, np.ndarray]:
        if self._sense_encoder is None:
            return {}
        from kegcl.text._sentences import encode_both

        entries = (entry for row in wanted for entry in row if entry and len(entry.senses) > 1)
        glosses = sorted({sense.gloss for entry in entries for sense in entry.senses})
        stems = sorted({question.text for question in questions})
        defined, asked = encode_both(self._sense_encoder, glosses, stems, label="Senses")
        return dict(zip(glosses, defined, strict=True)) | dict(zip(stems, asked, strict=True))


def _closest(senses: list[Sense], question: Question, vectors: dict[str, np.ndarray]) -> Sense:
    if not vectors or len(senses) == 1:
        return senses[0]
    return max(senses, key=lambda sense: vectors[sense.gloss] @ vectors[question.text])

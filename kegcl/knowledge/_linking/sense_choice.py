"""Choosing a phrase's sense from its words, its question and the graph.

A sense scores for its part of speech, for coming early, and for the similarity of its gloss to the
phrase's surroundings. A text's vector is the sum of its words', so no model is run.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse
from spacy.lang.en.stop_words import STOP_WORDS

from kegcl.knowledge._linking import parts_of_speech as parts
from kegcl.knowledge._linking.definitions import Entry, _Found
from kegcl.knowledge._linking.lexicon import english_lexicon
from kegcl.knowledge.glossary import Sense, _tagged
from kegcl.knowledge.graph import KnowledgeGraph

_WORD = re.compile(r"[^\W_]+|[,.?!]")
# A logistic fit to 294 model-labelled definitions of CommonsenseQA's training questions.
_PART_IN_PLACE, _PART_BY_FORM, _PARTS_SHARE = 2.0, 1.1, 0.45
_FIRST, _LATER, _LATER_IN_PART, _MARKED, _CIRCULAR = 1.6, -0.37, -0.77, -0.95, -1.15
_ITSELF, _REST_OF_PHRASE, _QUESTION, _CHOICES, _NEIGHBOURS = 8.7, 6.9, 1.9, 4.6, 5.2
# A gloss starts with its gist.
_FADING = 0.12
_MOST_NEIGHBOURS, _MOST_GLOSS_WORDS = 100, 40


class _Bag(NamedTuple):
    """A text's content words."""

    lemmas: list[set[str]]
    #: [words, width].
    vectors: np.ndarray

    def vector(self, own: frozenset[str], *, fading: float = 0) -> np.ndarray:
        """The unit vector of the words that are no form of `own`, or else zeros."""
        weights = np.array(list(map(own.isdisjoint, self.lemmas)), np.float32)
        if fading:
            weights /= 1 + fading * (weights.cumsum() - 1)
        total = weights @ self.vectors
        return total / max(math.sqrt(total @ total), 1e-9)


class Setting(NamedTuple):
    """What one question says about all of its phrases."""

    words: list[str]
    question: _Bag
    choices: _Bag
    asked_for: parts.Evidence


class _Senses(NamedTuple):
    #: The words that are being defined, with their lemmas.
    own: frozenset[str]
    parts: list[str]
    #: [senses], each one's score before any question is read.
    prior: np.ndarray
    #: [senses, width].
    glosses: np.ndarray


class SenseChooser:
    """`word_vectors` gives a unit vector for each of some words."""

    def __init__(
        self, graph: KnowledgeGraph, word_vectors: Callable[[list[str]], np.ndarray]
    ) -> None:
        count, self._graph = len(graph.concepts), graph
        edges = np.ones(len(graph.head), bool), (graph.head, graph.tail)
        linked = sparse.csr_array(edges, (count, count))
        self._adjacent = linked + linked.T
        self._number = {name: at for at, name in enumerate(graph.concepts)}
        self._word_vectors = word_vectors
        # As bytes, which are joined several times as fast as arrays.
        self._vectors: dict[str, bytes] = {}
        self._width = word_vectors(["word"]).shape[1]
        self._senses: dict[tuple[str, Sense, int], _Senses] = {}
        self._around = lru_cache(1 << 15)(self._phrase_vector)
        self._lemmas = lru_cache(1 << 17)(english_lexicon().lemmas)
        self._neighbours = lru_cache(1 << 16)(self._find_neighbours)

    def expect(self, entries: Iterable[Entry], questions: Iterable[str]) -> None:
        """Look up all the words that will be needed at once, which is much quicker."""
        texts, words = set(questions), set()
        for entry in entries:
            if len(entry.senses) > 1:
                texts.update([entry.phrase, *(sense.gloss for sense in entry.senses)])
                words.update(self._neighbours(entry.phrase) or self._neighbours(_defined(entry)))
        self._learn([*words, *_words(" ".join(texts))])

    def setting(self, question: str, choices: Sequence[str]) -> Setting:
        words, by_choice = _words(question), list(map(_words, choices))
        choice_words = [word for each in by_choice for word in each]
        asked_for = parts.asked_for(words, by_choice)
        return Setting(words, self._bag(words), self._bag(choice_words), asked_for)

    def choose(self, entry: Entry, setting: Setting, *, is_choice: bool) -> Sense:
        if len(entry.senses) == 1:
            return entry.senses[0]
        defined = _defined(entry)
        if (key := (defined, entry.senses[0], len(entry.senses))) not in self._senses:
            self._senses[key] = self._prepared(defined, entry.senses)
        own, their_parts, prior, glosses = self._senses[key]
        around = self._around(entry.phrase, defined, own)
        around = around + _QUESTION * setting.question.vector(own)
        around = around + _CHOICES * setting.choices.vector(own)
        evidence = _evidence(_words(entry.phrase), _words(defined), setting, is_choice)
        fit = [_PART_IN_PLACE * evidence.get(part, 0) for part in their_parts]
        return entry.senses[int(np.argmax(prior + fit + glosses @ around))]

    def _prepared(self, defined: str, senses: list[Sense]) -> _Senses:
        own = frozenset().union(*map(self._lemmas, _words(defined)))
        tagged, by_form = list(map(_tagged, senses)), parts.by_form(defined.lower())
        glosses = [_words(each.gloss)[:_MOST_GLOSS_WORDS] for each in senses]
        bags = list(map(self._bag, glosses))
        sizes = Counter(each.part for each in tagged)
        earlier, prior = Counter[tuple[str, str]](), []
        for at, (sense, bag) in enumerate(zip(tagged, bags, strict=True)):
            group = sense.part, sense.headword
            prior.append(
                _PART_BY_FORM * by_form.get(sense.part, 0)
                + _PARTS_SHARE * math.log(sizes[sense.part] / len(senses))
                + (_LATER * math.log1p(at) if at else _FIRST)
                + _LATER_IN_PART * math.log1p(earlier[group])
                + _MARKED * sense.is_marked
                + _CIRCULAR * (not all(map(own.isdisjoint, bag.lemmas)))
            )
            earlier[group] += not sense.is_marked
        vectors = [bag.vector(own, fading=_FADING) for bag in bags]
        return _Senses(own, [each.part for each in tagged], np.array(prior), np.stack(vectors))

    def _phrase_vector(self, phrase: str, defined: str, own: frozenset[str]) -> np.ndarray:
        near = self._neighbours(phrase) or self._neighbours(defined)
        return (
            _ITSELF * self._bag(_words(defined)).vector(frozenset())
            + _REST_OF_PHRASE * self._bag(_words(phrase)).vector(own)
            + _NEIGHBOURS * self._bag(near).vector(own)
        )

    def _find_neighbours(self, phrase: str) -> list[str]:
        """The words of the best-connected concepts beside a phrase's own."""
        adjacent, names = self._adjacent, self._lemmas("_".join(_words(phrase)))
        own = [self._number[name] for name in sorted(names) if name in self._number]
        rows = [adjacent.indices[adjacent.indptr[at] : adjacent.indptr[at + 1]] for at in own]
        near = np.unique(np.concatenate(rows)) if rows else np.empty(0, int)
        best = near[np.argsort(-self._graph.degree[near], kind="stable")[:_MOST_NEIGHBOURS]]
        return [word for at in best.tolist() for word in self._graph.concepts[at].split("_")]

    def _bag(self, words: list[str]) -> _Bag:
        self._learn(kept := [each for each in words if each.isalpha() and each not in STOP_WORDS])
        vectors = np.frombuffer(b"".join(map(self._vectors.__getitem__, kept)), np.float32)
        return _Bag(list(map(self._lemmas, kept)), vectors.reshape(-1, self._width))

    def _learn(self, words: list[str]) -> None:
        if new := list(set(words).difference(self._vectors)):
            self._vectors.update(
                zip(new, map(np.ndarray.tobytes, self._word_vectors(new)), strict=True)
            )


def _evidence(
    phrase: list[str], own: list[str], setting: Setting, is_choice: bool
) -> parts.Evidence:
    """For the part of speech of one word: from its phrase, or else from the question."""
    if len(own) != 1 or own[0] not in phrase:
        return {}
    if len(phrase) == 1 and is_choice:
        return setting.asked_for
    around = phrase if len(phrase) > 1 else setting.words
    return parts.in_place(around, around.index(own[0])) if own[0] in around else {}


def _defined(entry: Entry) -> str:
    return entry.defined if isinstance(entry, _Found) else entry.phrase


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())

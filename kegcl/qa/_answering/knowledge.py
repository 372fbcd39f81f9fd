"""Ranked facts for any language model's prompt, with no project and no training."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from kegcl._runtime.hardware import Device, _usable_device
from kegcl.errors import KegclError
from kegcl.knowledge._corpus import Corpus, stored_corpus
from kegcl.knowledge._edits import ADDED, Edit, with_fact, without_fact
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge._ranking import fact_text, ranked_facts
from kegcl.knowledge._sources.indexed import Sources, indexed_corpus, indexed_graph, source_paths
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import ModelParams
from kegcl.presets import load_preset
from kegcl.qa._answering.other_knowledge import (
    require_knowledge,
    stored_graph,
    stored_sentence_encoder,
)
from kegcl.qa._modeling.model_folder import corpus_folder
from kegcl.qa._modeling.model_header import stored_header
from kegcl.qa._prepare.grounding import Grounder
from kegcl.qa._reading.typed_questions import typed_text
from kegcl.text._sentences import SentenceEncoder

if TYPE_CHECKING:
    from kegcl.qa._answering.held_knowledge import HeldKnowledge

MAX_FACTS = 1_000
_KEEP_ALL = {"drop_self_loops": False, "drop_relations": [], "drop_hubs": []}


@dataclass(frozen=True)
class RankedFact:
    """A fact of a graph as words, or a sentence of a corpus."""

    text: str
    #: At most its cosine with the text that was asked about.
    score: float
    #: Its file, and for a sentence its line. None for a graph that was stored without its sources.
    source: str | None


class Knowledge:
    """A graph, a corpus or both, from which `facts` retrieves. Nothing is trained.

    Each is a file, a folder or a list of them. Every fact of the graph is kept.
    """

    def __init__(
        self,
        *,
        graph: Sources | None = None,
        corpus: Sources | None = None,
        sentence_encoder: str | None = None,
        device: Device = None,
    ) -> None:
        if graph is None and corpus is None:
            raise KegclError("give a graph, a corpus or both")
        encoder = {"sentence_encoder.name": str(sentence_encoder)} if sentence_encoder else {}
        self._params: ModelParams = load_preset("sample", {"knowledge": _KEEP_ALL, **encoder})
        self._graph: KnowledgeGraph | None = None
        self._corpus: Corpus | None = None
        self._load_encoder = partial(
            SentenceEncoder, self._params.sentence_encoder.name, device=_usable_device(device)
        )
        self._replace(graph, corpus)

    @classmethod
    def _of_model(cls, folder: Path, graph: Sources | None, corpus: Sources | None) -> Self:
        """A stored model's knowledge and sentence encoder, without its weights."""
        require_knowledge(folder, is_given=bool(graph or corpus))
        knowledge = cls.__new__(cls)
        knowledge._params = stored_header(folder).header.params
        knowledge._load_encoder = partial(stored_sentence_encoder, folder)
        knowledge._graph = None if graph else stored_graph(folder)
        knowledge._corpus = None if corpus else stored_corpus(corpus_folder(folder))
        knowledge._replace(graph, corpus)
        return knowledge

    @classmethod
    def _of_held(cls, held: "HeldKnowledge") -> Self:
        """A loaded model's, of which nothing is read or indexed again."""
        knowledge = cls.__new__(cls)
        knowledge._params, knowledge._graph, knowledge._corpus = (
            held._params,
            held.graph,
            held.corpus,
        )
        knowledge._encoder, knowledge._grounder = held.encoder, held.preprocessor._grounder
        return knowledge

    def _replace(self, graph: Sources | None, corpus: Sources | None) -> None:
        corpora = None if corpus is None else source_paths(corpus, "corpus")
        if graph is not None:
            self._graph = indexed_graph(source_paths(graph, "graph"), self._params, {})
        if corpora:
            self._corpus = indexed_corpus(corpora, self._encoder)

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return self._load_encoder()

    @cached_property
    def _grounder(self) -> Grounder:
        splitter = WordSplitter(self._params.ground.spacy_pipeline)
        return Grounder(self._params, self._required_graph(), splitter)

    def facts(self, text: str, count: int = 10) -> list[RankedFact]:
        """Up to `count` facts and sentences, the most relevant to `text` first."""
        if not (isinstance(count, int) and 1 <= count <= MAX_FACTS):
            raise KegclError(f"count must be from 1 to {MAX_FACTS:,}, got {count!r:.40}")
        text, found = typed_text(text), []
        if self._graph:
            (mentions,) = self._grounder.mentions([text])
            ranked = ranked_facts(self._graph, text, mentions, self._encoder.encode, count)
            found += [RankedFact(fact_text(fact), score, fact.source) for fact, score in ranked]
        if self._corpus:
            (vector,) = self._encoder.encode([text], query=True)
            rows = self._corpus.search(text, vector, count).rows
            cosines = (self._corpus.vectors[rows].astype(np.float32) @ vector).tolist()
            sentences = zip(self._corpus.take(rows), cosines, strict=True)
            found += [RankedFact(each.text, cosine, each.source) for each, cosine in sentences]
        return sorted(found, key=lambda each: -each.score)[:count]

    def add_fact(self, head: str, relation: str, tail: str, *, source: str = ADDED) -> None:
        """Add it to the graph, with any concept or relation that is new. No file changes."""
        graph, fact = self._required_graph(), (head, relation, tail)
        if edit := with_fact(graph, fact, self._params.knowledge, source=source):
            self._apply(edit)

    def remove_fact(self, head: str, relation: str, tail: str) -> None:
        """Remove it from the graph. It is an error if it is not there."""
        graph, fact = self._required_graph(), (head, relation, tail)
        self._apply(without_fact(graph, fact, self._params.knowledge))

    def _apply(self, edit: Edit) -> None:
        self._graph = edit.graph
        if (grounder := vars(self).pop("_grounder", None)) and not edit.is_sweeping:
            self._grounder = grounder.after_edits(edit.graph)

    def _required_graph(self) -> KnowledgeGraph:
        if self._graph is None:
            raise KegclError("this knowledge is a corpus alone, and has no graph")
        return self._graph

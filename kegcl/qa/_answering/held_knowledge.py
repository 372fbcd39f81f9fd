"""What a trained model answers from, and the input that it gives a new question."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kegcl._runtime.messages import warn
from kegcl.errors import KegclError
from kegcl.knowledge._corpus import Corpus, stored_corpus
from kegcl.knowledge._edits import Edit, with_fact, without_fact
from kegcl.knowledge._schema import WITH_SENTENCES
from kegcl.knowledge._sources.indexed import indexed_corpus, unknown_relations
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import Glossary, SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.qa._answering.other_knowledge import (
    has_fixed_relations,
    stored_graph,
    stored_sentence_encoder,
)
from kegcl.qa._data.findings import Findings
from kegcl.qa._data.questions import Question
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.model_folder import (
    KnowledgeFiles,
    corpus_folder,
    refuse_shuffled,
    tokenizer_folder,
)
from kegcl.qa._modeling.stored_examples import reads_subgraphs
from kegcl.qa._prepare.contexts import ContextBuilder
from kegcl.qa._prepare.facts import best_facts
from kegcl.text._sentences import SentenceEncoder

if TYPE_CHECKING:
    from kegcl.qa._prepare.preprocessor import Preprocessor


class HeldKnowledge:
    """At first that of the model's folder, each part of which is read when it is first needed.

    An edit gives a new one, and leaves this one as it was.
    """

    def __init__(
        self, model: KegclModel, folder: Path, version: int, more_senses: SenseSource | None
    ) -> None:
        self._model, self._folder, self._more_senses = model, folder, more_senses
        self._params, self._is_format_one = model.params, version == 1
        #: Whether it is still the folder's.
        self.is_stored = True

    def use_graph(self, graph: KnowledgeGraph) -> None:
        self.graph, self.known, self.is_stored = graph, None, False

    def use_corpus(self, paths: Sequence[Path]) -> None:
        if not self._params.context.sentences:
            raise KegclError("this model has context.sentences: 0, and so reads no corpus")
        self.corpus, self.is_stored = indexed_corpus(paths, self.encoder), False
        if self._model.schema.node_types != WITH_SENTENCES:
            warn("this model was trained without a corpus, and may make poor use of one")

    @cached_property
    def graph(self) -> KnowledgeGraph:
        return stored_graph(self._folder)

    @cached_property
    def known(self) -> ConceptVectors | None:
        path = KnowledgeFiles.of_model(self._folder).vectors
        return ConceptVectors.load(path) if path.exists() else None

    @cached_property
    def corpus(self) -> Corpus | None:
        return stored_corpus(corpus_folder(self._folder))

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return stored_sentence_encoder(self._folder, next(self._model.parameters()).device)

    @cached_property
    def preprocessor(self) -> "Preprocessor":
        refuse_shuffled(self._model)
        # Only here, so that prepared data can be trained on and evaluated without spaCy.
        from kegcl.qa._prepare.format_one import ReleasedPreprocessor
        from kegcl.qa._prepare.preprocessor import Preprocessor

        is_trained_with_one = self._model.schema.node_types == WITH_SENTENCES
        # With a least score, it has also met choices that had no sentence.
        if (
            is_trained_with_one
            and not self.corpus
            and self._params.context.min_sentence_score is None
        ):
            warn("this model was trained with a corpus, and may do poorly without one")
        files = KnowledgeFiles.of_model(self._folder)
        glossaries = [files.glossary, *[files.api_senses] * (not self._more_senses)]
        senses: list[SenseSource] = [Glossary(each) for each in glossaries if each.exists()]
        return (ReleasedPreprocessor if self._is_format_one else Preprocessor)(
            self._params,
            self.graph,
            senses + ([self._more_senses] if self._more_senses else []),
            self.encoder,
            known=self.known,
            corpus=self.corpus,
        )

    @cached_property
    def builder(self) -> ContextBuilder:
        return ContextBuilder(
            str(tokenizer_folder(self._folder)),
            self._params.context,
            layout=self._params.lm.layout,
            _unseparated=self._is_format_one,
        )

    def prepare(self, questions: Sequence[Question]) -> tuple[Findings, Examples]:
        params = self._params
        findings = self.preprocessor.find(questions, subgraphs=reads_subgraphs(params))
        facts = best_facts(
            findings, params.context.facts, params.retrieve.routes, detours=params.context.detours
        )
        contexts = self.builder.build(questions, findings.descriptions, facts, findings.sentences)
        subgraphs = findings.subgraphs
        if subgraphs and self._model.schema.node_types == WITH_SENTENCES:
            # Without a corpus, there are only no nodes of that type.
            subgraphs = replace(
                subgraphs._with_sentences(findings.sentences), node_types=WITH_SENTENCES
            )
        return findings, Examples(questions, contexts, subgraphs)

    def with_fact(self, fact: tuple[str, str, str], source: str) -> Self:
        if not self._params.graph.edges:
            raise KegclError("this model is a control, trained with graph.edges: false")
        if not (edit := with_fact(self.graph, fact, self._params.knowledge, source=source)):
            return self
        if edit.graph.relations != self.graph.relations and has_fixed_relations(self._params):
            raise unknown_relations([fact[1]], self.graph.relations)
        return self._after(edit)

    def without_fact(self, fact: tuple[str, str, str]) -> Self:
        return self._after(without_fact(self.graph, fact, self._params.knowledge))

    def _after(self, edit: Edit) -> Self:
        edited = copy(self)
        edited.graph, edited.is_stored = edit.graph, False
        if (earlier := vars(edited).pop("preprocessor", None)) and not edit.is_sweeping:
            edited.preprocessor = earlier.after_edit(edit)
        return edited

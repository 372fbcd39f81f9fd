"""A trained model that takes new questions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kegcl._io.files import atomic_folder, copy_files, require_only
from kegcl._runtime.hardware import Device
from kegcl._runtime.messages import listed, note, warn
from kegcl.errors import InputError, KegclError
from kegcl.knowledge._corpus import Corpus, stored_corpus
from kegcl.knowledge._edits import ADDED, Edit, with_fact, without_fact
from kegcl.knowledge._schema import WITH_SENTENCES, GraphSchema
from kegcl.knowledge._sources.indexed import (
    Sources,
    indexed_corpus,
    source_paths,
    unknown_relations,
)
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import Glossary, SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.params import ModelParams
from kegcl.qa._answering.explanation import explain, new_answer
from kegcl.qa._answering.named_models import named_model
from kegcl.qa._answering.other_knowledge import (
    graph_for_model,
    has_fixed_relations,
    replace_knowledge,
    require_knowledge,
    stored_graph,
    stored_sentence_encoder,
)
from kegcl.qa._answering.results import Answer, Explanation
from kegcl.qa._data.findings import Evidence, Findings
from kegcl.qa._data.open_questions import OpenQuestion
from kegcl.qa._data.predictions import Prediction, summarize
from kegcl.qa._data.questions import Question
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model_folder import (
    KnowledgeFiles,
    add_base,
    corpus_folder,
    refuse_shuffled,
    scoring_model,
    tokenizer_folder,
)
from kegcl.qa._modeling.model_header import MODEL_FORMAT, stored_header
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._modeling.stored_examples import reads_subgraphs
from kegcl.qa._prepare.contexts import ContextBuilder
from kegcl.qa._prepare.facts import best_facts
from kegcl.qa._reading.typed_questions import checked_question, typed_question
from kegcl.text._sentences import SentenceEncoder, encode_both
from kegcl.training.history import History

if TYPE_CHECKING:
    from kegcl.qa._prepare.preprocessor import Preprocessor
    from kegcl.qa._reading.question_files import QuestionRow

# Each holds its candidates, which may be thousands.
_OPEN_AT_ONCE = 500


class Answerer:
    """A trained model that takes new questions. `kegcl.load` and `kegcl.train` make one.

    It reads `folder` and nothing else, but for the base of a model trained with `lm.lora_rank`.
    `more_senses`, such as a `WiktionaryApi`, is asked for terms that the model's glossary lacks, in
    place of the API's replies that the model stores. `graph` and `corpus`, each a file, a folder or
    a list of them, take the place of the model's own.
    """

    #: The losses and dev results of its training. None for a model that was loaded.
    history: History | None = None

    def __init__(
        self,
        folder: str | PathLike[str],
        *,
        device: Device = None,
        more_senses: SenseSource | None = None,
        trusted_encoder: str | None = None,
        graph: Sources | None = None,
        corpus: Sources | None = None,
    ) -> None:
        folder = named_model(folder)
        graphs = None if graph is None else source_paths(graph, "graph")
        corpora = None if corpus is None else source_paths(corpus, "corpus")
        # Before the weights, so that a fault in a file is reported at once.
        own_graph = graphs and graph_for_model(folder, graphs)
        require_knowledge(folder, is_given=bool(graphs or corpora))
        self._open(folder, device, trusted_encoder, more_senses)
        if own_graph:
            self._graph, self._known, self._has_own_knowledge = own_graph, None, False
        if corpora:
            self._corpus, self._has_own_knowledge = indexed_corpus(corpora, self._sentences), False
            self._warn_of_an_unread_corpus()
        _ = self._preparation  # so that all is read, and any fault is found, now

    @classmethod
    def _just_trained(cls, folder: Path, device: Device, params: ModelParams) -> Self:
        """Its knowledge is read only for a new question, which a control cannot take."""
        model = cls.__new__(cls)
        model._open(folder, device, params.graph.encoder, None)
        return model

    def _open(
        self, folder: Path, device: Device, trusted: str | None, more_senses: SenseSource | None
    ) -> None:
        self._model = scoring_model(folder, device, trusted_encoder=trusted)
        self._folder, self._stored = folder.absolute(), stored_header(folder)
        self._more_senses, self._has_own_knowledge = more_senses, True

    def _warn_of_an_unread_corpus(self) -> None:
        if not self.params.context.sentences:
            raise KegclError("this model has context.sentences: 0, and so reads no corpus")
        if self.schema.node_types != WITH_SENTENCES:
            warn("this model was trained without a corpus, and may make poor use of one")

    @cached_property
    def _graph(self) -> KnowledgeGraph:
        return stored_graph(self._folder)

    @cached_property
    def _known(self) -> ConceptVectors | None:
        path = KnowledgeFiles.of_model(self._folder).vectors
        return ConceptVectors.load(path) if path.exists() else None

    @cached_property
    def _corpus(self) -> Corpus | None:
        return stored_corpus(corpus_folder(self._folder))

    @cached_property
    def _sentences(self) -> SentenceEncoder:
        return stored_sentence_encoder(self._folder, next(self._model.parameters()).device)

    @cached_property
    def _preparation(self) -> tuple["Preprocessor", ContextBuilder]:
        refuse_shuffled(self._model)
        # Only here, so that prepared data can be trained on and evaluated without spaCy.
        from kegcl.qa._prepare.format_one import ReleasedPreprocessor
        from kegcl.qa._prepare.preprocessor import Preprocessor

        files = KnowledgeFiles.of_model(self._folder)
        glossaries = [files.glossary, *[files.api_senses] * (not self._more_senses)]
        senses: list[SenseSource] = [Glossary(each) for each in glossaries if each.exists()]
        preprocessor = (ReleasedPreprocessor if self._stored.version == 1 else Preprocessor)(
            self.params,
            self._graph,
            senses + ([self._more_senses] if self._more_senses else []),
            self._sentences,
            known=self._known,
            corpus=self._corpus,
        )
        return preprocessor, ContextBuilder(
            str(tokenizer_folder(self._folder)),
            self.params.context,
            layout=self.params.lm.layout,
            _unseparated=self._stored.version == 1,
        )

    def save(self, folder: str | PathLike[str], *, whole: bool = False) -> None:
        """Write the model with its graph and glossary, so that `kegcl.load` needs nothing else.

        `folder` must be new, empty or an earlier model. One with files of yours is refused. A model
        trained with `lm.lora_rank` only names its base, unless `whole` puts that in too.
        """
        target = Path(folder).expanduser()
        if stored_header(self._folder, verify=True) != self._stored:
            raise InputError(self._folder, "has been replaced by another model since this was read")
        is_model = (target / MODEL_FORMAT.header).is_file()
        require_only(
            target, [*stored_header(target).files, MODEL_FORMAT.header] if is_model else []
        )
        with atomic_folder(target) as scratch:
            copy_files(self._folder, [*self._stored.files, MODEL_FORMAT.header], scratch)
            if not self._has_own_knowledge:
                replace_knowledge(scratch, self._graph, self._known, self._corpus)
            if whole:
                add_base(scratch, trusted_encoder=self.params.graph.encoder)

    def add_fact(self, head: str, relation: str, tail: str, *, source: str = ADDED) -> None:
        """Add it to the graph, with any concept that is new. The next answer can use it.

        The model's folder stays as it is, and `save` writes the graph as it has become.
        """
        fact, knowledge = (head, relation, tail), self.params.knowledge
        if not self.params.graph.edges:
            raise KegclError("this model is a control, trained with graph.edges: false")
        edit = with_fact(self._graph, fact, knowledge, source=source)
        if (
            edit
            and edit.graph.relations != self._graph.relations
            and has_fixed_relations(self.params)
        ):
            raise unknown_relations([relation], self._graph.relations)
        if edit:
            self._apply(edit)

    def remove_fact(self, head: str, relation: str, tail: str) -> None:
        """Remove it from the graph, as `add_fact` adds one. It is an error if it is not there."""
        self._apply(without_fact(self._graph, (head, relation, tail), self.params.knowledge))

    def _apply(self, edit: Edit) -> None:
        prepared = vars(self).pop("_preparation", None)
        self._graph, self._has_own_knowledge = edit.graph, False
        if prepared and not edit.is_sweeping:
            self._preparation = prepared[0].after_edit(edit), prepared[1]

    @property
    def schema(self) -> GraphSchema:
        """That of the subgraphs which the model reads."""
        return self._model.schema

    @property
    def params(self) -> ModelParams:
        """The parameters that the model was trained with."""
        return self._model.params

    def answer(
        self,
        question: str,
        choices: Sequence[str] | None = None,
        *,
        concept: str | None = None,
        passage: str | None = None,
    ) -> Answer:
        """Score the choices, a list of texts or a mapping from labels to texts.

        Without choices, the graph offers candidates, and the answer holds the best, in order.
        `concept` is the word to define, as CommonsenseQA's `question_concept` is. `passage` is
        read before the question, and is not grounded.
        """
        return self.answer_many([typed_question(question, choices, concept, passage)])[0]

    def answer_many(self, questions: Iterable[Question]) -> list[Answer]:
        """The same answers as one at a time, in batches."""
        found = self._predict(questions)
        for each in (each for each in found if not each.question.choices):
            problem = "names nothing that the graph has a fact about, so it needs choices"
            raise KegclError(f"{each.question.text!r:.80} {problem}")
        return [new_answer(each.question, each.scores) for each in found]

    def explain(
        self,
        question: str,
        choices: Sequence[str] | None = None,
        *,
        concept: str | None = None,
        passage: str | None = None,
        paths: int = 3,
    ) -> Explanation:
        """The answer, all that the model read, and up to `paths` paths for each choice."""
        if paths < 0:
            raise KegclError(f"paths must not be negative, got {paths}")
        from kegcl.qa._answering.unknown_words import unknown_words

        asked = typed_question(question, choices, concept, passage)
        asked = asked if asked.choices else self.answer_many([asked])[0].question
        findings, examples = self._prepare([asked])
        found = explain(self._model, findings, examples, 0, paths=paths)
        return replace(found, unknown_words=unknown_words(found.evidence, findings.graph))

    def inspect(
        self, question: str, choices: Sequence[str], *, concept: str | None = None
    ) -> Evidence:
        """The grounded spans, definitions and subgraphs, without scoring them."""
        preprocessor, _ = self._preparation
        return preprocessor.find([typed_question(question, choices or [], concept)]).evidence(0)

    def _predict(self, questions: Iterable[Question]) -> list[Prediction]:
        checked = [checked_question(each, number) for number, each in enumerate(questions, 1)]
        chosen = iter(self._score([each for each in checked if each.choices]))
        opened = iter(self._open_answers([each for each in checked if not each.choices])[0])
        return [next(chosen if each.choices else opened) for each in checked]

    def _score(self, questions: Sequence[Question]) -> list[Prediction]:
        if not questions:
            return []
        _, examples = self._prepare(questions)
        return predict(self._model, examples, batch_size=self.params.train.batch_size)

    def _open_answers(self, questions: Sequence[Question]) -> tuple[list[Prediction], list[Any]]:
        """And the candidates of each."""
        from kegcl.qa._answering.open_answers import open_predictions

        if questions and not self.params.retrieve.routes:
            note("this model was trained without retrieve.routes, so candidates are one fact away")
        candidates = self._preparation[0].candidates(questions) if questions else []
        return open_predictions(questions, candidates, self._score), candidates

    def _predict_open(self, rows: Sequence[OpenQuestion]) -> list[Prediction]:
        from kegcl.qa._answering.open_answers import marked

        found: list[Prediction] = []
        for start in range(0, len(rows), _OPEN_AT_ONCE):
            questions, answers = zip(*rows[start : start + _OPEN_AT_ONCE], strict=True)
            found += map(marked, *self._open_answers(questions), answers)
        if lost := [each.question.id for each in found if not each.question.choices]:
            warn(f"{len(lost):,} questions name nothing in the graph: {listed(lost)}")
        return found

    def _predict_rows(self, rows: Sequence["QuestionRow"]) -> list[Prediction]:
        """Each with its row's answer, if it has one."""
        chosen = iter(self._predict(row.question for row in rows if row.question.choices))
        opened = iter(self._predict_open([row[:2] for row in rows if not row.question.choices]))
        return [
            Prediction(row.question, next(chosen).scores, row.answer)
            if row.question.choices
            else next(opened)
            for row in rows
        ]

    def _untrained_accuracy(self, rows: Sequence["QuestionRow"]) -> float | None:
        """Of taking the choice most like the question, on the rows that have an answer."""
        if not (marked := [row for row in rows if row.answer is not None and row.question.choices]):
            return None
        texts = [choice for row in marked for choice in row.question.choices]
        choices, asked = encode_both(self._sentences, texts, [row.question.text for row in marked])
        parts = np.split(choices, np.cumsum([len(row.question.choices) for row in marked])[:-1])
        scored = zip(marked, parts, asked, strict=True)
        return summarize(
            [Prediction(row.question, own @ stem, row.answer) for row, own, stem in scored]
        )["accuracy"]

    def _prepare(self, questions: Sequence[Question]) -> tuple[Findings, Examples]:
        preprocessor, builder = self._preparation
        findings = preprocessor.find(questions, subgraphs=reads_subgraphs(self.params))
        facts = best_facts(findings, self.params.context.facts, self.params.retrieve.routes)
        contexts = builder.build(questions, findings.descriptions, facts, findings.sentences)
        subgraphs = findings.subgraphs
        if subgraphs and self.schema.node_types == WITH_SENTENCES:
            subgraphs = subgraphs._with_sentences(findings.sentences)
        return findings, Examples(questions, contexts, subgraphs)


def load(
    folder: str | PathLike[str] = "data/model",
    *,
    device: Device = None,
    trusted_encoder: str | None = None,
    graph: Sources | None = None,
    corpus: Sources | None = None,
) -> Answerer:
    """A trained model, on `device` or else on a GPU where there is one.

    "reader" is the model that comes with kegcl, unless there is a folder of that name. It holds no
    knowledge, and downloads its sentence encoder if that is not at hand.

    Nothing else is downloaded but the base of a model trained with `lm.lora_rank`, likewise.
    A model with a graph encoder of your own loads only if `trusted_encoder` is its import path.
    `graph` and `corpus`, each a file, a folder or a list of them, take the place of its own.
    """
    return Answerer(
        folder, device=device, trusted_encoder=trusted_encoder, graph=graph, corpus=corpus
    )

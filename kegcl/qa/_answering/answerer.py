"""A trained model that takes new questions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Self

from kegcl._io.files import atomic_folder, copy_files, require_only
from kegcl._runtime.hardware import Device
from kegcl.errors import InputError, KegclError
from kegcl.knowledge._edits import ADDED
from kegcl.knowledge._schema import GraphSchema
from kegcl.knowledge._sources.indexed import (
    Sources,
    source_paths,
)
from kegcl.knowledge.glossary import SenseSource
from kegcl.params import ModelParams
from kegcl.qa._answering.explanation import explain, new_answer
from kegcl.qa._answering.held_knowledge import HeldKnowledge
from kegcl.qa._answering.named_models import named_model
from kegcl.qa._answering.other_knowledge import (
    graph_for_model,
    replace_knowledge,
    require_knowledge,
)
from kegcl.qa._answering.predicting import Predictor
from kegcl.qa._answering.results import Answer, Explanation
from kegcl.qa._data.findings import Evidence
from kegcl.qa._data.questions import Question
from kegcl.qa._modeling.model_folder import (
    add_base,
    scoring_model,
)
from kegcl.qa._modeling.model_header import MODEL_FORMAT, stored_header
from kegcl.qa._reading.typed_questions import typed_question
from kegcl.training.history import History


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
            self._knowledge.use_graph(own_graph)
        if corpora:
            self._knowledge.use_corpus(corpora)
        _ = self._knowledge.preprocessor, self._knowledge.builder  # so that any fault is found now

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
        self._knowledge = HeldKnowledge(
            self._model, self._folder, self._stored.version, more_senses
        )

    @property
    def _predictor(self) -> Predictor:
        return Predictor(self._model, self._knowledge)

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
            if not (held := self._knowledge).is_stored:
                replace_knowledge(scratch, held.graph, held.known, held.corpus)
            if whole:
                add_base(scratch, trusted_encoder=self.params.graph.encoder)

    def add_fact(self, head: str, relation: str, tail: str, *, source: str = ADDED) -> None:
        """Add it to the graph, with any concept that is new. The next answer can use it.

        The model's folder stays as it is, and `save` writes the graph as it has become.
        """
        self._knowledge = self._knowledge.with_fact((head, relation, tail), source)

    def remove_fact(self, head: str, relation: str, tail: str) -> None:
        """Remove it from the graph, as `add_fact` adds one. It is an error if it is not there."""
        self._knowledge = self._knowledge.without_fact((head, relation, tail))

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
        answers = []
        for each in self._answers_or_refusals(list(questions)):
            if isinstance(each, KegclError):
                raise each
            answers.append(each)
        return answers

    def _answers_or_refusals(self, questions: list[Question]) -> list[Answer | KegclError]:
        """A lack of candidates shows only after the others are scored, so their work is kept."""
        problem = "names nothing that the graph has a fact about, so it needs choices"
        return [
            new_answer(each.question, each.scores)
            if each.question.choices
            else KegclError(f"{each.question.text!r:.80} {problem}")
            for each in self._predictor.questions(questions)
        ]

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
        findings, examples = self._knowledge.prepare([asked])
        found = explain(self._model, findings, examples, 0, paths=paths)
        return replace(found, unknown_words=unknown_words(found.evidence, findings.graph))

    def inspect(
        self, question: str, choices: Sequence[str], *, concept: str | None = None
    ) -> Evidence:
        """The grounded spans, definitions and subgraphs, without scoring them."""
        asked = typed_question(question, choices or [], concept)
        return self._knowledge.preprocessor.find([asked]).evidence(0)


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

    "hf://owner/name" is fetched from the Hugging Face Hub, at "@revision" if that follows.
    Nothing else is downloaded but the base of a model trained with `lm.lora_rank`, likewise.
    A model with a graph encoder of your own loads only if `trusted_encoder` is its import path.
    `graph` and `corpus`, each a file, a folder or a list of them, take the place of its own.
    """
    return Answerer(
        folder, device=device, trusted_encoder=trusted_encoder, graph=graph, corpus=corpus
    )

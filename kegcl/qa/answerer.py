"""A trained model that takes new questions."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from kegcl._last_good import usable_model
from kegcl._onednn import use_onednn
from kegcl.errors import KegclError
from kegcl.hardware import _usable_device
from kegcl.knowledge.concept_vectors import ConceptVectors
from kegcl.knowledge.glossary import Glossary, SenseSource
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.sentences import SentenceEncoder
from kegcl.params import ModelParams
from kegcl.qa._released_preprocessing import ReleasedPreprocessor
from kegcl.qa._typed_questions import checked_question, typed_question
from kegcl.qa.answers import Answer, Explanation
from kegcl.qa.context_builder import ContextBuilder
from kegcl.qa.evaluation import predict
from kegcl.qa.evidence import Evidence, Findings
from kegcl.qa.examples import Examples
from kegcl.qa.explanation import explain, new_answer
from kegcl.qa.model_folder import KnowledgeFiles, load_qa_model, refuse_shuffled, tokenizer_folder
from kegcl.qa.model_header import _stored_version
from kegcl.qa.preprocessing import Preprocessor
from kegcl.qa.questions import Question


class Answerer:
    """Reads `folder` and nothing else. Faults in it or in a question raise `KegclError`.

    `more_senses`, such as a `WiktionaryApi`, is asked for terms that the model's glossary lacks,
    in place of the API's replies that the model stores.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        *,
        device: str | None = None,
        more_senses: SenseSource | None = None,
    ) -> None:
        folder = usable_model(Path(folder).expanduser(), "model.json")
        target, files = _usable_device(device), KnowledgeFiles.of_model(folder)
        self._model = load_qa_model(folder).requires_grad_(False).to(target)
        refuse_shuffled(self._model)
        use_onednn(self._model.text)
        self._builder = ContextBuilder(str(tokenizer_folder(folder)), self.params.context)
        kind = ReleasedPreprocessor if _stored_version(folder) == 1 else Preprocessor
        self._preprocessor = kind(
            self.params,
            KnowledgeGraph.load(files.graph),
            [Glossary(files.glossary), more_senses or Glossary(files.api_senses)],
            SentenceEncoder.load(files.sentence_encoder, device=target),
            known=ConceptVectors.load(files.vectors),
        )

    @property
    def params(self) -> ModelParams:
        """Those that the model was trained with."""
        return self._model.params

    def answer(
        self,
        question: str,
        choices: Sequence[str],
        *,
        concept: str | None = None,
        passage: str | None = None,
    ) -> Answer:
        """`concept` is the word to define, as CommonsenseQA's `question_concept` is."""
        return self.answer_many([typed_question(question, choices, concept, passage)])[0]

    def answer_many(self, questions: Iterable[Question]) -> list[Answer]:
        """The same answers as one at a time, in batches."""
        checked = [checked_question(each, number) for number, each in enumerate(questions, 1)]
        if not checked:
            return []
        _, examples = self._prepare(checked)
        scored = predict(self._model, examples, batch_size=self.params.train.batch_size)
        return [new_answer(each.question, each.scores) for each in scored]

    def explain(
        self,
        question: str,
        choices: Sequence[str],
        *,
        concept: str | None = None,
        passage: str | None = None,
        paths: int = 3,
    ) -> Explanation:
        """The answer, all that the model read, and up to `paths` paths for each choice."""
        if paths < 0:
            raise KegclError(f"paths must not be negative, got {paths}")
        prepared = self._prepare([typed_question(question, choices, concept, passage)])
        return explain(self._model, *prepared, 0, paths=paths)

    def inspect(
        self, question: str, choices: Sequence[str], *, concept: str | None = None
    ) -> Evidence:
        """The grounded spans, definitions and subgraphs, without scoring them."""
        return self._preprocessor.find([typed_question(question, choices, concept)]).evidence(0)

    def _prepare(self, questions: Sequence[Question]) -> tuple[Findings, Examples]:
        findings = self._preprocessor.find(questions, subgraphs=self._model.reasoner is not None)
        contexts = self._builder.build(questions, findings.descriptions)
        return findings, Examples(questions, contexts, findings.subgraphs)

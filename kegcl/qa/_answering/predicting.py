"""Scoring new questions, with choices or without."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

import numpy as np

from kegcl._runtime.messages import listed, note, warn
from kegcl.qa._answering.held_knowledge import HeldKnowledge
from kegcl.qa._data.open_questions import OpenQuestion
from kegcl.qa._data.predictions import Prediction, summarize
from kegcl.qa._data.questions import Question
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.scoring import predict
from kegcl.qa._reading.typed_questions import checked_question
from kegcl.text._sentences import encode_both

if TYPE_CHECKING:
    from kegcl.qa._prepare.candidates import Candidates
    from kegcl.qa._reading.question_files import QuestionRow

# Each holds its candidates, which may be thousands.
_OPEN_AT_ONCE = 500
# Each model's limit is told once, or a server would tell it for every request.
_noted: WeakSet[KegclModel] = WeakSet()


class Predictor(NamedTuple):
    model: KegclModel
    knowledge: HeldKnowledge

    def questions(self, questions: Sequence[Question]) -> list[Prediction]:
        """An open question that names nothing in the graph comes back with no choices."""
        checked = [checked_question(each, number) for number, each in enumerate(questions, 1)]
        chosen = iter(self._score([each for each in checked if each.choices]))
        opened = iter(self._open([each for each in checked if not each.choices])[0])
        return [next(chosen if each.choices else opened) for each in checked]

    def rows(self, rows: Sequence["QuestionRow"]) -> list[Prediction]:
        """Each with its row's answer, if it has one."""
        chosen = iter(self.questions([row.question for row in rows if row.question.choices]))
        opened = iter(self.open_rows([row[:2] for row in rows if not row.question.choices]))
        return [
            next(chosen)._replace(question=row.question, answer=row.answer)
            if row.question.choices
            else next(opened)
            for row in rows
        ]

    def open_rows(self, rows: Sequence[OpenQuestion]) -> list[Prediction]:
        found: list[Prediction] = []
        for start in range(0, len(rows), _OPEN_AT_ONCE):
            from kegcl.qa._answering.open_answers import marked

            questions, answers = zip(*rows[start : start + _OPEN_AT_ONCE], strict=True)
            found += map(marked, *self._open(questions), answers)
        if lost := [each.question.id for each in found if not each.question.choices]:
            warn(f"{len(lost):,} questions name nothing in the graph: {listed(lost)}")
        return found

    def untrained_accuracy(self, rows: Sequence["QuestionRow"]) -> float | None:
        """Of taking the choice most like the question, on the rows that have an answer."""
        if not (marked := [row for row in rows if row.answer is not None and row.question.choices]):
            return None
        texts = [choice for row in marked for choice in row.question.choices]
        stems = [row.question.text for row in marked]
        choices, asked = encode_both(self.knowledge.encoder, texts, stems)
        parts = np.split(choices, np.cumsum([len(row.question.choices) for row in marked])[:-1])
        scored = zip(marked, parts, asked, strict=True)
        return summarize(
            [Prediction(row.question, own @ stem, row.answer) for row, own, stem in scored]
        )["accuracy"]

    def _score(self, questions: Sequence[Question]) -> list[Prediction]:
        if not questions:
            return []
        _, examples = self.knowledge.prepare(questions)
        return predict(self.model, examples, batch_size=self.model.params.train.batch_size)

    def _open(self, questions: Sequence[Question]) -> tuple[list[Prediction], list["Candidates"]]:
        if not questions:
            return [], []
        from kegcl.qa._answering.open_answers import open_predictions

        if not self.model.params.retrieve.routes and self.model not in _noted:
            _noted.add(self.model)
            note("this model was trained without retrieve.routes, so candidates are one fact away")
        candidates = self.knowledge.preprocessor.candidates(questions)
        return open_predictions(questions, candidates, self._score), candidates

"""A choice's context: its question, itself and their definitions, as a language model's tokens."""

from collections.abc import Sequence

import numpy as np

from kegcl._io.ragged import Ragged
from kegcl._runtime.messages import progress, warn
from kegcl.errors import KegclError
from kegcl.params import ContextParams
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.descriptions import Description
from kegcl.qa._data.questions import Question
from kegcl.text._layouts import PairFormat
from kegcl.text._pretrained import load_tokenizer, token_limit

_PARAMETER = "lm.name"


class ContextBuilder:
    """Writes each pair in `PairFormat`, with the two definitions as its notes."""

    def __init__(self, lm_name: str, params: ContextParams) -> None:
        self._name = lm_name
        self._params = params
        self._tokenizer = load_tokenizer(lm_name, parameter=_PARAMETER)
        limit = token_limit(lm_name, parameter=_PARAMETER)
        if params.max_tokens > limit:
            raise KegclError(f"context.max_tokens: {lm_name} takes {limit} tokens at most")

        self._format = PairFormat(self._tokenizer, limit=params.max_tokens)

    def build(self, questions: Sequence[Question], descriptions: Sequence[Description]) -> Contexts:
        tokens = self._tokenize(questions, descriptions)
        rows = []
        shown = progress(questions, label="Contexts", unit="questions")
        for question, description in zip(shown, descriptions, strict=True):
            passage, stem = tokens[question.passage or ""], tokens[question.text]
            for choice, definition in zip(question.choices, description.choices, strict=True):
                glosses = [
                    tokens[each.text][: self._params.max_description_tokens]
                    for each in (description.question, definition)
                    if each
                ]
                rows.append(self._format.row(passage, stem, tokens[choice], glosses))
        if cut := [at for at, row in enumerate(rows) if row.choice_cut]:
            first = [question.id for question in questions for _ in question.choices][cut[0]]
            warn(
                f"{len(cut):,} of {len(rows):,} choices are cut to fit context.max_tokens "
                f"({self._params.max_tokens}). The first is in question {first}"
            )
        return Contexts(
            ids=[question.id for question in questions for _ in question.choices],
            tokenizer=self._name,
            pad_id=self._tokenizer.pad_token_id or 0,
            input_ids=Ragged.from_rows([row.input_ids for row in rows]),
            token_type_ids=Ragged.from_rows([row.token_type_ids for row in rows], np.int8),
            question_cut=np.array([row.question_cut for row in rows], bool),
        )

    def _tokenize(
        self, questions: Sequence[Question], descriptions: Sequence[Description]
    ) -> dict[str, list[int]]:
        texts = {text for q in questions for text in (q.text, q.passage or "", *q.choices)}
        texts |= {each.text for d in descriptions for each in (d.question, *d.choices) if each}
        ordered = list(texts | {""})
        ids = self._tokenizer(ordered, add_special_tokens=False)["input_ids"]
        return dict(zip(ordered, ids, strict=True))

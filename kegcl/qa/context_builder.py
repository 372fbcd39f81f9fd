"""Turning a question, a choice and their descriptions into one token sequence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kegcl._notices import warn
from kegcl._progress import progress
from kegcl.errors import KegclError
from kegcl.params import ContextParams
from kegcl.pretrained import load_tokenizer, token_limit
from kegcl.qa.contexts import Contexts
from kegcl.qa.descriptions import Description
from kegcl.qa.questions import Question
from kegcl.ragged import Ragged

_PARAMETER = "lm.name"


class _Row(NamedTuple):
    input_ids: list[int]
    token_type_ids: list[int]
    question_cut: bool
    choice_cut: bool


class ContextBuilder:
    """Writes pairs in the language model's own pair format. For BERT that is

        [CLS] passage [SEP] question [SEP] choice [SEP] d_q [SEP] d_c [SEP]

    with the second segment starting at the choice, and absent parts left out. To fit the limit,
    descriptions are cut first, then the passage's end, then the question's start, because a
    question's last sentence is the one that asks. A choice that would leave no room at all loses
    its end, and shares the room with the question.
    """

    def __init__(self, lm_name: str, params: ContextParams) -> None:
        self._name = lm_name
        self._params = params
        self._tokenizer = load_tokenizer(lm_name, parameter=_PARAMETER)
        limit = token_limit(lm_name, parameter=_PARAMETER)
        if params.max_tokens > limit:
            raise KegclError(f"context.max_tokens: {lm_name} takes {limit} tokens at most")

        # One pair shows where this tokenizer puts its special tokens and segment ids.
        probe = self._tokenizer("a", "a", return_special_tokens_mask=True)
        ids = probe["input_ids"]
        words = [at for at, special in enumerate(probe["special_tokens_mask"]) if not special]
        first, second = words[: len(words) // 2], words[len(words) // 2 :]
        self._opening = ids[: first[0]]
        self._separator = ids[first[-1] + 1 : second[0]]
        self._closing = ids[second[-1] + 1 :]
        types = probe.get("token_type_ids") or [0] * len(ids)
        self._first_type, self._second_type = types[first[0]], types[second[0]]

    def build(self, questions: Sequence[Question], descriptions: Sequence[Description]) -> Contexts:
        tokens = self._tokenize(questions, descriptions)
        rows = []
        shown = progress(questions, label="Contexts", unit="questions")
        for question, description in zip(shown, descriptions, strict=True):
            for position, definition in enumerate(description.choices):
                glosses = [tokens[each.text] for each in (description.question, definition) if each]
                rows.append(self._row(question, position, glosses, tokens))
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

    def _row(
        self,
        question: Question,
        position: int,
        glosses: list[list[int]],
        tokens: dict[str, list[int]],
    ) -> _Row:
        separator, limit = self._separator, self._params.max_tokens
        choice = whole = tokens[question.choices[position]]
        stem, room = tokens[question.text], limit - len(self._opening + separator + self._closing)
        if len(choice) >= room:
            choice = choice[: room - max(1, min(len(stem), room // 2))]
        room -= len(choice)
        first = stem[-room:]
        passage = tokens[question.passage or ""][: max(0, room - len(first) - len(separator))]
        if passage:
            first = passage + separator + first
        second = list(choice)
        glosses = [gloss[: self._params.max_description_tokens] for gloss in glosses]
        for gloss in _fit(glosses, room - len(first), len(separator)):
            second += separator + gloss
        first, second = self._opening + first + separator, second + self._closing
        types = [self._first_type] * len(first) + [self._second_type] * len(second)
        return _Row(first + second, types, len(stem) > room, choice != whole)


def _fit(parts: list[list[int]], room: int, overhead: int) -> list[list[int]]:
    """Shorten the longest part until all fit, each one that remains costing `overhead` more."""
    lengths = [len(part) for part in parts]
    while sum(length + overhead for length in lengths if length) > room:
        lengths[lengths.index(max(lengths))] -= 1
    return [part[:length] for part, length in zip(parts, lengths, strict=True) if length]

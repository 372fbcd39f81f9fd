"""A choice's context: its question, itself, facts and definitions, as a model's tokens."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from kegcl._io.ragged import Ragged
from kegcl._runtime.messages import progress, warn
from kegcl.errors import KegclError
from kegcl.params import ContextParams
from kegcl.qa._data.contexts import Contexts, StatedFact
from kegcl.qa._data.descriptions import Definition, Description
from kegcl.qa._data.questions import Question
from kegcl.qa._data.sentences import Sentences, sentence_tag
from kegcl.text._families import is_decoder
from kegcl.text._formats import Note, PackedFormat, PairFormat, Parts
from kegcl.text._pretrained import load_config, load_tokenizer, token_limit

_PARAMETER = "lm.name"


class ContextBuilder:
    """Writes each pair in the format of `layout`, with facts, sentences and definitions as notes.

    `_unseparated` is for a stored decoder that was trained with nothing between the parts.
    """

    def __init__(
        self,
        lm_name: str,
        params: ContextParams,
        *,
        layout: str = "pair",
        _unseparated: bool = False,
    ) -> None:
        self._name, self._params, self._layout = lm_name, params, layout
        self._tokenizer = load_tokenizer(lm_name, parameter=_PARAMETER)
        limit = token_limit(lm_name, parameter=_PARAMETER)
        if params.max_tokens > limit:
            raise KegclError(f"context.max_tokens: {lm_name} takes {limit} tokens at most")
        self._format: PairFormat | PackedFormat
        decoder = is_decoder(load_config(lm_name, parameter=_PARAMETER))
        if layout == "pair":
            lines = decoder and not _unseparated
            self._format = PairFormat(self._tokenizer, limit=params.max_tokens, lines=lines)
            return
        try:
            self._format = PackedFormat(self._tokenizer, limit=params.max_tokens, closed=decoder)
        except ValueError as error:
            raise KegclError(f"context.max_tokens: {error}") from None

    def build(
        self,
        questions: Sequence[Question],
        descriptions: Sequence[Description],
        facts: Sequence[Sequence[StatedFact]] | None = None,
        sentences: Sentences | None = None,
    ) -> Contexts:
        """`facts` has those of each pair. Without them, `context.facts` has no effect."""
        ids = [question.id for question in questions for _ in question.choices]
        of_pairs = facts or [[]] * len(ids)
        if sentences:  # the format puts its own mark between them
            of_pairs = [
                [
                    *own,
                    *(
                        StatedFact(sentence_tag(rank), sentences.texts[at].removesuffix("."))
                        for rank, at in enumerate(sentences.row[pair])
                    ),
                ]
                for pair, own in enumerate(of_pairs)
            ]
        tokens = self._tokenize(questions, descriptions, of_pairs)

        def defined(definition: Definition | None) -> list[Note]:
            room = self._params.max_description_tokens
            return [Note(tokens[definition.text][:room])] if definition and room else []

        rows, unread = [], iter(of_pairs)
        shown = progress(questions, label="Contexts", unit="questions")
        for question, description in zip(shown, descriptions, strict=True):
            notes = zip(islice(unread, len(question.choices)), description.choices, strict=True)
            parts = Parts(
                passage=tokens[question.passage or ""],
                stem=tokens[question.text],
                notes=defined(description.question),
                choices=[tokens[choice] for choice in question.choices],
                choice_notes=[
                    [Note(tokens[fact.text], fact.edge) for fact in stated] + defined(definition)
                    for stated, definition in notes
                ],
            )
            rows += self._format.rows(parts)
        if cut := [at for at, row in enumerate(rows) if row.choice_cut]:
            warn(
                f"{len(cut):,} of {len(rows):,} choices are cut to fit context.max_tokens "
                f"({self._params.max_tokens}). The first is in question {ids[cut[0]]}"
            )
        return Contexts(
            ids=ids,
            tokenizer=self._name,
            pad_id=self._tokenizer.pad_token_id or 0,
            input_ids=Ragged.from_rows([row.input_ids for row in rows]),
            token_type_ids=Ragged.from_rows([row.token_type_ids for row in rows], np.int8),
            question_cut=np.array([row.question_cut for row in rows], bool),
            layout=self._layout,
            stated_edges=Ragged.from_rows([row.tags for row in rows])
            if sentences or facts is not None
            else None,
            only_sentences=bool(sentences) and facts is None,
        )

    def _tokenize(
        self,
        questions: Sequence[Question],
        descriptions: Sequence[Description],
        facts: Sequence[Sequence[StatedFact]],
    ) -> dict[str, list[int]]:
        texts = {text for q in questions for text in (q.text, q.passage or "", *q.choices)}
        texts |= {fact.text for stated in facts for fact in stated}
        if self._params.max_description_tokens:
            texts |= {each.text for d in descriptions for each in (d.question, *d.choices) if each}
        ordered = list(texts | {""})
        spaced = [text and self._format.lead + text for text in ordered]
        ids = self._tokenizer(spaced, add_special_tokens=False)["input_ids"]
        return dict(zip(ordered, ids, strict=True))

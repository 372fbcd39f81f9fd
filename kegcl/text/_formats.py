"""How a choice's context is written: the order of its parts, the marks between, and what is cut."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

#: The tag of a token that is part of no tagged note.
UNTAGGED = -1


class Note(NamedTuple):
    """A definition or a fact. Its tokens, and the mark before them, carry its `tag`."""

    tokens: list[int]
    tag: int = UNTAGGED


class Parts(NamedTuple):
    """A question's tokens. Notes are in the order in which they are read."""

    passage: list[int]
    stem: list[int]
    #: On the question itself.
    notes: list[Note]
    choices: list[list[int]]
    choice_notes: list[list[Note]]


class Row(NamedTuple):
    input_ids: list[int]
    token_type_ids: list[int]
    tags: list[int]
    question_cut: bool
    choice_cut: bool


class _Marks(NamedTuple):
    opening: list[int]
    separator: list[int]
    closing: list[int]
    types: tuple[int, int]


def _own_marks(tokenizer: Callable[..., Any]) -> _Marks:
    """One pair shows where this tokenizer puts its special tokens and segment ids."""
    probe = tokenizer("a", "a", return_special_tokens_mask=True)
    ids = probe["input_ids"]
    words = [at for at, special in enumerate(probe["special_tokens_mask"]) if not special]
    first, second = words[: len(words) // 2], words[len(words) // 2 :]
    types = probe.get("token_type_ids") or [0] * len(ids)
    return _Marks(
        ids[: first[0]],
        ids[first[-1] + 1 : second[0]],
        ids[second[-1] + 1 :],
        (types[first[0]], types[second[0]]),
    )


class PairFormat:
    """Writes a choice's tokens with a tokenizer's own marks for a pair. For BERT that is

        [CLS] passage [SEP] question [SEP] choice [SEP] note [SEP] note [SEP]

    with the second segment starting at the choice, and absent parts left out. To fit the limit,
    notes are cut first, then the passage's end, then the question's start, because a question's
    last sentence is the one that asks. A choice that would leave no room at all loses its end, and
    shares the room with the question.

    With `lines`, for a tokenizer that has no such marks, each part ends a line.
    """

    #: What each part's text gets in front before it is tokenised.
    lead = ""

    def __init__(self, tokenizer: Callable[..., Any], *, limit: int, lines: bool = False) -> None:
        self._limit, self._marks = limit, _own_marks(tokenizer)
        if lines:
            end = _plain(tokenizer, "\n") or _plain(tokenizer, ".")
            self._marks = self._marks._replace(separator=end, closing=end)

    def rows(self, parts: Parts) -> list[Row]:
        return [
            self._row(parts.passage, parts.stem, choice, [*parts.notes, *notes])
            for choice, notes in zip(parts.choices, parts.choice_notes, strict=True)
        ]

    def _row(self, passage: list[int], stem: list[int], whole: list[int], notes: list[Note]) -> Row:
        opening, separator, closing, (first_type, second_type) = self._marks
        room = self._limit - len(opening + separator + closing)
        choice = whole[: _choice_room(len(whole), len(stem), room)]
        room -= len(choice)
        first = stem[-room:]
        if passage := passage[: max(0, room - len(first) - len(separator))]:
            first = passage + separator + first
        noted, tags = _fit(notes, room - len(first), separator)
        first, second = opening + first + separator, choice + noted + closing
        return Row(
            first + second,
            [first_type] * len(first) + [second_type] * len(second),
            [UNTAGGED] * len(first + choice) + tags + [UNTAGGED] * len(closing),
            len(stem) > room,
            choice != whole,
        )


class PackedFormat:
    """Writes running text, since marks would cost each choice as many tokens as its words do:

        [CLS] passage note Q: question A: | choice. note. note

    What is before the bar has type 0, and is the same for all of a question's choices. Each choice
    must fit the limit together with it. Parts are cut in the order that `PairFormat` cuts them.
    With `closed`, every choice ends in a full stop, so that a decoder's last token is always alike.
    """

    def __init__(self, tokenizer: Callable[..., Any], *, limit: int, closed: bool = False) -> None:
        # Byte-level tokenizers take a word without a space before it for the rest of another.
        self.lead = " " * (_plain(tokenizer, "a a") != 2 * _plain(tokenizer, "a"))
        self._opening = _own_marks(tokenizer).opening
        self._asks, self._answers = (_plain(tokenizer, self.lead + mark) for mark in ("Q:", "A:"))
        self._stop = _plain(tokenizer, "a.")[len(_plain(tokenizer, "a")) :]
        self._closed = closed
        self._room = limit - len(self._opening + self._asks + self._answers + self._stop)
        if self._room < 2:
            raise ValueError(f"must be at least {limit - self._room + 2} for this layout")

    def rows(self, parts: Parts) -> list[Row]:
        longest = _choice_room(max(map(len, parts.choices)), len(parts.stem), self._room)
        room = self._room - longest
        stem = parts.stem[-room:]
        passage = parts.passage[: room - len(stem)]
        room -= len(passage + stem)
        # The question's notes leave half of the room, if the choices' notes need it.
        needed = max(len(_fit(each, room // 2, self._stop)[0]) for each in parts.choice_notes)
        noted = _fit(parts.notes, room - needed, [])[0]
        shared = self._opening + passage + noted + self._asks + stem + self._answers
        rows = []
        for whole, notes in zip(parts.choices, parts.choice_notes, strict=True):
            choice = whole[:longest]
            spare = room - len(noted) + longest - len(choice)
            own, tags = _fit(notes, spare, self._stop)
            end = self._stop * (self._closed or not choice)
            rows.append(
                Row(
                    shared + choice + own + end,
                    [0] * len(shared) + [1] * len(choice + own + end),
                    [UNTAGGED] * len(shared + choice) + tags + [UNTAGGED] * len(end),
                    stem != parts.stem,
                    choice != whole,
                )
            )
        return rows


def _plain(tokenizer: Callable[..., Any], text: str) -> list[int]:
    return tokenizer(text, add_special_tokens=False)["input_ids"]


def _choice_room(choice: int, stem: int, room: int) -> int:
    return choice if choice < room else room - max(1, min(stem, room // 2))


def _fit(notes: Sequence[Note], room: int, mark: list[int]) -> tuple[list[int], list[int]]:
    """The tokens and tags of the notes, each after a `mark`. The longest is cut until all fit."""
    lengths = [len(note.tokens) for note in notes]
    while sum(length + len(mark) for length in lengths if length) > room:
        lengths[lengths.index(max(lengths))] -= 1
    tokens, tags = [], []
    for note, length in zip(notes, lengths, strict=True):
        if length:
            tokens += mark + note.tokens[:length]
            tags += [note.tag] * (len(mark) + length)
    return tokens, tags

"""Finding the glossary entry for a phrase."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kegcl.knowledge.glossary import Sense, SenseSource, resolved_senses
from kegcl.knowledge.terms import ARTICLES
from kegcl.knowledge.words import Word, WordSplitter


class Entry(NamedTuple):
    """A phrase's senses, and the rule that found them: phrase, capitalised, lemma or head_word."""

    phrase: str
    rule: str
    senses: list[Sense]


class EntryFinder:
    """Looks `phrases` up when asked, and in a later source only where the earlier ones fail."""

    def __init__(
        self, phrases: Iterable[str], sources: Sequence[SenseSource], splitter: WordSplitter
    ) -> None:
        distinct = sorted(set(phrases))
        self._words = dict(zip(distinct, splitter.split(distinct), strict=True))
        self._sources = sources
        self._found: dict[tuple[str, bool], Entry | None] = {}

    def whole_phrase(self, phrase: str) -> Entry | None:
        """The entry of the phrase itself, in any spelling."""
        return self._find(phrase, by_head_word=False)

    def phrase_or_head_word(self, phrase: str) -> Entry | None:
        return self.whole_phrase(phrase) or self._find(phrase, by_head_word=True)

    def _find(self, phrase: str, *, by_head_word: bool) -> Entry | None:
        if (phrase, by_head_word) not in self._found:
            headwords = list(_headwords(phrase, self._words[phrase], by_head_word))
            entries = (
                Entry(phrase, rule, senses)
                for count in range(1, len(self._sources) + 1)
                for rule, headword in headwords
                if (senses := resolved_senses(_composed(headword), self._sources[:count]))
            )
            self._found[phrase, by_head_word] = next(entries, None)
        return self._found[phrase, by_head_word]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _headwords(phrase: str, words: list[Word], by_head_word: bool) -> Iterator[tuple[str, str]]:
    if not words:
        return
    if by_head_word:
        yield from (("head_word", each) for _, each in _spellings(phrase, [_head_word(words)]))
        return
    yield from _spellings(phrase, words)
    if len(words) > 1 and (words[0].lower in ARTICLES or words[0].lower == "to"):
        yield from _spellings(phrase, words[1:])


def _spellings(phrase: str, words: list[Word]) -> Iterator[tuple[str, str]]:
    typed = " ".join(phrase[words[0].start : words[-1].end].split())
    yield "phrase", typed.lower()
    for capitalised in (typed, typed.title(), typed.capitalize()):
        yield "capitalised", capitalised
    yield "lemma", " ".join(word.lemma for word in words)


def _head_word(words: list[Word]) -> Word:
    """The end of the first run of content words: "glass" in "a tall glass of water"."""
    head = None
    for word in words:
        if head and (word.follows_break or (word.is_stop and word.lower not in ARTICLES | {"'s"})):
            break
        if not word.is_stop:
            head = word
    return head or words[-1]

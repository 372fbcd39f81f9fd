"""Finding the glossary entry for a phrase."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kegcl.knowledge.glossary import Glossary, Sense
from kegcl.knowledge.terms import ARTICLES
from kegcl.knowledge.words import Word, WordSplitter


class Entry(NamedTuple):
    """A phrase's senses, and the rule that found them: phrase, capitalised, lemma or head_word."""

    phrase: str
    rule: str
    senses: list[Sense]


def find_entries(
    phrases: Iterable[str], glossary: Glossary, splitter: WordSplitter
) -> dict[str, Entry]:
    """The entry of each phrase that has one, from the first rule that matches."""
    distinct = sorted(set(phrases))
    entries = {}
    for phrase, words in zip(distinct, splitter.split(distinct), strict=True):
        for rule, headword in _headwords(phrase, words):
            if senses := glossary.senses(unicodedata.normalize("NFC", headword)):
                entries[phrase] = Entry(phrase, rule, senses)
                break
    return entries


def _headwords(phrase: str, words: list[Word]) -> Iterator[tuple[str, str]]:
    if not words:
        return
    yield from _spellings(phrase, words)
    if len(words) > 1 and (words[0].lower in ARTICLES or words[0].lower == "to"):
        yield from _spellings(phrase, words[1:])
    for _, headword in _spellings(phrase, [_head_word(words)]):
        yield "head_word", headword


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

"""Finding the glossary entry for a phrase."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kegcl.knowledge._linking.function_words import FUNCTION_WORDS
from kegcl.knowledge._linking.lexicon import english_lexicon
from kegcl.knowledge._linking.words import Word, WordSplitter
from kegcl.knowledge.glossary import Sense, SenseSource, _tagged, resolved_senses
from kegcl.knowledge.terms import ARTICLES

_LIGHT_VERBS = {"do", "get", "give", "go", "have", "make", "put", "take"}
# "C#" and "Na+" are other words than "C" and "Na".
_SIGNS = re.compile(r"[#+]*(?!\w)|")


class Entry(NamedTuple):
    """A phrase's senses, and the rule that found them: phrase, capitalised, lemma or head_word."""

    phrase: str
    rule: str
    senses: list[Sense]


class _Found(Entry):
    #: The part of the phrase that the senses are of.
    defined: str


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
            self._found[phrase, by_head_word] = next(self._entries(phrase, by_head_word), None)
        return self._found[phrase, by_head_word]

    def _entries(self, phrase: str, by_head_word: bool) -> Iterator[Entry]:
        for count in range(1, len(self._sources) + 1):
            for words in self._parts(self._words[phrase], by_head_word):
                for rule, headword in self._spellings(phrase, words):
                    if senses := resolved_senses(_composed(headword), self._sources[:count]):
                        entry = _Found(phrase, "head_word" if by_head_word else rule, senses)
                        entry.defined = _typed(phrase, words)
                        yield entry

    def _parts(self, words: list[Word], by_head_word: bool) -> list[list[Word]]:
        if not words or by_head_word:
            return [[self._head_word(words)]] if words else []
        has_opener = len(words) > 1 and (words[0].lower in ARTICLES or words[0].lower == "to")
        return [words, words[1:]] if has_opener else [words]

    def _spellings(self, phrase: str, words: list[Word]) -> Iterator[tuple[str, str]]:
        typed, is_whole = _typed(phrase, words), len(words) == len(self._words[phrase])
        for exact in dict.fromkeys([phrase.strip(), typed] if is_whole else [typed]):
            if self._is_meant_as_typed(exact):
                yield "phrase" if exact.islower() else "capitalised", exact
        yield "phrase", typed.lower()
        for capitalised in (typed, typed.title(), typed.capitalize()):
            yield "capitalised", capitalised
        if len(typed) == words[-1].end - words[0].start or len(words) > 1:
            yield from (("lemma", each) for each in _lemmatised(words))

    def _is_meant_as_typed(self, text: str) -> bool:
        """A first capital may be only a sentence's, and a dictionary's "Water" is a surname.

        A glossary of one's own, which gives no parts of speech, has no such entries.
        """
        senses = self._sources[0].listed_senses(_composed(text)) if self._sources else []
        is_plain = text.replace(" ", "").isalpha() and text in (text.title(), text.capitalize())
        return bool(senses) and not (is_plain and any(_tagged(each).part for each in senses))

    def _head_word(self, words: list[Word]) -> Word:
        """The end of the first run of content words: "glass" in "a tall glass of water"."""
        head = None
        for word in words:
            is_content = _ends_a_compound(word) if head and word.is_stop else not word.is_stop
            if head and (word.follows_break or not (is_content or word.lower in ARTICLES | {"'s"})):
                break
            # "going to prison" is about prison, as "go to prison" is.
            if is_content and (head or word is words[-1] or not _is_light_verb(word)):
                head = word
        return head or next((word for word in words if not word.is_stop), words[-1])


def _ends_a_compound(word: Word) -> bool:
    """Of a very common word, such as "side" in "left side"."""
    parts = english_lexicon().base_parts(word.lower)
    return "noun" in parts and "adv" not in parts and word.lower not in FUNCTION_WORDS


def _is_light_verb(word: Word) -> bool:
    inflections = english_lexicon().inflections(word.lower)
    return any(part == "verb" and lemma in _LIGHT_VERBS for lemma, part in inflections)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _typed(phrase: str, words: list[Word]) -> str:
    signs = _SIGNS.match(phrase, words[-1].end)
    return " ".join(phrase[words[0].start : signs.end() if signs else None].split())


def _lemmatised(words: list[Word]) -> Iterator[str]:
    """With the last word as each of its lemmas, and then with the first as well."""
    lexicon, lower = english_lexicon(), [word.lower for word in words]
    lasts = [lemma for lemma, _ in lexicon.inflections(lower[-1])]
    yield from (" ".join([*lower[:-1], last]) for last in lasts)
    for first, _ in lexicon.inflections(lower[0]) if len(words) > 1 else []:
        yield from (" ".join([first, *lower[1:-1], last]) for last in (lower[-1], *lasts))
    if not any(map(lexicon.base_parts, lower[-1:])) and not lasts:  # a word that WordNet lacks
        yield " ".join([*lower[:-1], words[-1].lemma])

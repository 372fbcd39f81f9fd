"""Finding a graph's concepts in text. docs/method.md gives the rules."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS

from kegcl.knowledge._linking.function_words import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    MODALS,
    NOUN_MARKERS,
    PLACEHOLDERS,
)
from kegcl.knowledge._linking.lexicon import english_lexicon
from kegcl.knowledge._linking.tokens import Token, spelling, text_tokens, token_keys
from kegcl.knowledge._linking.words import WordSplitter
from kegcl.knowledge.graph import Mention
from kegcl.knowledge.terms import ARTICLES

_PLAIN_NAME = re.compile("[a-z0-9]+(?:_[a-z0-9]+)*")
_ABBREVIATIONS = {each[:-1] for each in TOKENIZER_EXCEPTIONS if each.endswith(".")}
_ANY_CASE_ABBREVIATIONS = set(map(str.lower, _ABBREVIATIONS))
_OPENERS = NOUN_MARKERS | {"her"}
_OFTEN_NOUNS = MODALS | {"mine", "being"}
_FILLERS = DETERMINERS | PLACEHOLDERS
_GRAMMAR = AUXILIARIES | {"'"}
_FINITE_VERBS = ("is", "was", "has")


class _Word(NamedTuple):
    #: The words of the graph's names that share a lemma with it.
    forms: frozenset[str]
    #: Those of them that it names on its own. A very common word names only its lemmas.
    alone: frozenset[str]
    #: Itself and its singular, where it can be a noun.
    nouns: list[str]
    is_function_word: bool


#: The start of some name that a run of tokens matches, its count of words, and whether it is exact.
_Partial = tuple[str, int, bool]


class ConceptMatcher:
    """Follows a text through the concepts' names, token by token.

    A name matches as it is written, at any length. Up to `max_ngram` words, it also matches with
    its words in other forms, and with determiners between them.
    """

    def __init__(self, concepts: Sequence[str], splitter: WordSplitter, *, max_ngram: int) -> None:
        self._names, self._splitter, self._max_ngram = concepts, splitter, max_ngram
        self._lexicon = english_lexicon()
        self._by_key: dict[str, list[int]] = defaultdict(list)
        #: The tokens that can follow each start of a name.
        self._following: dict[str, set[str]] = defaultdict(set)
        for concept, name in enumerate(concepts):
            key = ""
            for token in _name_tokens(name):
                self._following[key].add(token)
                key = f"{key} {token}"
            self._by_key[key].append(concept)
        self._vocabulary = set().union(*self._following.values())
        self._word = lru_cache(1 << 16)(self._look_up)

    def find(self, texts: Sequence[str], *, rescue_stop_words: bool) -> Iterator[list[Mention]]:
        """Each text's mentions, in order of position.

        Function words alone are skipped. With `rescue_stop_words` they count where nothing else
        matches, as a choice such as "nowhere" needs.
        """
        distinct = list(dict.fromkeys(texts))
        lemmas = self._splitter._lemmas_in_context(distinct)
        found: dict[str, list[Mention]] = {}
        for text in texts:
            if text not in found:
                content, others = self._mentions(text, next(lemmas))
                found[text] = content or (others if rescue_stop_words else [])
            yield list(found[text])

    def _mentions(self, text: str, lemmas: dict[int, str]) -> tuple[list[Mention], list[Mention]]:
        """Those that have a content word, and the rest."""
        tokens, has_case = text_tokens(text), any(map(str.islower, text.split()))
        words = [
            self._word(each.key, lemmas.get(each.start), has_case and _typed(text, each).isupper())
            for each in tokens
        ]
        is_content = [
            self._is_content(text, tokens, at, has_case)
            if word.is_function_word or not token.is_word
            else token.may_start
            for at, (token, word) in enumerate(zip(tokens, words, strict=True))
        ]
        content: list[Mention] = []
        others: list[Mention] = []
        for first, opening in enumerate(tokens):
            for last, found in self._matches(text, tokens, words, first):
                start, end = opening.start, tokens[last].end
                counts = any(is_content[first : last + 1]) or any(map(_is_set_phrase, found))
                counts = counts or "-" in text[start:end]  # "has-been"
                kept = content if counts else others
                kept += [Mention(at, start, end) for at in self._named(found, text[start:end])]
        return content, others

    def _look_up(self, word: str, lemma: str | None, is_acronym: bool) -> _Word:
        lexicon = self._lexicon
        lemmas = lexicon.lemmas(word) | {lemma or word}
        lemmas = lemmas.union(*map(lexicon.other_spellings, lemmas))
        forms = frozenset().union(*(lexicon.forms(each, self._vocabulary) for each in lemmas))
        alone = frozenset(lemmas) if word in STOP_WORDS else forms
        if is_acronym and f" {word}" in self._by_key:  # "AIDS" is no plural
            alone = frozenset([word])
        # In "the body works", the second word may be a verb.
        parts = {part: lemma for lemma, part in lexicon.inflections(word)}
        nouns = [word] * ("noun" in lexicon.base_parts(word) or "noun" in parts)
        nouns += [parts["noun"]] if parts.keys() == {"noun"} else []
        nouns = [each for each in nouns if len(each) > 2 and word not in STOP_WORDS]
        return _Word(forms, alone, nouns, lexicon.is_function_word(word))

    def _is_content(self, text: str, tokens: list[Token], at: int, has_case: bool) -> bool:
        """Whether a mark or a function word is used as a name or a noun."""
        token, before = tokens[at], tokens[at - 1].key if at else "."
        typed = _typed(text, token)
        if not token.is_word:
            stands_alone = not text[token.start - 1 : token.start].strip()
            return stands_alone or unicodedata.category(typed).startswith("S")
        is_name = typed.isupper() or (typed.istitle() and before not in '.?!:"')
        if has_case and is_name and len(typed) > 1:
            return True
        return _stands_as_a_noun(tokens, at) and "noun" in self._lexicon.base_parts(token.key)

    def _matches(
        self, text: str, tokens: list[Token], words: list[_Word], first: int
    ) -> Iterator[tuple[int, list[_Partial]]]:
        """Each token at which names that start at token `first` end, with those names."""
        if not (tokens[first].may_start and (words[first].forms or words[first].nouns)):
            return
        partials = {("", 0, True)}
        for at in range(first, len(tokens)):
            token = tokens[at]
            longer = [each for one in partials for each in self._longer(one, token, words[at])]
            if at == first + 1 and self._max_ngram > 1:
                longer += _compounds(tokens[first], words[first], words[at])
            whole = [each for each in longer if each[0] in self._by_key]
            if at == first:
                whole = [each for each in whole if each[0][1:] in words[at].alone]
            if whole and token.may_end:
                yield at, whole
            passing = _passing_over(text, tokens, at, partials) if at > first else []
            partials = {each for each in longer if each[0] in self._following}.union(passing)
            if not partials and at > first:
                return

    def _longer(self, partial: _Partial, token: Token, word: _Word) -> Iterator[_Partial]:
        key, count, is_exact = partial
        count += token.is_word
        for form in self._following[key] & word.forms:
            if (stays_exact := is_exact and form == token.key) or count <= self._max_ngram:
                yield f"{key} {form}", count, stays_exact
        if token.key in _ANY_CASE_ABBREVIATIONS and count <= self._max_ngram:
            yield f"{key} {token.key} .", count, False  # "St Louis" for "St. Louis"

    def _named(self, found: list[_Partial], typed: str) -> list[int]:
        """The concepts with these keys. Case and accents decide only between several."""
        concepts = sorted({concept for key, _, _ in found for concept in self._by_key[key]})
        names = [self._names[concept] for concept in concepts]
        if len(names) == 1 or all(name.isascii() and name.islower() for name in names):
            return concepts
        words = spelling(typed)
        # A name has capitals only where they tell it from another: "AIDS" beside "aid".
        cased = {at for at, name in zip(concepts, names, strict=True) if name != name.lower()}
        if same := [at for at in concepts if at in cased and spelling(self._names[at]) == words]:
            return same
        concepts = [at for at in concepts if at not in cased] or concepts
        lower = [word.lower() for word in words]
        for at in concepts:
            if spelling(self._names[at]) == lower:
                rivals = self._by_key[" ".join(["", *_name_tokens(self._names[at])])]
                return [each for each in concepts if each == at or each not in rivals]
        return concepts


def _typed(text: str, token: Token) -> str:
    return text[token.start : token.end]


def _stands_as_a_noun(tokens: list[Token], at: int) -> bool:
    """As in "a can", "May is warm" and "a coal mine"."""
    earlier = [each.key for each in tokens[max(0, at - 3) : at]]
    word, before = tokens[at].key, earlier[-1] if earlier else ""
    after = tokens[at + 1].key if at + 1 < len(tokens) else ""
    if before in NOUN_MARKERS or (word in MODALS and after in _FINITE_VERBS):
        return True
    is_opened = not _OPENERS.isdisjoint(earlier[:-1])
    is_closed = not after.isalnum() or after == "of" or after in _FINITE_VERBS
    follows_content = before.isalpha() and before not in FUNCTION_WORDS
    return word in _OFTEN_NOUNS and is_opened and follows_content and is_closed


def _name_tokens(name: str) -> list[str]:
    words = name.split("_")
    if not ARTICLES.isdisjoint(words):
        words = [word for word in words[:-1] if word not in ARTICLES] + words[-1:]
    return words if _PLAIN_NAME.fullmatch(name) else token_keys(" ".join(words))


def _is_set_phrase(match: _Partial) -> bool:
    """Of function words alone: "each other" and "to be or not to be" are, and "you are" is not."""
    key, count, is_exact = match
    return is_exact and count > 1 and (count > 2 or _GRAMMAR.isdisjoint(key.split()))


def _compounds(token: Token, first: _Word, second: _Word) -> list[_Partial]:
    """Two nouns as one word, since "book shelf" names bookshelf. Short ones join by chance."""
    can_join = len(token.key) > 3 and token.key in first.nouns
    return [(f" {token.key}{noun}", 2, False) for noun in second.nouns if can_join]


def _passing_over(
    text: str, tokens: list[Token], at: int, partials: set[_Partial]
) -> list[_Partial]:
    """The matches that go on past a token which their names lack."""
    key, before = tokens[at].key, tokens[at - 1]
    # The bound keeps a text of articles alone from taking quadratic time.
    if at > 1 and _FILLERS.issuperset(each.key for each in tokens[at - 2 : at]):
        return []
    if key in ARTICLES:
        return list(partials)
    # ConceptNet writes "riding his bike" as riding_bike, and "St. Louis" as st_louis.
    if key in _FILLERS or (key == "." and _typed(text, before) in _ABBREVIATIONS):
        return [(start, count, False) for start, count, _ in partials]
    return []

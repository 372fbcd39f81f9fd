"""Lemmas and parts of speech out of context, from spaCy's copy of WordNet's word lists."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.lookups import load_lookups

from kegcl.knowledge._linking.function_words import (
    FORMS_OF_BE,
    FORMS_OF_DO,
    FORMS_OF_HAVE,
    FUNCTION_WORDS,
)

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")

_SUFFIXES = {"noun": ("s",), "verb": ("s", "ed", "ing"), "adj": ("er", "est"), "adv": ()}
# These double their last letter, so "hoping" is no form of "hop".
_DOUBLES = re.compile("(?:qu|[^aeiouy]*|y)[aeiou][^aeiouwxy]")
_CONSONANT_AND_Y = re.compile(".*[^aeiou]y")
_AUXILIARIES = {"be": FORMS_OF_BE, "do": FORMS_OF_DO, "have": FORMS_OF_HAVE}
# British and American endings.
_SPELLINGS = [("ise", "ize"), ("yse", "yze"), ("our", "or"), ("tre", "ter"), ("eller", "eler")]
_CLASSICAL = [("a", "um"), ("a", "on"), ("ae", "a"), ("i", "us"), ("ice", "ie")]
_ENDINGS = ("s", "ed", "ing", "er", "est", "men")
_SINGULAR_IN_S = ("ss", "us", "is", "ics")


class Lexicon:
    """Words are in lower case."""

    def __init__(self) -> None:
        tables = load_lookups("en", ["lemma_index", "lemma_exc"])
        index, exceptions = tables.get_table("lemma_index"), tables.get_table("lemma_exc")
        self._bases = {part: frozenset(index[part]) for part in PARTS_OF_SPEECH}
        self._exceptions = {part: exceptions[part] for part in PARTS_OF_SPEECH}
        self._irregular_forms = defaultdict(list)
        for listed in self._exceptions.values():
            for form, lemmas in listed.items():
                for lemma in lemmas:
                    self._irregular_forms[lemma].append(form)
        self.inflections = lru_cache(1 << 17)(self._inflections)

    def base_parts(self, word: str) -> list[str]:
        """The parts of speech in which the word is itself a lemma."""
        return [part for part, bases in self._bases.items() if word in bases]

    def lemmas(self, word: str) -> set[str]:
        """The word, and each lemma that it may be a form of."""
        return {word, *(lemma for lemma, _ in self.inflections(word))}

    def other_spellings(self, lemma: str) -> list[str]:
        """Such as "colour" for "color". Short words differ in meaning, as "four" and "for" do."""
        pairs = (pair for both in _SPELLINGS for pair in (both, both[::-1]) if len(lemma) > 4)
        others = (lemma.removesuffix(one) + other for one, other in pairs if lemma.endswith(one))
        parts = self.base_parts(lemma)
        return [
            each
            for each in others
            if len(each) > 5 - (len(lemma) > 5) and parts and self.base_parts(each) == parts
        ]

    def forms(self, lemma: str, vocabulary: set[str]) -> set[str]:
        """Each word of `vocabulary` that has `lemma` among its lemmas."""
        regular = (
            form for suffix in ("s", "ed", "ing", "er", "est") for form in _spelt(lemma, suffix)
        )
        plurals = _classical(lemma, [pair[::-1] for pair in _CLASSICAL])
        candidates = (lemma, *regular, *plurals, *self._irregular_forms.get(lemma, ()))
        return {form for form in vocabulary.intersection(candidates) if lemma in self.lemmas(form)}

    def is_function_word(self, word: str) -> bool:
        """On spaCy's stop list, unless it is there for being common, as "back" and "eight" are."""
        if word not in STOP_WORDS:
            return word in FORMS_OF_HAVE
        return word in FUNCTION_WORDS or self.base_parts(word) in ([], ["adv"])

    def is_common_word(self, word: str) -> bool:
        """Unlike an abbreviation, it is a function word or has inflected forms."""
        forms = (form for suffix in ("s", "er") for form in _spelt(word, suffix))
        return word in STOP_WORDS or any(_is_listed_as(form, word) for form in forms)

    def _inflections(self, word: str) -> list[tuple[str, str]]:
        """Each other word that this may be a form of, with the part of speech."""
        found = [(lemma, part) for part in PARTS_OF_SPEECH for lemma in self._stems(word, part)]
        is_unknown = not (found or self.base_parts(word) or word in STOP_WORDS)
        if is_unknown and len(word) > 2 and re.search("[^su]s$", word):
            return [(word[:-1], "noun")]  # a rare word's plural
        return found

    def _stems(self, word: str, part: str) -> list[str]:
        stems = self._by_wordnet(word, part)
        # Many such words only look inflected, as "fielder" and "species" do.
        is_doubtful = part == "adj" or (part == "noun" and word in self._bases[part])
        if stems and is_doubtful and word.endswith(("er", "est", "s")):
            # "better" cannot be a chance likeness of "good", and "broke" has no comparative.
            real = (stem for stem in stems if stem not in self._exceptions["verb"])
            return [stem for stem in real if stem[0] != word[0] or _is_listed_as(word, stem)]
        return stems

    def _by_wordnet(self, word: str, part: str) -> list[str]:
        bases = self._bases[part]
        if listed := self._exceptions[part].get(word):
            # WordNet lists a word as its own lemma to say that it only looks inflected.
            return [] if word in listed else listed
        if not word.endswith(_ENDINGS):
            singulars = _classical(word, _CLASSICAL) if part == "noun" else []
            return [each for each in singulars if each in bases and _is_listed_as(word, each)]
        if word in FUNCTION_WORDS:  # "does" is no plural of "doe"
            return [verb for verb, own in _AUXILIARIES.items() if part == "verb" and word in own]
        if word in bases and (part == "verb" or word.endswith((*_SINGULAR_IN_S, "men"))):  # "seed"
            return []
        stems = [
            stem
            for suffix in _SUFFIXES[part]
            for stem in _possible_stems(word, suffix)
            if stem in bases and word in _spelt(stem, suffix)
            if len(stem) > 2 or part == "verb"
        ]
        # "singing" is of "sing" and "singed" of "singe", because the past of "sing" is irregular.
        if part == "verb" and len(stems) > 1 and not word.endswith("s"):
            fitting = [each for each in stems if self._is_strong(each) == word.endswith("ing")]
            return fitting or stems
        return stems

    def _is_strong(self, verb: str) -> bool:
        forms = self._irregular_forms.get(verb, ())
        return any(not form.endswith(("s", "ed", "ing")) for form in forms)


@cache
def english_lexicon() -> Lexicon:
    return Lexicon()


def _is_listed_as(word: str, lemma: str) -> bool:
    """spaCy's table gives one lemma a word. It has false ones too, but seldom the same."""
    return lemma_table().get(word) == lemma


@cache
def lemma_table() -> Any:
    return load_lookups("en", ["lemma_lookup"]).get_table("lemma_lookup")


def _classical(word: str, endings: Sequence[tuple[str, ...]]) -> list[str]:
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]


def _possible_stems(word: str, suffix: str) -> set[str]:
    if suffix == "s" and word.endswith("men"):
        return {word[:-2] + "an"}
    if not word.endswith(suffix):
        return set()
    stem = word.removesuffix(suffix)
    return {stem, stem + "e", stem[:-1], stem[:-1] + "y", stem[:-2] + "y"}


def _spelt(stem: str, suffix: str) -> Iterator[str]:
    """The regular ways to write a stem with a suffix."""
    if suffix == "s":
        if _CONSONANT_AND_Y.fullmatch(stem):
            yield stem[:-1] + "ies"
        if stem.endswith(("s", "x", "z", "ch", "sh", "o")):
            yield stem + "es"
        if stem.endswith("man"):
            yield stem[:-2] + "en"
        if not stem.endswith(("s", "x", "z", "sh")):
            yield stem + "s"
    elif stem.endswith("e"):
        yield stem[:-1] + suffix
        if suffix == "ing":
            yield stem + suffix
    elif _CONSONANT_AND_Y.fullmatch(stem) and suffix != "ing":
        yield stem[:-1] + "i" + suffix
    else:
        yield stem + stem[-1:] * bool(_DOUBLES.fullmatch(stem)) + suffix

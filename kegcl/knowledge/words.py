"""Words, lemmas and stop words, from spaCy."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import spacy
from spacy.lookups import load_lookups

from kegcl.errors import KegclError

# Lemmas need neither, and they take most of a pipeline's time.
_UNUSED = ["parser", "ner"]
_LONG_RUN, _SYMBOL = re.compile(r"\S{200,}"), re.compile(r"[\W_]")


class Word(NamedTuple):
    """A token that is neither space nor punctuation, at characters `start` to `end`."""

    lower: str
    lemma: str
    start: int
    end: int
    is_stop: bool
    #: Punctuation other than a hyphen stands between this word and the one before.
    follows_break: bool


class WordSplitter:
    """spaCy's English tokenizer with look-up lemmas ("blank"), or an installed pipeline."""

    def __init__(self, pipeline: str) -> None:
        try:
            self._nlp = (
                spacy.blank("en") if pipeline == "blank" else spacy.load(pipeline, exclude=_UNUSED)
            )
        except OSError:
            raise KegclError(
                f"ground.spacy_pipeline: {pipeline} is not installed; "
                "install it, or use `blank`, which needs no download"
            ) from None
        lemmas = load_lookups("en", ["lemma_lookup"]).get_table("lemma_lookup")
        self._lookup = cache(lambda word: lemmas.get(word, word))

    def lemma(self, word: str) -> str:
        """The lemma of a lower-case word out of context."""
        return self._lookup(word)

    def split(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        for doc in self._nlp.pipe(map(_without_long_runs, texts)):
            words, follows_break = [], False
            for token in doc:
                if token.is_punct or token.is_space:
                    follows_break |= token.is_punct and token.text != "-"
                    continue
                lower = token.lower_
                lemma = token.lemma_.lower() or self.lemma(lower)
                end = token.idx + len(token)
                words.append(Word(lower, lemma, token.idx, end, token.is_stop, follows_break))
                follows_break = False
            yield words


def _without_long_runs(text: str) -> str:
    """spaCy peels symbols off a run one at a time, in quadratic time. Spaces keep the offsets."""
    return _LONG_RUN.sub(lambda run: _SYMBOL.sub(" ", run[0]), text)

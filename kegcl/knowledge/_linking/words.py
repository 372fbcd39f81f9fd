"""Words, lemmas and stop words, from spaCy."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import spacy

from kegcl.errors import KegclError
from kegcl.knowledge._linking.lexicon import lemma_table

# Lemmas need neither, and they take most of a pipeline's time.
_UNUSED = ["parser", "ner"]
_LONG_RUN, _SYMBOL = re.compile(r"\S{200,}"), re.compile(r"[\W_]")
# spaCy remembers every word that it meets, and a server meets new ones without end.
_MOST_NEW_WORDS = 100_000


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
        self._load = lambda: (
            spacy.blank("en") if pipeline == "blank" else spacy.load(pipeline, exclude=_UNUSED)
        )
        try:
            self._nlp = self._load()
        except OSError:
            raise KegclError(
                f"ground.spacy_pipeline: {pipeline} is not installed; "
                "install it, or use `blank`, which needs no download"
            ) from None
        self._most_words = len(self._nlp.vocab) + _MOST_NEW_WORDS

    def lemma(self, word: str) -> str:
        """The lemma of a lower-case word out of context."""
        return lemma_table().get(word, word)

    def split(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        if len(self._nlp.vocab) > self._most_words:
            self._nlp = self._load()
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

    def _lemmas_in_context(self, texts: Iterable[str]) -> Iterator[dict[int, str]]:
        """For each text, a trained pipeline's lemmas by where their words start."""
        if not self._nlp.pipe_names:
            yield from ({} for _ in texts)
            return
        for doc in self._nlp.pipe(map(_without_long_runs, texts)):
            # spaCy cuts "id" into "i" and "d", whose lemmas are not the word's.
            whole = (each for each in doc if each.whitespace_ or not _next_is_alpha(each))
            yield {each.idx: each.lemma_.lower() for each in whole if each.lemma_}


def _next_is_alpha(token: Any) -> bool:
    return token.i + 1 < len(token.doc) and token.nbor().is_alpha


def _without_long_runs(text: str) -> str:
    """spaCy peels symbols off a run one at a time, in quadratic time. Spaces keep the offsets."""
    return _LONG_RUN.sub(lambda run: _SYMBOL.sub(" ", run[0]), text)

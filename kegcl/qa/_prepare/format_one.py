"""Grounding and look-ups for models of format 1, which must meet the input they were trained on.

Nothing here may change: tests/release holds such a model to its scores.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kegcl.knowledge._linking.definitions import EntryFinder
from kegcl.knowledge._linking.grounding import ConceptMatcher
from kegcl.knowledge._linking.words import Word, WordSplitter
from kegcl.knowledge.graph import Mention
from kegcl.knowledge.terms import ARTICLES, term_words
from kegcl.qa._prepare.describing import Describer
from kegcl.qa._prepare.grounding import Grounder
from kegcl.qa._prepare.preprocessor import Preprocessor

# Inside a phrase these stand where ConceptNet has nothing: "riding his bike" is riding_bike.
_DETERMINERS = ARTICLES.union(
    ["my", "your", "his", "her", "its", "our", "their", "some", "this", "that"]
)


class _Matcher(ConceptMatcher):
    """Looks n-grams up among concept names, by surface form and with lemmas on both sides."""

    def __init__(self, concepts: Sequence[str], splitter: WordSplitter, *, max_ngram: int) -> None:
        self._splitter = splitter
        self._max_ngram = max_ngram
        self._by_lemmas: dict[str, list[int]] = defaultdict(list)
        for concept, name in enumerate(concepts):
            self._by_lemmas[self._key(name)].append(concept)

    def find(self, texts: Sequence[str], *, rescue_stop_words: bool) -> Iterator[list[Mention]]:
        """Each text's mentions, in order of position.

        N-grams of stop words alone are skipped. With `rescue_stop_words` they count where
        nothing else matches, as a choice such as "nowhere" needs.
        """
        for text, words in zip(texts, self._splitter.split(texts), strict=True):
            ngrams = list(self._ngrams(words))
            content = [ngram for ngram in ngrams if not all(word.is_stop for word in ngram)]
            mentions = self._match(text, content)
            if not mentions and rescue_stop_words:
                mentions = self._match(text, ngrams)
            yield mentions

    def _key(self, text: str) -> str:
        return " ".join(map(self._splitter.lemma, term_words(text)))

    def _ngrams(self, words: list[Word]) -> Iterator[list[Word]]:
        """Runs of words with no punctuation inside. Articles neither start one nor count."""
        for first, opening in enumerate(words):
            if opening.lower in ARTICLES:
                continue
            length = 0
            # The bound keeps a text of articles alone from taking quadratic time.
            for last in range(first, min(len(words), first + 2 * self._max_ngram + 1)):
                length += words[last].lower not in ARTICLES
                if length > self._max_ngram or (last > first and words[last].follows_break):
                    break
                yield words[first : last + 1]

    def _match(self, text: str, ngrams: list[list[Word]]) -> list[Mention]:
        mentions = []
        for ngram in ngrams:
            start, end = ngram[0].start, ngram[-1].end
            # The text itself keeps "dog's" whole; the words carry a pipeline's own lemmas.
            inner = [word for word in ngram[1:-1] if word.lower in _DETERMINERS]
            lemmas = " ".join(word.lemma for word in ngram if word not in inner)
            keys = {self._key(text[start:end]), self._key(lemmas)}
            concepts = {concept for key in keys for concept in self._by_lemmas.get(key, ())}
            mentions += [Mention(concept, start, end) for concept in sorted(concepts)]
        return mentions


class _Finder(EntryFinder):
    def _spellings(self, phrase: str, words: list[Word]) -> Iterator[tuple[str, str]]:
        typed = " ".join(phrase[words[0].start : words[-1].end].split())
        yield "phrase", typed.lower()
        for capitalised in (typed, typed.title(), typed.capitalize()):
            yield "capitalised", capitalised
        yield "lemma", " ".join(word.lemma for word in words)

    def _head_word(self, words: list[Word]) -> Word:
        head = None
        for word in words:
            if head and (
                word.follows_break or (word.is_stop and word.lower not in ARTICLES | {"'s"})
            ):
                break
            if not word.is_stop:
                head = word
        return head or words[-1]


class _Describer(Describer):
    _finder = _Finder

    def _length(self, phrase: str) -> int:
        return len(term_words(phrase))


class _Grounder(Grounder):
    _matcher_kind = _Matcher


class ReleasedPreprocessor(Preprocessor):
    _grounder_kind, _describer_kind = _Grounder, _Describer

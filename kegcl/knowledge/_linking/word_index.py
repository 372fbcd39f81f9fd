"""BM25 over the lemmas of content words, as Lucene computes it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from kegcl.knowledge._linking.function_words import FUNCTION_WORDS
from kegcl.knowledge._linking.lexicon import lemma_table
from kegcl.knowledge._linking.tokens import folded

_K1, _B = 1.2, 0.75
_BETWEEN_WORDS = r"[^\pL\pN\pM]+"


def index_words(texts: pa.ChunkedArray) -> tuple[list[str], dict[str, np.ndarray]]:
    """The terms, and for each the texts that have it with its weight in them."""
    pieces = pc.split_pattern_regex(texts.combine_chunks(), _BETWEEN_WORDS)
    spelt = pieces.flatten().dictionary_encode()
    terms = pa.array(
        list(map(_term, spelt.dictionary.to_pylist())), pa.string()
    ).dictionary_encode()
    term = terms.indices.fill_null(-1).to_numpy()[spelt.indices.to_numpy()]
    text, term = pc.list_parent_indices(pieces).to_numpy()[term >= 0], term[term >= 0]
    shape = len(terms.dictionary), len(texts)
    counts = sparse.csr_array((np.ones(len(term), np.float32), (term, text)), shape)
    lengths, found_in = np.bincount(text, minlength=len(texts)), np.diff(counts.indptr)
    damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))
    saturated = counts.data / (counts.data + damping[counts.indices])
    weights = (np.repeat(_rarity(found_in, len(texts)), found_in) * saturated).astype(np.float32)
    postings = {"offsets": counts.indptr, "texts": counts.indices, "weights": weights}
    return terms.dictionary.to_pylist(), postings


def text_terms(text: str) -> list[str]:
    # Arrow would compile the pattern for each query, which takes longer than the search.
    return list(filter(None, map(_term, regex.split(_BETWEEN_WORDS, text))))


class WordIndex:
    def __init__(self, terms: list[str], postings: dict[str, np.ndarray], count: int) -> None:
        self._number, self._count = dict(zip(terms, range(len(terms)), strict=True)), count
        self._offsets, self._texts = postings["offsets"], postings["texts"]
        self._weights = postings["weights"]

    def shares(self, query: str) -> tuple[np.ndarray, np.ndarray]:
        """The texts that have a term of `query`, and their BM25 over its terms' summed rarity."""
        terms = sorted({self._number[each] for each in text_terms(query) if each in self._number})
        scores, most = np.zeros(self._count, np.float32), 1e-9
        for term in terms:
            own = slice(*self._offsets[term : term + 2])
            scores[self._texts[own]] += self._weights[own]
            most += _rarity(np.float64(own.stop - own.start), self._count)
        matched = np.flatnonzero(scores > 0)
        return matched, scores[matched] / np.float32(most)


def _rarity(found_in: np.ndarray | np.float64, count: int) -> np.ndarray:
    return np.log1p((count - found_in + 0.5) / (found_in + 0.5))


def _term(word: str) -> str | None:
    word = folded(word)
    return None if not word or word in FUNCTION_WORDS else lemma_table().get(word, word)

"""The store of a corpus's sentences, and searching it by words and by vectors."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from safetensors.numpy import save_file

from kegcl._io.artifacts import TableFormat, open_tensors
from kegcl._io.files import tensors_path
from kegcl.knowledge._sources.corpora import Sentence

_SENTENCES = TableFormat(
    "corpus", 1, pa.schema({"text": pa.string(), "file": pa.string(), "line": pa.int32()})
)
_WORDS = TableFormat("corpus words", 1, pa.schema({"word": pa.string()}))
_FORMAT, _VERSION = "corpus index", 1
#: Up to this many sentences, every one is compared with a query.
_FEW = 20_000
_BY_WORDS, _BY_SIGNS = 100, 400
_WORDS_WEIGHT = 0.25
_TEXTS_A_CHUNK = 100_000


class Hits(NamedTuple):
    """Best first."""

    rows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Corpus:
    """A sentence's score is its cosine with the query, plus a quarter of its BM25 share."""

    #: Its columns are a `Sentence`'s.
    sentences: pa.Table
    #: [sentences, width] in float16.
    vectors: np.ndarray
    #: The arguments of a `WordIndex`.
    words: list[str]
    postings: dict[str, np.ndarray]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], encoder: Any) -> Self:
        """`encoder` is a `SentenceEncoder`, and may be None where there are no sentences."""
        columns = {
            name: [each[at] for each in sentences] for at, name in enumerate(Sentence._fields)
        }
        table, texts = _SENTENCES.table(columns), columns["text"]
        if not sentences:
            return cls(table, np.empty((0, 0), np.float16), [], {})
        from kegcl.knowledge._linking.word_index import index_words

        vectors = np.empty((len(texts), encoder.width), np.float16)
        for start in range(0, len(texts), _TEXTS_A_CHUNK):
            chunk = slice(start, start + _TEXTS_A_CHUNK)
            vectors[chunk] = encoder.encode(texts[chunk], label="Sentences")
        return cls(table, vectors, *index_words(table["text"]))

    def __len__(self) -> int:
        return len(self.sentences)

    def take(self, rows: np.ndarray) -> list[Sentence]:
        return [Sentence(**each) for each in self._in_one_piece.take(rows).to_pylist()]

    def search(self, text: str, vector: np.ndarray, count: int) -> Hits:
        """The best `count` for a text with this unit vector."""
        matched, shares = self._word_index.shares(text)
        if len(self) <= _FEW:
            rows, cosines = np.arange(len(self)), self._whole_vectors @ vector
        else:
            from kegcl.knowledge._kernels import nearest_signs

            signs, centre = self._signs
            near = nearest_signs(signs, _packed(vector[None] > centre)[0], max(_BY_SIGNS, count))
            rows = np.union1d(near, matched[_highest(shares, _BY_WORDS)])
            cosines = self.vectors[rows].astype(np.float32) @ vector
        by_words = np.zeros(len(self), np.float32)
        by_words[matched] = shares
        scores = cosines + _WORDS_WEIGHT * by_words[rows]
        best = _highest(scores, count)
        return Hits(rows[best], scores[best])

    @cached_property
    def _word_index(self) -> Any:
        from kegcl.knowledge._linking.word_index import WordIndex

        return WordIndex(self.words, self.postings, len(self))

    @cached_property
    def _in_one_piece(self) -> pa.Table:
        return self.sentences.combine_chunks()

    @cached_property
    def _whole_vectors(self) -> np.ndarray:
        return self.vectors.astype(np.float32)

    @cached_property
    def _signs(self) -> tuple[np.ndarray, np.ndarray]:
        """A bit for each number of each vector: whether it is above that number's mean."""
        centre = self.vectors[:: 1 + len(self) // _FEW].mean(axis=0, dtype=np.float32)
        chunks = np.array_split(self.vectors, 1 + len(self) // _TEXTS_A_CHUNK)
        return np.concatenate([_packed(each > centre) for each in chunks]), centre

    def save(self, folder: Path) -> None:
        _SENTENCES.write(folder / "sentences.parquet", [self.sentences])
        _WORDS.write(folder / "words.parquet", [_WORDS.table({"word": self.words})])
        header = {"kegcl": json.dumps({"format": _FORMAT, "version": _VERSION})}
        with tensors_path(folder / "index.safetensors") as scratch:
            save_file({"vectors": self.vectors, **self.postings}, scratch, metadata=header)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "index.safetensors"
        with open_tensors(path, "numpy", name=_FORMAT, version=_VERSION) as (file, _):
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        words = _WORDS.read(folder / "words.parquet")[0]["word"].to_pylist()
        sentences, _ = _SENTENCES.read(folder / "sentences.parquet")
        return cls(sentences, arrays.pop("vectors"), words, arrays)


def stored_corpus(folder: Path) -> Corpus | None:
    """None where it is empty, or where a project or a model has none."""
    return (Corpus.load(folder) or None) if folder.is_dir() else None


def _packed(bits: np.ndarray) -> np.ndarray:
    padded = np.pad(bits, [(0, 0), (0, -bits.shape[1] % 64)])
    return np.packbits(padded, axis=1).view(np.uint64)


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Their places, highest first, and among equals the earliest."""
    least = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
    kept = np.flatnonzero(scores >= least)
    return kept[np.argsort(-scores[kept], kind="stable")[:count]]

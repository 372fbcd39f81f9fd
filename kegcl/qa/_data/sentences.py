"""The sentences of a corpus that were found for each (question, choice) pair."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from kegcl._io.artifacts import TableFormat
from kegcl._io.ragged import Ragged

_BY_PAIR = {
    "row": pa.int32(),
    "question_similarity": pa.float32(),
    "choice_similarity": pa.float32(),
}
_FOUND = TableFormat(
    "found sentences", 1, pa.schema({name: pa.large_list(kind) for name, kind in _BY_PAIR.items()})
)
_DISTINCT = TableFormat(
    "distinct sentences",
    1,
    pa.schema(
        {
            "text": pa.string(),
            "source": pa.string(),
            "vector": pa.large_list(pa.float32()),
            "concepts": pa.large_list(pa.int32()),
        }
    ),
)


@dataclass(frozen=True, kw_only=True)
class Sentences:
    # For each pair, a value for each of its sentences, best first.
    #: Its place in the fields further down.
    row: Ragged
    question_similarity: Ragged
    choice_similarity: Ragged
    # For each distinct sentence.
    texts: list[str]
    #: Its file and line.
    sources: list[str]
    #: [sentences, width]
    vectors: np.ndarray
    #: The concepts of the graph that it mentions.
    concepts: Ragged

    def of_pair(self, pair: int) -> list[tuple[str, str]]:
        """Each one's text and source."""
        return [(self.texts[at], self.sources[at]) for at in self.row[pair]]

    def take(self, pairs: np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name).take(pairs) for name in _BY_PAIR})

    def where(self, kept: np.ndarray) -> Self:
        """`kept` has a value for each of `row`'s."""
        return replace(self, **{name: getattr(self, name).where(kept) for name in _BY_PAIR})


def sentence_tag(rank: int) -> int:
    """What marks the tokens of a pair's sentence, as an edge's position marks those of a fact."""
    return -2 - rank


def save_sentences(folder: Path, found: Sentences | None) -> None:
    """None, where there is no corpus, is stored as no rows."""
    by_pair, distinct = [], []
    if found:
        by_pair.append(_FOUND.table({name: getattr(found, name).to_arrow() for name in _BY_PAIR}))
        columns = {"text": found.texts, "source": found.sources, "vector": list(found.vectors)}
        distinct.append(_DISTINCT.table(columns | {"concepts": found.concepts.to_arrow()}))
    _FOUND.write(folder / "found.parquet", by_pair)
    _DISTINCT.write(folder / "distinct.parquet", distinct)


def load_sentences(folder: Path) -> Sentences | None:
    """None too for a project that is older than the stage."""
    if not folder.is_dir() or not len(by_pair := _FOUND.read(folder / "found.parquet")[0]):
        return None
    distinct, _ = _DISTINCT.read(folder / "distinct.parquet")
    return Sentences(
        **{name: Ragged.from_arrow(by_pair[name]) for name in _BY_PAIR},
        texts=distinct["text"].to_pylist(),
        sources=distinct["source"].to_pylist(),
        vectors=Ragged.from_arrow(distinct["vector"]).values.reshape(len(distinct), -1),
        concepts=Ragged.from_arrow(distinct["concepts"]),
    )

"""Knowledge that is read outside a project. What takes long is cached by its content."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from kegcl._io.cache import cache_folder
from kegcl._io.checksums import ModelFormat, file_sha256
from kegcl._io.files import atomic_folder
from kegcl._io.reading.folders import cited_name, files_of
from kegcl._io.reading.lines import require_file
from kegcl._runtime.messages import listed, note
from kegcl.errors import KegclError
from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge._edits import with_merges
from kegcl.knowledge._sources.corpora import read_corpus
from kegcl.knowledge._sources.graphs import _configured_graph
from kegcl.knowledge.graph import KnowledgeGraph, Merge
from kegcl.params import ModelParams

#: A file or a folder, or several.
Sources = str | PathLike[str] | Iterable[str | PathLike[str]]

_INDEX = ModelFormat("index", 1, "index.json", "holds no index")
# A smaller graph is read again each time, which is as quick and repeats any warnings.
_WORTH_CACHING = 1 << 18
_READERS = Path(__file__).parents[1], Path(__file__).parents[2] / "_io/reading"


class _Stored(Protocol):
    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...


_Index = TypeVar("_Index", bound=_Stored)


def source_paths(given: Any, what: str) -> list[Path]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    paths = list(several)
    if not (paths and all(isinstance(each, str | PathLike) for each in paths)):
        raise KegclError(f"{what} takes a file or a folder, or a list of them, got {given!r:.60}")
    paths = [Path(each).expanduser() for each in paths]
    for path in (each for each in paths if not each.is_dir()):
        require_file(path)
    return paths


def cached(
    kind: type[_Index], paths: Sequence[Path], settings: Any, build: Callable[[], _Index]
) -> _Index:
    """What `build` makes of these files under `settings`. A fault of the cache only costs time."""
    code = sorted(each for folder in _READERS for each in folder.rglob("*.py"))
    content = [(cited_name(each, paths), file_sha256(each)) for each in (*files_of(paths), *code)]
    key = hashlib.sha256(json.dumps([kind.__name__, settings, content]).encode()).hexdigest()
    folder = cache_folder() / "indexes" / key[:32]
    with suppress(KegclError), _INDEX.open(folder, verify=True):
        return kind.load(folder)
    index = build()
    with suppress(OSError, KegclError), atomic_folder(folder) as scratch:
        index.save(scratch)
        _INDEX.write(scratch, {})
    return index


def indexed_graph(
    paths: Sequence[Path], params: ModelParams, known: Mapping[str, Merge]
) -> KnowledgeGraph:
    """Read as a model's own was. `known` holds the relations of that one."""

    def build() -> KnowledgeGraph:
        return _configured_graph(paths, params, known)

    settings = params.knowledge.model_dump(), params.graph.edges, known
    is_large = sum(each.stat().st_size for each in files_of(paths)) > _WORTH_CACHING
    graph = cached(KnowledgeGraph, paths, settings, build) if is_large else build()
    if (dropped := graph.degree.sum() // 2 - len(graph.head)) > 0:
        note(f"the model's knowledge.drop_* leave out {dropped:,} of the graph's facts")
    return graph


def indexed_corpus(paths: Sequence[Path], encoder: Any) -> Corpus:
    """`encoder` is a `SentenceEncoder`."""
    return cached(
        Corpus, paths, encoder._identity(), lambda: Corpus.of(read_corpus(paths), encoder)
    )


def among_relations(graph: KnowledgeGraph, known: Mapping[str, Merge]) -> KnowledgeGraph:
    """With its relations numbered as `known` are. One that is not among them is refused."""
    relations, names = {each.relation for each in known.values()}, list(graph.merges)
    used = {names[at]: graph.merges[names[at]] for at in np.unique(graph.source_relation)}
    if unknown := [name for name, merge in used.items() if merge.relation not in relations]:
        raise unknown_relations(unknown, relations)
    return with_merges(graph, {**known, **used})


def unknown_relations(unknown: Iterable[str], known: Iterable[str]) -> KegclError:
    return KegclError(
        f"this model has no weights for the relations {listed(unknown)}, only for "
        f"{listed(sorted(known), most=20)}. With graph.relations: words, a model takes any"
    )

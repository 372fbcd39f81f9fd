"""A user's own network: a table of nodes and a table of edges."""

import re
from array import array
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from kegcl._io.reading.labels import check_labels
from kegcl._io.reading.records import Columns, Record, field_key, label_key
from kegcl._io.reading.splits import SPLIT_WORDS, hold_out, shares_to_hold_out, split_name
from kegcl._io.reading.tables import read_table
from kegcl._runtime.messages import listed, note
from kegcl.citation.network import Network, distinct_edges
from kegcl.citation.params import Tables
from kegcl.errors import InputError

MAX_NODES, MAX_EDGES, MAX_CLASSES = 500_000, 10_000_000, 1_000
_MAX_NAME, _MAX_TEXT = 500, 100_000

_NODE_NAMES = {
    "id": ("id", "node", "nodeid", "paperid", "name"),
    "label": ("label", "class", "category", "subject", "y"),
    "split": ("split",),
}
_NODES = Columns(names=_NODE_NAMES, required=("id", "label"), anchored=("split",))
_EDGE_NAMES = {
    "source": ("source", "from", "citing", "src", "head"),
    "target": ("target", "to", "cited", "dst", "tail"),
}
_EDGES = Columns(
    names=_EDGE_NAMES,
    required=(*_EDGE_NAMES,),
    unnamed_order=(*_EDGE_NAMES, "weight"),
    is_header=lambda keys: any(key in names for key in keys for names in _EDGE_NAMES.values()),
    reads=lambda _: False,
)
# What pandas calls the row numbers that it saves.
_ROW_NUMBERS = {"", "unnamed0", "indexlevel0"}


def read_network(nodes: Path, edges: Path, params: Tables) -> Network:
    table = _NodeTable(params)
    for record in read_table(nodes, _NODES):
        table.add(record)
    if len(table.spellings) < 2:
        raise InputError(nodes, f"needs at least two different labels, has {len(table.spellings)}")
    keys = sorted(table.spellings)
    number = {key: at for at, key in enumerate(keys)}
    labels = np.array([number.get(key, -1) for key in table.labels])
    splits, classes = (
        _splits(nodes, labels, table.splits, params),
        [table.spellings[k] for k in keys],
    )
    check_labels(nodes, ((name, classes[at]) for name in splits for at in labels[splits[name]]))
    return Network(
        ids=list(table.number),
        features=table.features(),
        edges=_read_edges(edges, table.number, nodes),
        classes=classes,
        labels=labels,
        **splits,
    )


class _NodeTable:
    def __init__(self, params: Tables) -> None:
        self._texts = set(map(field_key, params.text_columns))
        self._ignored = _ROW_NUMBERS | set(map(field_key, params.ignored_columns))
        self.number: dict[str, int] = {}
        #: Labels that differ only in case are one, spelt as it first was.
        self.spellings: dict[str, str] = {}
        self.labels: list[str] = []
        self.splits: list[str | None] = []
        self._column: dict[tuple[str, Any], int] = {}
        self._columns, self._values, self._ends = array("q"), array("f"), array("q", [0])

    def add(self, record: Record) -> None:
        own = {
            column: next((name for name in names if name in record.fields), column)
            for column, names in _NODE_NAMES.items()
        }
        name = record.required_text(record.fields.get(own["id"]), "id", limit=_MAX_NAME)
        if name in self.number:
            raise record.error(f"id {name!r} is already used")
        if len(self.number) == MAX_NODES:
            raise record.error(f"more nodes than the limit of {MAX_NODES:,}")
        self.number[name] = len(self.number)
        self._add_label(record, record.fields.get(own["label"]))
        for key, value in record.fields.items():
            if key not in self._ignored and key not in own.values():
                for feature, size in self._features(record, key, value).items():
                    if size:
                        self._columns.append(self._column.setdefault(feature, len(self._column)))
                        self._values.append(size)
        self._ends.append(len(self._values))

    def features(self) -> sparse.csr_array:
        """Without any, each node is its own feature."""
        if not self._column:
            return sparse.eye_array(len(self.number), dtype=np.float32, format="csr")
        # In order of name, so that the order of columns in the file changes no result.
        place = np.argsort([self._column[key] for key in sorted(self._column, key=str)])
        entries = np.array(self._values), place[self._columns], np.array(self._ends)
        return sparse.csr_array(entries, (len(self.number), len(place))).sorted_indices()

    def _add_label(self, record: Record, value: Any) -> None:
        label = record.text(value, "label", limit=_MAX_NAME) or ""
        split = split_name(record, record.fields.get("split"))
        if split and not label:
            raise record.error(f"a node of the {split} split needs a label")
        if label:
            self.spellings.setdefault(label_key(label), label)
        if len(self.spellings) > MAX_CLASSES:
            raise record.error(f"more labels than the limit of {MAX_CLASSES:,}")
        self.labels.append(label_key(label))
        self.splits.append(split)

    def _features(self, record: Record, key: str, value: Any) -> dict[tuple[str, Any], float]:
        if key in self._texts:
            text = record.text(value, key, limit=_MAX_TEXT) or ""
            return {(key, word): 1.0 for word in re.findall(r"\w+", text.casefold())}
        advice = "; or list the column in tables.text_columns or tables.ignored_columns"
        return {
            (key, at): record.number(each, f"column {key!r}", advice=advice) or 0.0
            for at, each in enumerate(value if isinstance(value, list) else [value])
        }


def _read_edges(path: Path, number: dict[str, int], nodes: Path) -> np.ndarray:
    # An id may be typed in another case, where that leaves no doubt.
    uses = Counter(name.casefold() for name in number)
    folded = {name.casefold(): at for name, at in number.items() if uses[name.casefold()] == 1}
    ends = array("q")
    for record in read_table(path, _EDGES):
        if not ends and (
            unread := [key for key in record.fields if key and not _EDGES.is_read(key)]
        ):
            note(f"{path}: columns not read: {listed(unread)}")
        if len(ends) == 2 * MAX_EDGES:
            raise record.error(f"more edges than the limit of {MAX_EDGES:,}")
        for end, names in _EDGE_NAMES.items():
            name = record.required_text(record.first(names), end, limit=_MAX_NAME)
            if (at := number.get(name, folded.get(name.casefold()))) is None:
                raise record.error(f"{end} {name!r} is no id in {nodes}")
            ends.append(at)
    edges = distinct_edges(np.array(ends).reshape(-1, 2).T)
    if not edges.size:
        raise InputError(path, "holds no edges between two nodes")
    return edges


def _splits(
    path: Path, labels: np.ndarray, named: list[str | None], params: Tables
) -> dict[str, Any]:
    if not any(named):
        order = np.random.default_rng(params.split_seed).permutation(np.flatnonzero(labels >= 0))
        rank = {node: at for at, node in enumerate(order.tolist())}
        shares = shares_to_hold_out((), dev=params.dev_share, test=params.test_share)
        held = hold_out(
            [*map(rank.get, range(len(labels)))], shares, path=path, what="labelled nodes"
        )
        named = [split if node in rank else None for node, split in enumerate(held)]
    splits = {name: np.flatnonzero([each == name for each in named]) for name in SPLIT_WORDS}
    for name, members in splits.items():
        if not len(members):
            raise InputError(path, f"no labelled node is left for the {name} split")
    return splits

"""A task's examples as tensors."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kegcl._io.ragged import offsets_from_lengths
from kegcl._runtime.tensors import Tensors, long_tensor
from kegcl.nn.graph import GraphBatch
from kegcl.sift._graphs.parses import Parse
from kegcl.sift._pieces import PieceBatch, Pieces, tokenize
from kegcl.training._batches import plan_by_length


@dataclass(frozen=True, kw_only=True)
class TaskBatch(Tensors):
    """A graph for each text, an example's own standing together."""

    pieces: PieceBatch
    #: [3, arcs]: the head, dependent and relation of each.
    arcs: Tensor
    #: [nodes]: each one's graph.
    graph: Tensor
    graph_count: int
    #: [examples]: class numbers or values. None where they are only to be labelled.
    targets: Tensor | None

    def structure(self, relation_count: int) -> GraphBatch:
        """Each arc, and a reversed twin with a type of its own."""
        ends, relation = self.arcs[:2], self.arcs[2]
        return GraphBatch(
            edge_index=torch.cat([ends, ends.flip(0)], dim=1),
            edge_type=torch.cat([relation, relation + relation_count]),
            node_type=torch.zeros_like(self.graph),
            batch=self.graph,
            graph_count=self.graph_count,
            node_type_count=1,
            edge_type_count=2 * relation_count,
        )


class _Graph(NamedTuple):
    ranges: np.ndarray
    #: [arcs, 3]
    arcs: np.ndarray


class TaskData:
    """Rows of one or two texts. Without `parses`, their graphs are empty.

    Arcs with a label outside `relations` are left out, and then the nodes that have no arc.
    With `shuffle_seed`, a graph's words trade places, and its shape and labels stay.
    """

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        targets: np.ndarray | None,
        parses: Mapping[str, Parse] | None,
        *,
        relations: Sequence[str],
        tokenizer: Any,
        limit: int,
        lines: bool = False,
        shuffle_seed: int | None = None,
    ) -> None:
        self.targets, self._pad_id = targets, tokenizer.pad_token_id or 0
        self._has_graphs = parses is not None
        self._pieces = tokenize(tokenizer, rows, limit=limit, lines=lines)
        number, nothing = {label: at for at, label in enumerate(relations)}, Parse("", [], [], [])
        self._graphs = [
            [
                _graph(nothing if parses is None else parses[text], pieces, at, number)
                for at, text in enumerate(row)
            ]
            for row, pieces in zip(rows, self._pieces, strict=True)
        ]
        if shuffle_seed is not None:
            for row, graphs in zip(rows, self._graphs, strict=True):
                for text, graph in zip(row, graphs, strict=True):
                    # By its text, so that a sentence has one graph wherever it stands.
                    draw = np.random.default_rng([shuffle_seed, zlib.crc32(text.encode())])
                    draw.shuffle(graph.ranges)

    def shares(self) -> dict[str, float]:
        """Of examples that lost their end to the limit, and of texts whose graph is empty."""
        shares = {"cut": fmean(each.is_cut for each in self._pieces)}
        if self._has_graphs:
            shares["empty_graphs"] = fmean(not len(g.arcs) for row in self._graphs for g in row)
        return shares

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[np.ndarray]:
        lengths = np.array([len(each.ids) for each in self._pieces])
        return plan_by_length(lengths, batch_size, shuffle_seed=shuffle_seed)

    def batch(self, examples: np.ndarray) -> TaskBatch:
        graphs = [graph for at in examples for graph in self._graphs[at]]
        sizes = [len(each.ranges) for each in graphs]
        starts = zip(graphs, offsets_from_lengths(sizes), strict=False)
        arcs = np.concatenate([each.arcs + np.array([first, first, 0]) for each, first in starts])
        ranges = [np.concatenate([each.ranges for each in self._graphs[at]]) for at in examples]
        return TaskBatch(
            pieces=PieceBatch.of([self._pieces[at] for at in examples], ranges, self._pad_id),
            arcs=long_tensor(arcs.T),
            graph=long_tensor(np.repeat(np.arange(len(graphs)), sizes)),
            graph_count=len(graphs),
            targets=None if self.targets is None else torch.from_numpy(self.targets[examples]),
        )


def _graph(parse: Parse, pieces: Pieces, text: int, number: Mapping[str, int]) -> _Graph:
    known = [(head, at, number[label]) for head, at, label in parse.arcs if label in number]
    arcs = np.array(known, np.int32).reshape(-1, 3)
    nodes = np.unique(arcs[:, :2])
    arcs[:, :2] = np.searchsorted(nodes, arcs[:, :2])
    return _Graph(pieces.ranges(text, [parse.spans[node] for node in nodes]), arcs)

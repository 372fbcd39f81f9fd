"""Graph classification: the genre of a UD English EWT sentence, from its dependency tree.

The results go to metrics/studies/genres.json. Finished runs are not repeated.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from kegcl._io.files import write_json
from kegcl._runtime.hardware import best_device
from kegcl._runtime.source_files import source_files
from kegcl.nn._kernels.features import dropped
from kegcl.nn.encoders import ResidualEncoder
from kegcl.nn.gat import GraphAttention
from kegcl.nn.gcn import GraphConvolution, NoPropagation
from kegcl.nn.graph import GraphBatch
from kegcl.nn.heads import GraphHead
from kegcl.nn.layer import GraphLayer
from kegcl.nn.rgcn import RelationalConvolution
from kegcl.presets import load_preset
from kegcl.sift._graphs.conllu import read_conllu
from kegcl.sift._graphs.parses import Parse
from kegcl.training.finished import FinishedRuns
from kegcl.training.loop import fit
from kegcl.training.statistics import over_runs

_ROOT = Path(__file__).parents[1]
_WIDTH, _DROPOUT, _RATE, _BATCH = 32, 0.3, 0.01, 128
_GENRES = ["answers", "email", "newsgroup", "reviews", "weblog"]


class _Batch(NamedTuple):
    word: Tensor
    graph: GraphBatch
    genre: Tensor

    def to(self, device: torch.device) -> "_Batch":
        return self


class _Trees:
    """Words are nodes, and each dependency is an edge of its universal type, both ways."""

    def __init__(self, parses: list[Parse], words: dict[str, int], types: dict[str, int]) -> None:
        self.relations = 2 * len(types)
        self._genres = np.array([_GENRES.index(each.id.split("-")[0]) for each in parses])
        self._words = [np.array([words.get(word, 0) for word in each.words]) for each in parses]
        self._arcs = [
            np.array([(*arc[:2], types[_universal(arc.label)]) for arc in each.arcs], int).reshape(
                -1, 3
            )
            for each in parses
        ]

    def plan(self, batch_size: int, *, shuffle_seed: Sequence[int] | None) -> list[np.ndarray]:
        order = np.random.default_rng(shuffle_seed or 0).permutation(len(self._genres))
        return np.split(order, range(batch_size, len(order), batch_size))

    def batch(self, examples: np.ndarray) -> _Batch:
        long = partial(torch.tensor, dtype=torch.long, device=best_device())
        sizes = np.array([len(self._words[at]) for at in examples])
        starts = zip(examples, sizes.cumsum() - sizes, strict=True)
        arcs = long(np.concatenate([self._arcs[at] + np.array([n, n, 0]) for at, n in starts])).T
        graph = GraphBatch(
            edge_index=torch.cat([arcs[:2], arcs[:2].flip(0)], dim=1),
            edge_type=torch.cat([arcs[2], arcs[2] + self.relations // 2]),
            node_type=long(np.zeros(sizes.sum())),
            batch=long(np.repeat(np.arange(len(examples)), sizes)),
            graph_count=len(examples),
            node_type_count=1,
            edge_type_count=self.relations,
        )
        words = np.concatenate([self._words[at] for at in examples])
        return _Batch(long(words), graph, long(self._genres[examples]))


class _Classifier(nn.Module):
    def __init__(self, layer: Callable[..., GraphLayer], word_count: int) -> None:
        super().__init__()
        self.words = nn.Embedding(word_count, _WIDTH)
        nn.init.normal_(self.words.weight, std=0.1)
        new_layer = partial(layer, in_width=_WIDTH, out_width=_WIDTH)
        self.encoder = ResidualEncoder(new_layer, width=_WIDTH, layers=2, node_type_count=1)
        self.head = GraphHead(width=_WIDTH, class_count=len(_GENRES))

    def forward(self, batch: _Batch) -> dict[str, Tensor]:
        x = dropped(self.words(batch.word), _DROPOUT * self.training)
        logits = self.head(self.encoder(x, batch.graph), batch.graph)
        right = logits.argmax(dim=1) == batch.genre
        return {"loss": cross_entropy(logits, batch.genre), "accuracy": right.float().mean()}


def main(data: Path, seeds: int = 3) -> None:
    """DATA is the folder of real data."""
    files = [data / f"ud/en_ewt-ud-{split}.conllu" for split in ("train", "dev", "test")]
    parses = [list(read_conllu(file)) for file in files]
    counts = Counter(word for each in parses[0] for word in each.words)
    words = {word: at for at, word in enumerate(["", *(w for w, n in counts.items() if n > 1)])}
    labels = {_universal(arc.label) for split in parses for each in split for arc in each.arcs}
    types = {label: at for at, label in enumerate(sorted(labels))}
    train, dev, test = [_Trees(each, words, types) for each in parses]
    layers: dict[str, Callable[..., GraphLayer]] = {
        "mlp": NoPropagation,
        "gcn": GraphConvolution,
        "gat": partial(GraphAttention, heads=4),
        "rgcn": partial(RelationalConvolution, edge_type_count=2 * len(types), bases=8),
    }
    finished = FinishedRuns([*files, *source_files("benchmarks/genres.py", _ROOT).values()])
    results = {}
    for name, layer in layers.items():
        run = partial(_run, layer, len(words), train, dev, test)
        runs = [finished.result([name, seed], partial(run, seed)) for seed in range(seeds)]
        results[name] = over_runs(runs)
        print(name, results[name], flush=True)
    write_json(_ROOT / "metrics/studies/genres.json", results)


def _run(
    layer: Callable[..., GraphLayer],
    word_count: int,
    train: _Trees,
    dev: _Trees,
    test: _Trees,
    seed: int,
) -> dict[str, float]:
    torch.manual_seed(seed)
    model = _Classifier(layer, word_count)

    @torch.no_grad()
    def scored(trees: _Trees) -> dict[str, float]:
        (everything,) = trees.plan(1 << 30, shuffle_seed=None)
        return {name: value.item() for name, value in model(trees.batch(everything)).items()}

    schedule = {"epochs": 6, "batch_size": _BATCH, "precision": "float32"}
    fit(
        model,
        train,
        learning_rates=[(model, _RATE)],
        validate=partial(scored, dev),
        monitor="accuracy",
        params=load_preset("sample", {"train": schedule}).train,
        seed=seed,
        quiet=True,
    )
    return {"dev": scored(dev)["accuracy"], "test": scored(test)["accuracy"]}


def _universal(label: str) -> str:
    return label.partition(":")[0]


if __name__ == "__main__":
    typer.run(main)

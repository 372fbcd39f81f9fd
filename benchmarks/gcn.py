"""A whole GCN run on Cora, against the same model on PyG's GCNConv with dense features."""

import copy
from functools import partial
from pathlib import Path

import torch
import typer
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.nn import GCNConv

from benchmarks._timing import median_seconds
from kegcl._runtime.hardware import best_device
from kegcl.citation._inputs import both_ways, indices
from kegcl.citation.network import Network
from kegcl.citation.nodes import classify_nodes
from kegcl.citation.params import Training, load_citation_params
from kegcl.citation.planetoid import read_planetoid


def main(planetoid: Path) -> None:
    """PLANETOID is a folder with Cora's files."""
    cora, settings = read_planetoid(planetoid, "cora").normalized(), load_citation_params().gcn
    accuracies: dict[str, float] = {}

    def run(name: str) -> None:
        accuracies[name] = (
            classify_nodes(cora, "gcn", settings, seed=0).test_accuracy
            if name == "kegcl"
            else _plain_run(cora, settings)
        )

    plain, ours = (median_seconds(partial(run, name), repeats=1) for name in ("GCNConv", "kegcl"))
    print(
        f"{settings.epochs} epochs, each with its dev loss: GCNConv {plain:.2f} s, kegcl "
        f"{ours:.2f} s, {plain / ours:.1f} times as fast. Test accuracy: {accuracies}"
    )


def _plain_run(cora: Network, settings: Training) -> float:
    torch.manual_seed(0)
    x = torch.tensor(cora.features.toarray(), device=best_device())
    edges, labels = indices(both_ways(cora.edges)), indices(cora.labels)
    first, second = layers = torch.nn.ModuleList(
        [
            GCNConv(x.size(1), settings.hidden_width, cached=True, bias=False),
            GCNConv(settings.hidden_width, len(cora.classes), cached=True, bias=False),
        ]
    ).to(x.device)
    optimizer = torch.optim.Adam(second.parameters(), settings.learning_rate)
    optimizer.add_param_group({"params": first.parameters(), "weight_decay": settings.weight_decay})

    def logits(training: bool) -> torch.Tensor:
        hidden = first(dropout(x, settings.dropout, training), edges).relu()
        return second(dropout(hidden, settings.dropout, training), edges)

    lowest, best = torch.inf, layers.state_dict()
    for _ in range(settings.epochs):
        optimizer.zero_grad()
        cross_entropy(logits(True)[cora.train], labels[cora.train]).backward()
        optimizer.step()
        with torch.no_grad():
            loss = cross_entropy(logits(False)[cora.dev], labels[cora.dev]).item()
        if loss < lowest:
            lowest, best = loss, copy.deepcopy(layers.state_dict())
    layers.load_state_dict(best)
    return (logits(False).argmax(dim=1) == labels)[cora.test].double().mean().item()


if __name__ == "__main__":
    typer.run(main)

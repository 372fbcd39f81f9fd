"""The citation table's cells that are far from the published ones, under the authors' stopping.

They stop once the dev loss, L2 term included, is above its mean over the ten epochs before, and
score the last weights. The pipeline trains for 200 epochs, and scores the best.
"""

from pathlib import Path
from statistics import fmean

import torch
import typer

from kegcl._runtime.hardware import best_device
from kegcl.citation._inputs import Inputs, both_ways
from kegcl.citation.models import TwoLayers
from kegcl.citation.network import Network
from kegcl.citation.nodes import _Labelled
from kegcl.citation.params import Training, load_citation_params
from kegcl.citation.planetoid import read_planetoid
from kegcl.training.statistics import over_runs

_CELLS = {"citeseer": ["mlp", "first_order"], "pubmed": ["chebyshev_3", "chebyshev_2"]}
_WINDOW = 10


def main(planetoid: Path, seeds: int = 10) -> None:
    """PLANETOID is a folder with the networks' files."""
    settings = load_citation_params().gcn
    for dataset, models in _CELLS.items():
        network = read_planetoid(planetoid, dataset).normalized()
        for model in models:
            runs = [_run(network, model, settings, seed) for seed in range(seeds)]
            print(f"{model} on {dataset}: {over_runs(runs)}", flush=True)


def _run(network: Network, model: str, settings: Training, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    widths = {"in_width": network.features.shape[1], "out_width": len(network.classes)}
    layers = TwoLayers(model, settings, **widths).to(best_device())
    train, dev = (_Labelled(layers, network, nodes) for nodes in (network.train, network.dev))
    optimizer, losses = torch.optim.Adam(layers.parameters(), settings.learning_rate), []
    for epoch in range(settings.epochs):
        optimizer.zero_grad()
        train.train()(train.inputs)["loss"].backward()
        optimizer.step()
        with torch.no_grad():
            losses.append(dev.eval()(dev.inputs)["loss"].item())
        if epoch > _WINDOW and losses[-1] > fmean(losses[-_WINDOW - 1 : -1]):
            break
    scores = layers(*Inputs.of(network.features, both_ways(network.edges)))
    right = scores.argmax(dim=1).cpu().numpy() == network.labels
    return {"test": float(right[network.test].mean()), "epochs": len(losses)}


if __name__ == "__main__":
    typer.run(main)

"""Every model on every network, over seeds."""

import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from kegcl._runtime.messages import progress
from kegcl.citation.network import Network
from kegcl.citation.params import Training
from kegcl.training.finished import FinishedRuns
from kegcl.training.processes import tell
from kegcl.training.statistics import over_runs

Run = Callable[..., Mapping[str, float]]


def over_seeds(
    run: Run,
    network: Network,
    model: str,
    settings: Training,
    *,
    seeds: int,
    label: str,
    finished: FinishedRuns,
) -> dict[str, dict[str, Any]]:
    """For each figure that `run` returns, its mean and standard deviation."""
    key = [_checksum(network), model, settings.model_dump()]
    results = [
        finished.result([*key, seed], partial(run, network, model, settings, seed=seed))
        for seed in progress(range(seeds), label=label, unit="seeds")
    ]
    summary = over_runs(results)
    tell(f"{label}: " + ", ".join(f"{name} {each['mean']:g}" for name, each in summary.items()))
    return summary


def _checksum(network: Network) -> str:
    x, digest = network.features, hashlib.sha256(repr(network.features.shape).encode())
    splits = network.train, network.dev, network.test
    for values in (x.data, x.indices, x.indptr, network.edges, network.labels, *splits):
        digest.update(hashlib.sha256(values.tobytes()).digest())
    return digest.hexdigest()

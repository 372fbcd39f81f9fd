"""The `nodes` stage."""

from pathlib import Path
from typing import Any

from kegcl._io.files import write_json, write_text
from kegcl._runtime.source_files import module_files
from kegcl.citation.datasets import load_network
from kegcl.citation.models import model_settings
from kegcl.citation.nodes import classify_nodes
from kegcl.citation.params import CitationParams
from kegcl.citation.studies import over_seeds
from kegcl.citation.table import accuracy_table
from kegcl.training.finished import FinishedRuns


def nodes(params: CitationParams) -> None:
    """Classify each network's nodes with each model, over seeds."""
    networks = {name: load_network(name, params) for name in params.datasets}
    finished = FinishedRuns(module_files("kegcl.citation.nodes"))
    test: dict[str, Any] = {model: {} for model in params.models}
    dev: dict[str, Any] = {model: {} for model in params.models}
    for name, network in networks.items():
        for model in params.models:
            summary = over_seeds(
                _figures,
                network,
                model,
                model_settings(model, name, params),
                seeds=params.seeds,
                label=f"{model} on {name}",
                finished=finished,
            )
            test[model][name], dev[model][name] = summary["test"], summary["dev"]
    write_json(Path("metrics/citation.json"), test)
    write_json(Path("metrics/citation/dev.json"), dev)
    write_text(Path("metrics/citation/table.md"), accuracy_table(test))


def _figures(*arguments: Any, seed: int) -> dict[str, float]:
    run = classify_nodes(*arguments, seed=seed)
    return {"dev": run.dev_accuracy, "test": run.test_accuracy, "epochs": run.epochs}

"""The `links` stage."""

from pathlib import Path

from kegcl._io.files import write_json
from kegcl._runtime.source_files import module_files
from kegcl.citation.datasets import load_network
from kegcl.citation.links import LINK_MODELS, predict_links
from kegcl.citation.params import CitationParams
from kegcl.citation.studies import over_seeds
from kegcl.training.finished import FinishedRuns


def links(params: CitationParams) -> None:
    """Predict each network's held-out edges, with messages along the others and without."""
    networks = {name: load_network(name, params) for name in params.datasets}
    finished = FinishedRuns(module_files("kegcl.citation.links"))
    results = {
        model: {
            name: over_seeds(
                predict_links,
                network,
                model,
                params.links,
                seeds=params.seeds,
                label=f"{model} on the links of {name}",
                finished=finished,
            )
            for name, network in networks.items()
        }
        for model in LINK_MODELS
    }
    write_json(Path("metrics/citation/links.json"), results)

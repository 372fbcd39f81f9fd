"""Predict each network's held-out edges, with messages along the others and without."""

from pathlib import Path

from kegcl._source_files import source_files
from kegcl.artifacts import write_json
from kegcl.citation.datasets import load_network
from kegcl.citation.links import LINK_MODELS, predict_links
from kegcl.citation.params import CitationParams, load_citation_params
from kegcl.citation.studies import over_seeds
from kegcl.training.finished import FinishedRuns
from stages import _stage


def main(params: CitationParams) -> None:
    networks = {name: load_network(name, params) for name in params.datasets}
    finished = FinishedRuns(source_files("kegcl/citation/links.py", Path()).values())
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


if __name__ == "__main__":
    _stage.run(main, load_citation_params)

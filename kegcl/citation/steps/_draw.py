"""The `draw` stage."""

from pathlib import Path

from kegcl._io.files import make_ignored_folder
from kegcl.citation.datasets import load_network
from kegcl.citation.drawing import draw_hidden
from kegcl.citation.models import model_settings
from kegcl.citation.nodes import classify_nodes
from kegcl.citation.params import CitationParams
from kegcl.citation.predictions import prediction_table, save_predictions

_PREDICTIONS = Path("data/citation/predictions")


def draw(params: CitationParams) -> None:
    """With seed 0 of each model in `drawn`, label every node and draw the hidden layer."""
    name = params.datasets[0]
    network = load_network(name, params)
    runs = {
        model: classify_nodes(network, model, model_settings(model, name, params), seed=0)
        for model in params.drawn
    }
    make_ignored_folder(_PREDICTIONS)
    tables = (prediction_table(name, model, network, run) for model, run in runs.items())
    save_predictions(_PREDICTIONS / "nodes.parquet", tables)
    hidden = {str(model): run.hidden for model, run in runs.items()}
    draw_hidden(Path("metrics/citation/hidden.png"), name, network, hidden)

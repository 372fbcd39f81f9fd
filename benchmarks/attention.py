"""One attention layer, forward and back, against PyG's GATConv with edge features.

The batches come from the subgraphs and contexts that the pipeline left in data/.
"""

from dataclasses import replace
from functools import partial

import torch
import typer
from torch_geometric.nn import GATConv

from benchmarks._timing import median_seconds
from kegcl._runtime.hardware import best_device
from kegcl.nn.attention import EdgeKindAttention
from kegcl.nn.graph import GraphBatch, edge_kind_count
from kegcl.params import load_params
from kegcl.qa._modeling.batches import QuestionBatch
from kegcl.qa._modeling.stored_examples import load_splits
from tests.oracles import edge_features


def main(batches: int = 8, questions: int = 16, width: int = 200, heads: int = 4) -> None:
    (train,) = load_splits(load_params(), "train")
    device = best_device()
    plan = train.plan(questions, shuffle_seed=[0])[:batches]
    print_attention_ratio([train.batch(each).to(device) for each in plan], width, heads)


def print_attention_ratio(batches: list[QuestionBatch], width: int = 200, heads: int = 4) -> None:
    graphs = [each.graphs.structure() for each in batches if each.graphs]
    if not graphs:
        raise SystemExit("graph.encoder is none, so there are no graphs to time")
    times = torch.tensor([_time_layers(graph, width, heads) for graph in graphs])
    device = graphs[0].batch.device
    pyg, shared, sorting = (1000 * times.mean(dim=0)).tolist()
    print(
        f"{len(graphs)} batches on {device}, width {width}, {heads} heads, averaging "
        f"{sum(len(graph.batch) for graph in graphs) // len(graphs)} nodes and "
        f"{sum(len(graph.edge_type) for graph in graphs) // len(graphs)} edges\n"
        f"GATConv {pyg:.1f} ms, kegcl {shared:.1f} ms: {pyg / shared:.1f} times as fast\n"
        f"with the edge sort that all layers and both views share, {sorting:.1f} ms: "
        f"{pyg / sorting:.1f} times as fast"
    )


def _time_layers(graph: GraphBatch, width: int, heads: int) -> list[float]:
    device = graph.batch.device
    x = torch.randn(len(graph.batch), width, device=device, requires_grad=True)
    upstream = torch.randn_like(x)
    features = edge_features(graph).float()
    kinds = edge_kind_count(graph.node_type_count, graph.edge_type_count)
    ours = EdgeKindAttention(width=width, heads=heads, edge_kind_count=kinds).to(device)
    pyg = GATConv(width, width // heads, heads, edge_dim=features.size(1)).to(device)
    runs = [
        lambda: pyg(x, graph.edge_index, features).backward(upstream),
        lambda: ours(x, graph).backward(upstream),
        lambda: ours(x, replace(graph)).backward(upstream),  # a copy has no cached sort
    ]
    return list(map(partial(median_seconds, repeats=3), runs))


if __name__ == "__main__":
    typer.run(main)

"""One RGCN layer, forward and back, against PyG's two, on the batches that are in data/."""

from dataclasses import replace

import torch
import typer
from torch import nn
from torch.testing import assert_close
from torch_geometric.nn import FastRGCNConv, RGCNConv

from benchmarks._timing import median_seconds
from kegcl._runtime.hardware import best_device
from kegcl.nn.graph import GraphBatch
from kegcl.nn.rgcn import RelationalConvolution
from kegcl.params import load_params
from kegcl.qa._modeling.stored_examples import load_splits

# FastRGCNConv copies a matrix for each edge, and its gradient takes as much again.
_MOST_COPIED_BYTES = 4e9


def main(batches: int = 4, questions: int = 16, width: int | None = None) -> None:
    """WIDTH is graph.width by default."""
    params = load_params()
    (train,) = load_splits(params, "train")
    width, plan = width or params.graph.width, train.plan(questions, shuffle_seed=[0])[:batches]
    on_device = (train.batch(each).to(best_device()) for each in plan)
    if not (graphs := [each.graphs.structure() for each in on_device if each.graphs]):
        raise SystemExit("graph.encoder is none, so there are no graphs to time")
    times = torch.tensor([_time_layers(graph, width) for graph in graphs])
    ours, usual, fast = (1000 * times.mean(dim=0)).tolist()
    of_fast = f"{fast:.1f} ms" if fast < torch.inf else "too large"
    print(
        f"{len(graphs)} batches, width {width}, {graphs[0].edge_type_count} relations, averaging "
        f"{sum(graph.node_count for graph in graphs) // len(graphs)} nodes and "
        f"{sum(len(graph.edge_type) for graph in graphs) // len(graphs)} edges; outputs are equal\n"
        f"RGCNConv {usual:.1f} ms, FastRGCNConv {of_fast}, "
        f"kegcl {ours:.1f} ms with its sorts: {min(usual, fast) / ours:.1f} times as fast"
    )


def _time_layers(graph: GraphBatch, width: int) -> list[float]:
    device, relations = graph.batch.device, graph.edge_type_count
    x = torch.randn(graph.node_count, width, device=device, requires_grad=True)
    upstream = torch.randn_like(x)
    ours = RelationalConvolution(in_width=width, out_width=width, edge_type_count=relations)
    expected = ours.to(device)(x, graph)

    def seconds(kind: type[nn.Module]) -> float:
        layer = kind(width, width, relations, bias=False)
        inputs = x, graph.edge_index, graph.edge_type
        layer.load_state_dict({"weight": ours.weight[:, 0], "root": ours.self_loop.weight.T})
        assert_close(layer.to(device)(*inputs), expected, atol=1e-4, rtol=1e-4)
        return median_seconds(lambda: layer(*inputs).backward(upstream), repeats=3)

    fits = 4 * len(graph.edge_type) * width**2 < _MOST_COPIED_BYTES
    return [
        # A copy of the graph has no sort from an earlier layer.
        median_seconds(lambda: ours(x, replace(graph)).backward(upstream), repeats=3),
        seconds(RGCNConv),
        seconds(FastRGCNConv) if fits else torch.inf,
    ]


if __name__ == "__main__":
    typer.run(main)

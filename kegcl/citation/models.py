"""The two-layer networks of the published table."""

from collections.abc import Callable
from functools import partial

from torch import Tensor, nn
from torch.nn.functional import elu, relu

from kegcl.citation.params import AttentionTraining, CitationParams, Training
from kegcl.nn import gcn
from kegcl.nn._kernels.features import Features, dropout
from kegcl.nn.gat import GraphAttention
from kegcl.nn.graph import GraphBatch
from kegcl.nn.layer import GraphLayer

#: Each model's layer, and how many edges away one such layer reads.
_LAYERS: dict[str, tuple[Callable[..., GraphLayer], int]] = {
    "chebyshev_3": (partial(gcn.ChebyshevConvolution, order=3), 3),
    "chebyshev_2": (partial(gcn.ChebyshevConvolution, order=2), 2),
    "first_order": (gcn.FirstOrderConvolution, 1),
    "single_parameter": (gcn.SingleParameterConvolution, 1),
    "first_order_only": (gcn.FirstOrderTerm, 1),
    "mlp": (gcn.NoPropagation, 0),
    **dict.fromkeys(["gcn", "gcn_random_splits", "gcn_64"], (gcn.GraphConvolution, 1)),
}


def model_settings(model: str, dataset: str, params: CitationParams) -> Training:
    if model == "gat":
        return params.gat_on_pubmed if dataset == "pubmed" else params.gat
    return params.gcn.model_copy(update={"hidden_width": 64} if model == "gcn_64" else {})


class TwoLayers(nn.Module):
    """out = Layer(dropout(σ(Layer(dropout(x))))), where σ is ELU for GAT and ReLU for the rest.

    Shapes: x [nodes, in_width] → [nodes, out_width].
    """

    def __init__(self, model: str, params: Training, *, in_width: int, out_width: int) -> None:
        super().__init__()
        self._params, self._dropout, width = params, params.dropout, params.hidden_width
        first: Callable[..., GraphLayer]
        second: Callable[..., GraphLayer]
        if isinstance(params, AttentionTraining):
            width, reach = width * params.heads, 1
            rate, self._dropout = params.dropout, 0.0  # its layers drop their own inputs
            layer = partial(
                GraphAttention, input_dropout=rate, dropout=rate, compiles_for_scoring=True
            )
            first = partial(layer, heads=params.heads)
            second = partial(layer, heads=params.output_heads, average_heads=True)
        else:
            first, reach = _LAYERS[model]
            second = first
        self.first = first(in_width=in_width, out_width=width)
        self.second = second(in_width=width, out_width=out_width)
        #: A node's output depends on the features of nodes up to this many edges away.
        self.hops = 2 * reach
        self.reads_degrees = reach > 0 and not isinstance(self.first, GraphAttention)

    def hidden(self, x: Features, graph: GraphBatch) -> Tensor:
        activation = elu if isinstance(self.first, GraphAttention) else relu
        return activation(self.first(dropout(x, self._dropout, self.training), graph))

    def forward(self, x: Features, graph: GraphBatch) -> Tensor:
        hidden = self.hidden(x, graph)
        return self.second(dropout(hidden, self._dropout, self.training), graph)

    def penalty(self) -> Tensor:
        """½ · weight_decay · Σ w², over all of GAT's weights and the others' first layer."""
        decayed = self if isinstance(self.first, GraphAttention) else self.first
        first, *others = (weight.square().sum() for weight in decayed.parameters())
        return sum(others, first) * (self._params.weight_decay / 2)

"""The graph side first learns, without answers, to name hidden concepts from their neighbours."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from kegcl.params import ModelParams
from kegcl.qa._modeling.batches import Examples, QuestionBatch
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.reasoner import GraphReasoner
from kegcl.qa._modeling.training import new_model
from kegcl.training.loop import fit

_EPOCHS, _HIDDEN_SHARE, _TEMPERATURE, _BATCHES_TO_VALIDATE = 3, 0.15, 0.05, 20


def pretrained_model(params: ModelParams, train: Examples) -> KegclModel:
    """It sees the subgraphs of the training questions alone."""
    model = new_model(params, train)
    assert isinstance(model.reasoner, GraphReasoner)
    task = HiddenConcepts(model.reasoner)
    some = train.plan(params.train.batch_size, shuffle_seed=[0])[:_BATCHES_TO_VALIDATE]

    @torch.no_grad()
    def validate() -> dict[str, float]:
        device = task.head.weight.device
        results = [task(train.batch(examples).to(device)) for examples in some]
        return {name: sum(each[name].item() for each in results) / len(some) for name in results[0]}

    fit(
        task,
        train,
        learning_rates=[(task, params.graph.learning_rate)],
        validate=validate,
        monitor=None,
        params=params.train.model_copy(update={"epochs": _EPOCHS, "precision": "float32"}),
        seed=params.seed,
    )
    return model


class HiddenConcepts(nn.Module):
    """With x_k = 0 for a hidden node and for the context, h = Encoder(x), and v a concept's vector,

    loss = −log softmax_c(cos(W h_k, v_c) / τ) at k's own concept, over the batch's concepts c.
    """

    def __init__(self, reasoner: GraphReasoner) -> None:
        super().__init__()
        self.project, self.encoder = reasoner.project_vector, reasoner.encoder
        self.head = nn.Linear(self.project.out_features, self.project.in_features)

    def forward(self, batch: QuestionBatch) -> dict[str, Tensor]:
        graphs = batch.graphs
        assert graphs
        graph, concept = graphs.structure(), graphs.vector_row
        hidden = torch.rand(len(concept), device=concept.device) < _HIDDEN_SHARE
        x = self.project(graphs.vectors).index_select(0, concept) * ~hidden[:, None]
        states = self.encoder(torch.cat([x, x.new_zeros(graph.graph_count, x.size(1))]), graph)
        guesses = normalize(self.head(states[: len(concept)][hidden]))
        logits, right = guesses @ graphs.vectors.T / _TEMPERATURE, concept[hidden]
        named = (logits.argmax(dim=1) == right).float().mean()
        return {"loss": cross_entropy(logits, right), "named": named}

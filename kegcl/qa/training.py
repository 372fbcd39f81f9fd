"""Training KE-GCL on preprocessed questions."""

from typing import Any

import torch

from kegcl.errors import KegclError
from kegcl.params import ModelParams
from kegcl.pretrained import load_encoder
from kegcl.qa.evaluation import predict, summarize
from kegcl.qa.examples import Examples
from kegcl.qa.model import KegclModel
from kegcl.training.loop import History, fit


def new_model(params: ModelParams, examples: Examples, *, lm: Any = None) -> KegclModel:
    """An untrained model that fits `examples`, its new weights drawn from `params.seed`.

    `lm` is an encoder to use in place of the one that `lm.name` names.
    """
    if examples.contexts.tokenizer != params.lm.name:
        raise KegclError(
            f"lm.name: the contexts were tokenised for {examples.contexts.tokenizer}; "
            "run `dvc repro`"
        )
    torch.manual_seed(params.seed)
    subgraphs = examples.subgraphs
    return KegclModel(
        lm or load_encoder(params.lm.name, parameter="lm.name", dropout=params.lm.dropout),
        params,
        relations=subgraphs.relations if subgraphs else [],
        feature_width=subgraphs.vectors.width if subgraphs else 0,
    )


def train_model(params: ModelParams, train: Examples, dev: Examples) -> tuple[KegclModel, History]:
    """The model of the epoch with the best dev accuracy. Test questions play no part."""
    model = new_model(params, train)
    history = fit(
        model,
        train,
        learning_rates=model.learning_rates(),
        validate=lambda: summarize(predict(model, dev, batch_size=params.train.batch_size)),
        monitor="accuracy",
        params=params.train,
        seed=params.seed,
    )
    return model, history

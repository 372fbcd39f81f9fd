"""Training KE-GCL on preprocessed questions."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kegcl._runtime.hardware import Device, _usable_device, uses_bfloat16
from kegcl._runtime.messages import listed, warn
from kegcl.errors import KegclError
from kegcl.params import ModelParams
from kegcl.qa._data.calibration import fitted_temperature
from kegcl.qa._data.contexts import Contexts
from kegcl.qa._data.predictions import Prediction, summarize
from kegcl.qa._modeling.batches import Examples, batch_subgraphs
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.model_folder import load_qa_model
from kegcl.qa._modeling.pretraining import pretrain
from kegcl.qa._modeling.reasoner import GraphReasoner
from kegcl.qa._modeling.scoring import predict, require_layout, score_batch
from kegcl.qa._modeling.warm_start import starting_folder
from kegcl.text._families import require_usable
from kegcl.text._pretrained import load_encoder
from kegcl.training._faults import explained_out_of_memory, memory_advice
from kegcl.training._hooks import Hook
from kegcl.training.checkpoints import Checkpoints
from kegcl.training.history import History
from kegcl.training.loop import fit
from kegcl.training.processes import from_first, this_process
from kegcl.training.statistics import beats_guessing

_QUESTIONS_FOR_SCALES, _QUESTIONS_FOR_CENTERING = 500, 48
# Of the variety before training. A collapse takes away about 99% of it.
_COLLAPSED = 0.03


def new_model(params: ModelParams, examples: Examples, *, lm: Any = None) -> KegclModel:
    """An untrained model that fits `examples`, its new weights drawn from `params.seed`.

    With `train.start_from`, it has that model's weights. `lm` is an encoder to use
    in place of the one that `lm.name` names.
    """
    if examples.contexts.tokenizer != params.lm.name:
        raise KegclError(
            f"lm.name: the contexts were tokenised for {examples.contexts.tokenizer}; "
            "run `dvc repro`"
        )
    require_layout(params := _fitted(params, examples.contexts), examples.contexts)
    subgraphs = examples.subgraphs
    if not params.graph.edges and subgraphs and len(subgraphs.head.values):
        raise KegclError("graph.edges: is false, but the subgraphs have edges; run `dvc repro`")
    start = starting_folder(params)
    torch.manual_seed(params.seed)
    lm = lm or load_encoder(params.lm.name, parameter="lm.name", dropout=params.lm.dropout)
    require_usable(lm.config, params)
    model = KegclModel(
        lm,
        params,
        relations=subgraphs.relations if subgraphs else [],
        feature_width=subgraphs.vectors.width if subgraphs else 0,
        schema=subgraphs.schema if subgraphs else None,
    )
    if start:
        _load_start(model, start)
    elif subgraphs and examples.questions and isinstance(model.reasoner, GraphReasoner):
        pairs = examples.pairs(_spaced(examples, _QUESTIONS_FOR_SCALES))
        model.reasoner._measure_scales(batch_subgraphs(subgraphs, pairs), model.schema.features)
    return model


def train_model(
    params: ModelParams,
    train: Examples,
    dev: Examples,
    *,
    model: KegclModel | None = None,
    checkpoints: Checkpoints | None = None,
    device: Device = None,
    hooks: Sequence[Hook] = (),
) -> tuple[KegclModel, History]:
    """The model of the epoch with the best dev accuracy. Test questions play no part.

    `model` is one from `new_model`, where the caller needed it first.
    """
    model = model or new_model(params, train)
    if model._temperature is not None:
        model._temperature.fill_(1)
    target = _usable_device(device)
    with explained_out_of_memory(memory_advice(params.train, _memory_savers(params))):
        precision = arrange(model, target)
        with precision():
            if model._centering:
                model._centering.start_from(_vectors(model, train, _QUESTIONS_FOR_CENTERING))
            variety = _variety(model, dev)
    pretrain(model, _OwnPart(train), dev, precision=precision, device=device)

    def scored() -> list[Prediction]:
        with precision():
            return predict(model, dev, batch_size=params.train.batch_size, together=True)

    by_epoch: list[list[Prediction]] = []

    def validate() -> dict[str, float]:
        if layer := model._centering:  # each process has followed its own part of the last batch
            layer.load_state_dict(
                from_first({key: at.cpu() for key, at in layer.state_dict().items()})
            )
        by_epoch.append(scored())
        return summarize(by_epoch[-1])

    history = fit(
        model,
        _OwnPart(train._share(params.train.label_share, params.seed)),
        learning_rates=model.learning_rates(),
        validate=validate,
        monitor="accuracy",
        params=params.train,
        seed=params.seed,
        checkpoints=checkpoints,
        memory_savers=_memory_savers(params),
        device=device,
        hooks=hooks,
        # On a CPU, a worker would only take a core from the model.
        prefetch=target.type == "cuda",
    )
    if model._temperature is not None:
        # A run that was resumed may not have scored its best epoch itself.
        best = history.best_epoch - 1 - (len(history.epochs) - len(by_epoch))
        model._temperature.fill_(fitted_temperature(by_epoch[best] if best >= 0 else scored()))
    with precision():
        if _variety(model, dev) < _COLLAPSED * variety and not this_process().rank:
            warn(
                "the language model has collapsed: it now gives a question's choices nearly the "
                "same vector. Set lm.centered, or lower lm.learning_rate"
            )
    return model, history


def _load_start(model: KegclModel, folder: Path) -> None:
    with torch.random.fork_rng([]):
        start = load_qa_model(folder, trusted_encoder=model.params.graph.encoder)
    if model.reasoner and start.schema.node_types != model.schema.node_types:
        raise KegclError("train.start_from: both runs must have a corpus, or neither")
    is_fixed = model.reasoner and model.params.graph.relations == "fixed"
    if is_fixed and start.relations != model.relations:
        raise KegclError(
            f"train.start_from: that model knows the relations {listed(start.relations)}, "
            "and this graph has others. With graph.relations: words, a model takes any"
        )
    # Only a temperature, or the head of `contrast.form: text`, can be in one and not the other.
    own, given = model.state_dict(), start.state_dict()
    model.load_state_dict({name: given.get(name, each) for name, each in own.items()})


def _fitted(params: ModelParams, contexts: Contexts) -> ModelParams:
    """`ContextBuilder` writes pairs without facts unless told more, whatever the preset says."""
    is_plain = contexts.layout == "pair" and contexts.stated_edges is None
    if not is_plain or (params.lm.layout, params.context.facts) == ("pair", 0):
        return params
    warn("the contexts are pairs without facts, so lm.layout is pair and context.facts is 0")
    lm = params.lm.model_copy(update={"layout": "pair"})
    return params.model_copy(
        update={"lm": lm, "context": params.context.model_copy(update={"facts": 0})}
    )


@torch.no_grad()
def _variety(model: KegclModel, examples: Examples) -> float:
    """How far a few questions' choices are from each other, for the size of their vectors."""
    if model.params.lm.frozen:
        return 0.0
    device = next(model.eval().parameters()).device
    batches = (examples.batch(at[None]).to(device) for at in _spaced(examples, 4))
    z = [each.layout.choice_vectors(model.text, each) for each in batches]
    return fmean(((each - each.mean(dim=0)).norm() / each.norm()).item() for each in z)


def _spaced(examples: Examples, most: int) -> np.ndarray:
    count = len(examples.questions)
    return np.arange(0, count, math.ceil(count / most))


def _vectors(model: KegclModel, examples: Examples, most: int) -> Tensor:
    """z for the choices of at most that many questions, read a few at a time."""
    chosen = _spaced(examples, most)
    parts = np.array_split(chosen, math.ceil(len(chosen) / 4))
    return torch.cat([score_batch(model, examples, part).z for part in parts])


def arrange(model: KegclModel, device: torch.device) -> Callable[[], Any]:
    """Make the model ready to train there. Within the result, it scores as it will train."""
    lm = model.params.lm
    if in_bfloat16 := uses_bfloat16(model.params.train.precision, device):
        model.text._arrange_for_bfloat16(device, adapted=lm._is_adapted, packed=lm.layout != "pair")
    model.to(device)
    return partial(torch.autocast, device.type, torch.bfloat16, enabled=in_bfloat16)


def chance_warning(history: History, dev: Examples) -> str | None:
    """Unless the best epoch beat guessing by more than luck would in one run of twenty."""
    accuracy = history.epochs[history.best_epoch - 1]["dev_accuracy"]
    chances = [
        question.choices.count(question.choices[answer]) / len(question.choices)
        for question, answer in zip(dev.questions, dev.answers or [], strict=True)
    ]
    if beats_guessing(accuracy, chances, attempts=len(history.epochs)):
        return None
    return (
        f"warning: this run is still at chance. Its dev accuracy, {accuracy:.1%} of "
        f"{len(chances):,} questions, is within luck of guessing's {fmean(chances):.1%}. Try "
        "another seed, a lower lm.learning_rate or more train.epochs."
    )


class _OwnPart:
    """The batches of all processes' common plan, each cut down to this one's part."""

    def __init__(self, examples: Examples) -> None:
        rank, processes = this_process()
        self.plan = examples.plan
        self.batch = partial(examples.batch, rank=rank, processes=processes)


def _memory_savers(params: ModelParams) -> list[str]:
    lm, savers = params.lm, []
    if not (lm.frozen or lm.gradient_checkpointing):
        savers.append("set lm.gradient_checkpointing")
    if not lm.frozen:
        savers.append(f"lower context.max_tokens ({params.context.max_tokens})")
    if params.graph.encoder != "none":
        savers.append(f"lower retrieve.max_nodes ({params.retrieve.max_nodes})")
    return savers

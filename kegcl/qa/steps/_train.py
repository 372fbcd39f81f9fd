"""The `train` stage."""

import pickle
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

from kegcl import paths
from kegcl._io.files import atomic_folder
from kegcl._runtime.hardware import Device, best_device
from kegcl._runtime.messages import warn
from kegcl._runtime.source_files import module_files
from kegcl.errors import KegclError
from kegcl.params import ModelParams, Params
from kegcl.qa._data.subgraphs import VECTORS_FILE
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.model_folder import KnowledgeFiles, save_qa_model
from kegcl.qa._modeling.own_encoders import encoder_source
from kegcl.qa._modeling.scoring import require_layout
from kegcl.qa._modeling.stored_examples import INPUTS, load_splits
from kegcl.qa._modeling.training import chance_warning, new_model, train_model
from kegcl.qa.steps._metrics import write_step_metrics
from kegcl.text._pretrained import load_tokenizer
from kegcl.training._hooks import Hook
from kegcl.training.checkpoints import Checkpoints, run_identity
from kegcl.training.history import write_curve
from kegcl.training.processes import launch, this_process


def train(
    params: Params,
    project: Path = Path(),
    *,
    device: Device = None,
    hooks: Sequence[Hook] = (),
    results: Path | None = None,
) -> None:
    """Train the model, and keep its best epoch on dev. A run that was stopped goes on.

    With `results`, the model and the metrics go under that folder, and not under `project`. With
    several processes, the first gets copies of `hooks`.
    """
    if params.train.processes * params.train.machines > 1:
        if device and torch.device(device) != best_device():
            raise KegclError(
                f"device {str(device)!r}: several processes take a GPU each where there are any; "
                "choose those with CUDA_VISIBLE_DEVICES"
            )
        try:
            pickle.dumps(hooks)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise KegclError(f"with several processes, hooks must be picklable: {error}") from None
    work = partial(_train, params, project, results or project, device, hooks)
    launch(work, processes=params.train.processes, machines=params.train.machines)


def _train(
    params: Params, project: Path, results: Path, device: Device, hooks: Sequence[Hook]
) -> None:
    tokenizer = load_tokenizer(params.lm.name, parameter="lm.name")
    train, dev = load_splits(params, "train", "dev", project=project)
    if not (train.questions and dev.questions):
        raise KegclError("training needs both train and dev questions with answers")
    require_layout(params, train.contexts)
    model = new_model(params, train)
    checkpoints = _checkpoints(params, project, model, hooks)
    _, history = train_model(
        params, train, dev, model=model, checkpoints=checkpoints, device=device, hooks=hooks
    )
    if this_process().rank:
        return
    corpus = project / paths.CORPUS if train.subgraphs and train.subgraphs.sentences else None
    with atomic_folder(results / paths.MODEL) as folder:
        save_qa_model(folder, model, tokenizer, _knowledge(project), corpus=corpus)
    write_curve(results / paths.TRAIN_CURVE, history.steps)
    write_curve(results / paths.DEV_CURVE, history.epochs)
    if warning := chance_warning(history, dev):
        warn(warning.removeprefix("warning: "))
    summary = {"epochs": len(history.epochs), "best_epoch": history.best_epoch}
    write_step_metrics(results, "train", params, summary | {"at_chance": int(bool(warning))})
    checkpoints.discard()


def _knowledge(project: Path) -> KnowledgeFiles:
    return KnowledgeFiles(
        graph=project / paths.GRAPH,
        glossary=project / paths.GLOSSARY,
        api_senses=project / paths.API_SENSES,
        sentence_encoder=project / paths.SENTENCE_ENCODER,
        vectors=project / paths.SUBGRAPHS / VECTORS_FILE,
    )


def _checkpoints(
    params: Params, project: Path, model: KegclModel, hooks: Sequence[Hook]
) -> Checkpoints:
    inputs = [project / path for path in INPUTS if (project / path).exists()]
    files = [*inputs, *module_files(__name__), *encoder_source(params.graph.encoder)]
    settings = params.model_dump(include=set(ModelParams.model_fields))
    settings["hooks"] = [type(each).__qualname__ for each in hooks]  # one may change the weights
    return Checkpoints(run_identity(settings, files, model.state_dict()))

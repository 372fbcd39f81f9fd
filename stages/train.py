"""Train the model, and keep its best epoch on dev. A run that was stopped goes on."""

import shutil
from functools import partial
from pathlib import Path

from kegcl import paths
from kegcl._source_files import source_files
from kegcl.params import ModelParams, Params
from kegcl.pretrained import load_tokenizer
from kegcl.qa._own_encoders import encoder_source
from kegcl.qa.model import KegclModel
from kegcl.qa.model_folder import KnowledgeFiles, save_qa_model
from kegcl.qa.subgraphs import VECTORS_FILE
from kegcl.qa.training import chance_warning, new_model, train_model
from kegcl.training.checkpoints import Checkpoints, run_identity
from kegcl.training.curves import write_curve
from kegcl.training.processes import launch, tell, this_process
from stages import _stage
from stages._examples import INPUTS, load_splits

_KNOWLEDGE = KnowledgeFiles(
    graph=paths.GRAPH,
    glossary=paths.GLOSSARY,
    api_senses=paths.API_SENSES,
    sentence_encoder=paths.SENTENCE_ENCODER,
    vectors=paths.SUBGRAPHS / VECTORS_FILE,
)


def main(params: Params) -> None:
    work = partial(_train, params)
    launch(work, processes=params.train.processes, machines=params.train.machines)


def _train(params: Params) -> None:
    tokenizer = load_tokenizer(params.lm.name, parameter="lm.name")
    train, dev = load_splits(params, "train", "dev")
    model = new_model(params, train)
    checkpoints = _checkpoints(params, model)
    _, history = train_model(params, train, dev, model=model, checkpoints=checkpoints)
    if this_process().rank:
        return
    # Beside the old model and then in its place, since only DVC clears that before a run.
    shutil.rmtree(unfinished := paths.MODEL.with_name(".model.partial"), ignore_errors=True)
    save_qa_model(unfinished, model, tokenizer, _KNOWLEDGE)
    shutil.rmtree(paths.MODEL, ignore_errors=True)
    unfinished.rename(paths.MODEL)
    write_curve(paths.TRAIN_CURVE, history.steps)
    write_curve(paths.DEV_CURVE, history.epochs)
    if warning := chance_warning(history, dev):
        tell(warning)
    summary = {"epochs": len(history.epochs), "best_epoch": history.best_epoch}
    _stage.write_metrics("train", params, summary | {"at_chance": int(bool(warning))})
    checkpoints.discard()


def _checkpoints(params: Params, model: KegclModel) -> Checkpoints:
    code = source_files("stages/train.py", Path(__file__).parents[1]).values()
    files = [*INPUTS, *code, *encoder_source(params.graph.encoder)]
    settings = params.model_dump(include=set(ModelParams.model_fields))
    return Checkpoints(run_identity(settings, files, model.state_dict()))


if __name__ == "__main__":
    _stage.run(main, shared=True)

"""Train the model, and keep its best epoch on dev."""

from kegcl import paths
from kegcl.params import Params
from kegcl.pretrained import load_tokenizer
from kegcl.qa.model_folder import KnowledgeFiles, save_qa_model
from kegcl.qa.subgraphs import VECTORS_FILE
from kegcl.qa.training import train_model
from kegcl.training.curves import write_curve
from stages import _stage
from stages._examples import load_splits


def main(params: Params) -> None:
    tokenizer = load_tokenizer(params.lm.name, parameter="lm.name")
    train, dev = load_splits(params, "train", "dev")
    model, history = train_model(params, train, dev)
    knowledge = KnowledgeFiles(
        graph=paths.GRAPH,
        glossary=paths.GLOSSARY,
        api_senses=paths.API_SENSES,
        sentence_encoder=paths.SENTENCE_ENCODER,
        vectors=paths.SUBGRAPHS / VECTORS_FILE,
    )
    save_qa_model(paths.MODEL, model, tokenizer, knowledge)
    write_curve(paths.TRAIN_CURVE, history.steps)
    write_curve(paths.DEV_CURVE, history.epochs)
    summary = {"epochs": len(history.epochs), "best_epoch": history.best_epoch}
    _stage.write_metrics("train", params, summary)


if __name__ == "__main__":
    _stage.run(main)

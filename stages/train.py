"""Train the model, and keep its best epoch on dev."""

from kegcl.params import Params
from kegcl.pretrained import load_tokenizer
from kegcl.qa.model_folder import save_qa_model
from kegcl.qa.training import train_model
from kegcl.training.curves import write_curve
from stages import _stage
from stages._examples import load_splits


def main(params: Params) -> None:
    tokenizer = load_tokenizer(params.lm.name, parameter="lm.name")
    train, dev = load_splits(params, "train", "dev")
    model, history = train_model(params, train, dev)
    save_qa_model(_stage.MODEL, model, tokenizer)
    write_curve(_stage.METRICS / "train_curve.csv", history.steps)
    write_curve(_stage.METRICS / "dev_curve.csv", history.epochs)
    summary = {"epochs": len(history.epochs), "best_epoch": history.best_epoch}
    _stage.write_metrics("train", params, summary)


if __name__ == "__main__":
    _stage.run(main)

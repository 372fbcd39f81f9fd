"""Score the dev and test questions."""

from kegcl.hardware import best_device
from kegcl.params import Params
from kegcl.qa.evaluation import predict, save_predictions, summarize
from kegcl.qa.model_folder import load_qa_model
from stages import _stage
from stages._examples import load_splits


def main(params: Params) -> None:
    model = load_qa_model(_stage.MODEL).to(best_device())
    # The model's own parameters, so that this stage depends on the model alone.
    dev, test = (
        predict(model, examples, batch_size=model.params.train.batch_size)
        for examples in load_splits(model.params, "dev", "test")
    )
    save_predictions(_stage.PREDICTIONS, dev + test)
    _stage.write_metrics("eval", params, {"dev": summarize(dev), "test": summarize(test)})


if __name__ == "__main__":
    _stage.run(main)

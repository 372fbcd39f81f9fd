"""Score the dev, test and unlabelled questions."""

from kegcl.hardware import best_device
from kegcl.params import Params
from kegcl.qa.evaluation import predict, summarize
from kegcl.qa.model_folder import load_qa_model
from kegcl.qa.prediction_files import save_predictions
from kegcl.qa.questions import UNLABELLED
from stages import _stage
from stages._examples import load_splits


def main(params: Params) -> None:
    model = load_qa_model(_stage.MODEL).to(best_device())
    # The model's own parameters, so that this stage depends on the model alone.
    dev, test, unlabelled = (
        predict(model, examples, batch_size=model.params.train.batch_size)
        for examples in load_splits(model.params, "dev", "test", UNLABELLED)
    )
    save_predictions(_stage.PREDICTIONS, dev + test + unlabelled)
    on_dev = summarize(dev)
    on_test = summarize(test) if test else dict.fromkeys(on_dev)
    _stage.write_metrics("eval", params, {"dev": on_dev, "test": on_test})


if __name__ == "__main__":
    _stage.run(main)

"""Score the dev, test and unlabelled questions."""

from kegcl import paths
from kegcl._onednn import use_onednn
from kegcl.hardware import best_device
from kegcl.params import Params
from kegcl.qa.evaluation import predict, summarize
from kegcl.qa.model_folder import load_qa_model
from kegcl.qa.prediction_files import save_predictions
from kegcl.qa.questions import UNLABELLED
from kegcl.qa.run_records import write_run_record
from kegcl.training.statistics import _warn_of_few
from stages import _stage
from stages._examples import dev_without_concept, load_splits


def main(params: Params) -> None:
    model = load_qa_model(paths.MODEL).to(best_device())
    use_onednn(model.text)
    # The model's own parameters, so that this stage depends on the model alone.
    splits = load_splits(model.params, "dev", "test", UNLABELLED)
    dev, test, unlabelled, without_concept = (
        predict(model, examples, batch_size=model.params.train.batch_size)
        for examples in (*splits, dev_without_concept(model.params, splits[0]))
    )
    save_predictions(paths.PREDICTIONS, dev + test + unlabelled)
    write_run_record(paths.RUN_RECORD, paths.MODEL, {"dev": dev, "test": test})
    _warn_of_few("dev", len(dev))
    _warn_of_few("test", len(test))
    on_dev = summarize(dev)
    on_test = summarize(test) if test else dict.fromkeys(on_dev)
    metrics = {"dev": on_dev, "test": on_test, "dev_without_concept": summarize(without_concept)}
    _stage.write_metrics("eval", params, metrics)


if __name__ == "__main__":
    _stage.run(main)

"""`kegcl predict`, which works on what the pipeline left in data/."""

from pathlib import Path

from kegcl.errors import InputError, KegclError
from kegcl.params import ModelParams, load_params
from kegcl.qa.model_header import read_model_header
from kegcl.qa.prediction_files import check_predictions_path, save_predictions
from kegcl.qa.question_files import QuestionRow, read_question_file

_MODEL, _GRAPH, _GLOSSARY = Path("data/model"), Path("data/graph"), Path("data/glossary.parquet")


def predict_file(file: Path, output: Path) -> str:
    """Write the predictions, and return a line that sums them up."""
    check_predictions_path(output)
    if output.exists() and file.exists() and output.samefile(file):
        raise InputError(output, "is the file of questions; name another output")
    params = read_model_header(_MODEL).params
    rows = read_question_file(file, passage_field=params.questions.passage_field)
    return _answer(rows, params, output)


def _answer(rows: list[QuestionRow], params: ModelParams, output: Path) -> str:
    # Only now, so that a fault in the file is reported before torch and spaCy load.
    from kegcl.hardware import best_device
    from kegcl.knowledge.graph import KnowledgeGraph
    from kegcl.qa.describer import sense_sources
    from kegcl.qa.evaluation import predict, summarize
    from kegcl.qa.model_folder import load_qa_model, tokenizer_folder
    from kegcl.qa.preprocessing import Preprocessor

    model, graph = load_qa_model(_MODEL).to(best_device()), KnowledgeGraph.load(_GRAPH)
    if model.reasoner and model.relations != graph.relations:
        raise KegclError(f"{_MODEL} was trained on another graph than {_GRAPH}; run `dvc repro`")
    preprocessor = Preprocessor(
        params,
        graph,
        sense_sources(_GLOSSARY, load_params().wiktionary_api),
        tokenizer=str(tokenizer_folder(_MODEL)),
    )
    examples = preprocessor.examples([row.question for row in rows])
    scored = predict(model, examples, batch_size=params.train.batch_size)
    predictions = [each._replace(answer=row.answer) for each, row in zip(scored, rows, strict=True)]
    save_predictions(output, predictions)
    summary = f"Wrote {len(predictions):,} predictions to {output}."
    if marked := sum(row.answer is not None for row in rows):
        summary += (
            f" Accuracy on the {marked:,} with answers: {summarize(predictions)['accuracy']:.4f}."
        )
    return summary

"""`kegcl predict`."""

from pathlib import Path
from typing import Any

from kegcl._io.param_files import parse_params, parse_yaml
from kegcl._io.reading.folders import files_of
from kegcl._io.table_files import check_output_path
from kegcl.cli._files import require_new_output, require_outside
from kegcl.cli._models import model_params, open_model
from kegcl.params import _QuestionColumns
from kegcl.qa._data.predictions import save_predictions, summarize
from kegcl.qa._reading.question_files import _answer_file, read_question_file


def predict_file(
    file: Path,
    output: Path,
    model: Path,
    columns: str | None,
    graph: list[Path] | None = None,
    corpus: list[Path] | None = None,
) -> dict[str, Any]:
    """Write the predictions, and sum them up."""
    check_output_path(output)
    require_new_output(output, file, "the file of questions")
    require_outside(output, model)
    for source in files_of([*(graph or []), *(corpus or [])]):
        require_new_output(output, source, "a file of the knowledge")
    trained = model_params(model).questions
    given = trained.columns if columns is None else _typed_columns(columns)
    if given and given.answer_file:
        require_new_output(output, _answer_file(file, given.answer_file), "the file of answers")
    rows = read_question_file(file, passage_field=trained.passage_field, columns=given)

    # Only now, so that a fault in the file is reported before torch and spaCy load.
    predictions = (answerer := open_model(model, graph, corpus))._predictor.rows(rows)
    save_predictions(output, predictions)
    marked = sum(row.answer is not None for row in rows)
    return {
        "output": str(output),
        "questions": len(rows),
        "with_answers": marked,
        "accuracy": summarize(predictions)["accuracy"] if marked else None,
        "untrained_similarity": answerer._predictor.untrained_accuracy(rows),
    }


def _typed_columns(text: str) -> _QuestionColumns:
    option, braced = Path("--columns"), text if text.lstrip().startswith("{") else f"{{{text}}}"
    content = parse_yaml(braced.encode(errors="replace"), option)
    return parse_params(_QuestionColumns, content, origin=option)

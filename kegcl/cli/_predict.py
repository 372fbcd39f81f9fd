"""`kegcl predict`."""

from pathlib import Path
from typing import Any

import numpy as np

from kegcl._table_files import check_output_path
from kegcl.cli._files import require_new_output
from kegcl.cli._models import open_model
from kegcl.qa.model_header import read_model_header
from kegcl.qa.prediction_files import save_predictions
from kegcl.qa.question_files import read_question_file


def predict_file(file: Path, output: Path, model: Path) -> dict[str, Any]:
    """Write the predictions, and sum them up."""
    check_output_path(output)
    require_new_output(output, file, "the file of questions")
    params = read_model_header(model).params
    rows = read_question_file(file, passage_field=params.questions.passage_field)

    # Only now, so that a fault in the file is reported before torch and spaCy load.
    from kegcl.qa.evaluation import Prediction, summarize

    answers = open_model(model).answer_many(row.question for row in rows)
    predictions = [
        Prediction(row.question, np.array(answer.scores, np.float32), row.answer)
        for row, answer in zip(rows, answers, strict=True)
    ]
    save_predictions(output, predictions)
    marked = sum(row.answer is not None for row in rows)
    return {
        "output": str(output),
        "questions": len(rows),
        "with_answers": marked,
        "accuracy": summarize(predictions)["accuracy"] if marked else None,
    }

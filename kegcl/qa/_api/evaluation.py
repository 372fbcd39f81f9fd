"""Evaluating from Python."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from kegcl import paths
from kegcl._io.checksums import file_sha256
from kegcl._runtime.messages import warn
from kegcl.errors import KegclError
from kegcl.qa._answering.answerer import Answerer
from kegcl.qa._api.prepared import INPUT_KEYS, Prepared, differences
from kegcl.qa._api.question_sets import QuestionSet, checked_split, unsplit_rows
from kegcl.qa._data.open_questions import load_open_questions
from kegcl.qa._data.predictions import Prediction, prediction_table, summarize
from kegcl.qa._data.questions import UNLABELLED
from kegcl.qa._data.sentences import load_sentences
from kegcl.qa._data.subgraphs import stored_pair_similarity
from kegcl.qa._modeling.scoring import predict, untrained_accuracy
from kegcl.qa._modeling.stored_examples import load_splits
from kegcl.text._sentence_usage import read_usage
from kegcl.training.statistics import _warn_of_few

# The files that a model has copies of, by their names in its folder.
_KNOWLEDGE = {
    "graph/concepts.parquet": paths.GRAPH / "concepts.parquet",
    "graph/edges.parquet": paths.GRAPH / "edges.parquet",
    "graph/details.parquet": paths.GRAPH / "details.parquet",
    "glossary.parquet": paths.GLOSSARY,
    "sentence_encoder/model.safetensors": paths.SENTENCE_ENCODER / "model.safetensors",
}


@dataclass(frozen=True)
class Evaluation:
    """A model's results on some questions."""

    #: The share that it got right of those with answers, or None if none has one.
    accuracy: float | None
    #: Their mean cross-entropy, or None likewise.
    loss: float | None
    #: A row for each question, with the columns of the pipeline's predictions.parquet.
    predictions: pd.DataFrame = field(repr=False, compare=False)
    #: The accuracy of taking, with no training, the choice that is most like the question.
    untrained_similarity: float | None = None


def evaluate(model: Answerer, data: Any, split: str | None = None) -> Evaluation:
    """Score questions, as the `evaluate` stage does.

    For `Prepared` data or a `QuestionSet`, `split` defaults to "dev". Keep "test" for the final
    model. `data` may also be a file or rows, as for `read_questions`, which are all scored. All but
    `Prepared` data is preprocessed with the model's own graph and glossary.
    """
    if not isinstance(model, Answerer):
        raise KegclError(f"evaluate takes a trained model first, got {model!r:.40}")
    if isinstance(data, Prepared):
        predictions, untrained = _on_prepared(model, data, split := checked_split(split or "dev"))
    else:
        rows = unsplit_rows(data, "questions", model.params.questions)
        if isinstance(data, QuestionSet) and any(row.question.split for row in rows):
            split = checked_split(split or "dev")
            rows = [row for row in rows if row.question.split == split]
        elif split:
            raise KegclError("these questions have no splits; `read_questions` makes them")
        predictions, untrained = (
            model._predictor.rows(rows),
            model._predictor.untrained_accuracy(rows),
        )
    if not predictions:
        raise KegclError(f"there are no {split} questions")
    _warn_of_few(split or "given", marked := sum(each.correct is not None for each in predictions))
    if not marked and split != UNLABELLED:
        warn(
            "none of these questions has an answer, so there is no accuracy. A `Question` "
            "holds none: for those, pass its `QuestionSet` and a split"
        )
    figures = summarize(predictions) if marked else {}
    table = prediction_table(predictions).to_pandas()
    return Evaluation(figures.get("accuracy"), figures.get("loss"), table, untrained)


def _on_prepared(
    model: Answerer, data: Prepared, split: str
) -> tuple[list[Prediction], float | None]:
    if not model._knowledge.is_stored:
        raise KegclError("this model's knowledge has been changed; to use it, pass data.questions")
    other = differences(data.params, model.params, INPUT_KEYS) + [
        name.partition("/")[0].removesuffix(".parquet")
        for name, path in _KNOWLEDGE.items()
        if model._stored.files.get(name)
        != (file_sha256(at) if (at := data._folder / path).exists() else None)
    ]
    if _corpus_checksum(data) != model._stored.files.get("corpus/sentences.parquet"):
        other.append("corpus")
    encoders = model._folder / "sentence_encoder", data._folder / paths.SENTENCE_ENCODER
    if len({read_usage(str(each), parameter="sentence_encoder.name") for each in encoders}) > 1:
        other.append("the sentence encoder's pooling or prompts")
    if other:
        raise KegclError(
            f"this data and the model's differ in {', '.join(dict.fromkeys(other))}. To score its "
            "questions with the model's own preprocessing, pass data.questions"
        )
    if load_open_questions(data._folder / paths.OPEN_QUESTIONS):
        rows = unsplit_rows(data.questions, "questions", model.params.questions)
        rows = [row for row in rows if row.question.split == split]
        return model._predictor.rows(rows), model._predictor.untrained_accuracy(rows)
    (examples,) = load_splits(model.params, split, project=data._folder)
    untrained = untrained_accuracy(examples, stored_pair_similarity(data._folder / paths.SUBGRAPHS))
    return predict(model._model, examples, batch_size=model.params.train.batch_size), untrained


def _corpus_checksum(data: Prepared) -> str | None:
    is_read = load_sentences(data._folder / paths.SENTENCES)
    return file_sha256(data._folder / paths.CORPUS / "sentences.parquet") if is_read else None

"""The stored token sequence of each (question, choice) pair."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kegcl.artifacts import TableFormat
from kegcl.ragged import Ragged

_CONTEXTS = TableFormat(
    "contexts",
    1,
    pa.schema(
        {
            "id": pa.string(),
            "input_ids": pa.large_list(pa.int32()),
            "token_type_ids": pa.large_list(pa.int8()),
            "question_cut": pa.bool_(),
        }
    ),
)


@dataclass(frozen=True, kw_only=True)
class Contexts:
    """A row for each pair, in the order of questions and then of their choices. No padding."""

    #: The id of each row's question.
    ids: list[str]
    #: The name of the model whose tokens these are.
    tokenizer: str
    pad_id: int
    input_ids: Ragged
    token_type_ids: Ragged
    #: Whether the question itself lost tokens to the length limit.
    question_cut: np.ndarray

    def save(self, path: Path) -> None:
        columns = {
            "id": self.ids,
            "input_ids": self.input_ids.to_arrow(),
            "token_type_ids": self.token_type_ids.to_arrow(),
            "question_cut": self.question_cut,
        }
        table = _CONTEXTS.table(columns)
        _CONTEXTS.write(path, [table], tokenizer=self.tokenizer, pad_id=self.pad_id)

    @classmethod
    def load(cls, path: Path) -> "Contexts":
        table, header = _CONTEXTS.read(path)
        return cls(
            ids=table["id"].to_pylist(),
            tokenizer=header["tokenizer"],
            pad_id=header["pad_id"],
            input_ids=Ragged.from_arrow(table["input_ids"]),
            token_type_ids=Ragged.from_arrow(table["token_type_ids"]),
            question_cut=table["question_cut"].to_numpy(),
        )


def context_metrics(contexts: Contexts) -> dict[str, Any]:
    lengths = contexts.input_ids.lengths
    return {
        "mean_tokens": float(lengths.mean()),
        "max_tokens": int(lengths.max()),
        "question_cut_share": float(contexts.question_cut.mean()),
    }

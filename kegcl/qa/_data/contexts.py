"""The stored tokens of each (question, choice) pair, and a frozen language model's vectors."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from safetensors.numpy import save_file

from kegcl._io.artifacts import TableFormat, open_tensors
from kegcl._io.files import tensors_path
from kegcl._io.ragged import Ragged
from kegcl.errors import InputError
from kegcl.params import LanguageModelParams

_CONTEXTS = TableFormat(
    "contexts",
    2,  # version 1 stores no layout and no stated_edges
    pa.schema(
        {
            "id": pa.string(),
            "input_ids": pa.large_list(pa.int32()),
            "token_type_ids": pa.large_list(pa.int8()),
            "question_cut": pa.bool_(),
            "stated_edges": pa.large_list(pa.int32()),
        }
    ),
)
_FORMAT, _VERSION = "context vectors", 1


class StatedFact(NamedTuple):
    """A fact that a context holds as text."""

    #: Its position among the edges of the pair's subgraph.
    edge: int
    text: str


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
    #: The `lm.layout` that the rows were written for.
    layout: str = "pair"
    #: With `context.facts` or a corpus, what each token states: an edge of the subgraph, by its
    #: position; a sentence, by its `sentence_tag`; or with −1, neither.
    stated_edges: Ragged | None = None
    #: Whether `stated_edges` is there for the sentences alone.
    only_sentences: bool = False

    @property
    def _states_facts(self) -> bool:
        return self.stated_edges is not None and not self.only_sentences

    def save(self, path: Path) -> None:
        columns = {
            "id": self.ids,
            "input_ids": self.input_ids.to_arrow(),
            "token_type_ids": self.token_type_ids.to_arrow(),
            "question_cut": self.question_cut,
            "stated_edges": [None] * len(self.ids)
            if self.stated_edges is None
            else self.stated_edges.to_arrow(),
        }
        table = _CONTEXTS.table(columns)
        header = {"tokenizer": self.tokenizer, "pad_id": self.pad_id, "layout": self.layout}
        _CONTEXTS.write(
            path, [table], **header, **{"only_sentences": True} if self.only_sentences else {}
        )

    @classmethod
    def load(cls, path: Path) -> "Contexts":
        table, header = _CONTEXTS.read(path)
        has_facts = header["version"] > 1 and not table["stated_edges"].null_count
        return cls(
            ids=table["id"].to_pylist(),
            tokenizer=header["tokenizer"],
            pad_id=header["pad_id"],
            input_ids=Ragged.from_arrow(table["input_ids"]),
            token_type_ids=Ragged.from_arrow(table["token_type_ids"]),
            question_cut=table["question_cut"].to_numpy(),
            layout=header.get("layout", "pair"),
            stated_edges=Ragged.from_arrow(table["stated_edges"]) if has_facts else None,
            only_sentences=header.get("only_sentences", False),
        )


def context_metrics(contexts: Contexts) -> dict[str, Any]:
    lengths, edges = contexts.input_ids.lengths, contexts.stated_edges
    facts = (
        {}
        if edges is None or contexts.only_sentences
        else {"fact_share": float((edges.where(edges.values >= 0).lengths > 0).mean())}
    )
    return facts | {
        "mean_tokens": float(lengths.mean()),
        "max_tokens": int(lengths.max()),
        "question_cut_share": float(contexts.question_cut.mean()),
    }


def save_context_vectors(
    path: Path, vectors: dict[str, np.ndarray], lm: LanguageModelParams
) -> None:
    """`vectors` holds [pairs, width] in float32, by the name of the contexts' file."""
    header = json.dumps({"format": _FORMAT, "version": _VERSION, "lm": _settings(lm)})
    with tensors_path(path) as scratch:
        save_file(vectors, scratch, metadata={"kegcl": header})


def load_context_vectors(path: Path, name: str, lm: LanguageModelParams) -> np.ndarray:
    with open_tensors(path, "numpy", name=_FORMAT, version=_VERSION) as (file, header):
        if header["lm"] != _settings(lm):
            raise InputError(path, "was made under other `lm` parameters; run `dvc repro`")
        return file.get_tensor(name)


def _settings(lm: LanguageModelParams) -> dict[str, object]:
    layout = {"layout": lm.layout} if lm.layout != "pair" else {}
    return lm.model_dump(include={"name", "pooling", "frozen"}) | layout

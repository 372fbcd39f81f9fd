"""A trained model on disk: JSON, Parquet and safetensors, so that loading it runs no code."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from kegcl._stored_encoders import load_weights, save_architecture, save_weights, stored_encoder
from kegcl.errors import KegclError
from kegcl.qa._own_encoders import require_trust
from kegcl.qa.model import KegclModel
from kegcl.qa.model_header import ModelHeader, read_model_header, write_model_header


class KnowledgeFiles(NamedTuple):
    """What preprocessing a new question reads."""

    graph: Path
    glossary: Path
    #: What Wiktionary's API answered during preprocessing, as a glossary.
    api_senses: Path
    sentence_encoder: Path
    vectors: Path

    @classmethod
    def of_model(cls, folder: Path) -> "KnowledgeFiles":
        return cls(
            graph=folder / "graph",
            glossary=folder / "glossary.parquet",
            api_senses=folder / "api_senses.parquet",
            sentence_encoder=folder / "sentence_encoder",
            vectors=folder / "vectors.safetensors",
        )


def tokenizer_folder(folder: Path) -> Path:
    return folder / "lm"


def save_qa_model(
    folder: Path, model: KegclModel, tokenizer: Any, knowledge: KnowledgeFiles | None = None
) -> None:
    """Without `knowledge`, the folder can score preprocessed questions but not new ones."""
    save_weights(folder, model)
    save_architecture(tokenizer_folder(folder), model.text.lm, tokenizer)
    for source, target in zip(knowledge or (), KnowledgeFiles.of_model(folder), strict=False):
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)
    # Last, so that a folder with a header is whole.
    write_model_header(folder, ModelHeader(model.params, model.relations, model.feature_width))


def refuse_shuffled(model: KegclModel) -> None:
    """For uses that would pair each question with its own graph, as this model never saw."""
    if model.reasoner and model.params.graph.shuffled:
        raise KegclError("this model is a control, trained with graph.shuffled; train one without")


def load_qa_model(folder: Path) -> KegclModel:
    """The model, on the CPU and ready to score. Nothing is downloaded."""
    header = read_model_header(folder, verify=True)
    require_trust(header.params.graph.encoder)
    model = KegclModel(
        stored_encoder(tokenizer_folder(folder)),
        header.params,
        relations=header.relations,
        feature_width=header.feature_width,
    )
    load_weights(folder, model)
    return model.eval()

"""A trained model on disk: JSON, Parquet and safetensors, so that loading it runs no code."""

import shutil
from pathlib import Path
from typing import Any, NamedTuple

from kegcl._runtime.hardware import Device, _usable_device
from kegcl._runtime.onednn import use_onednn
from kegcl.errors import KegclError
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.model_header import (
    ModelHeader,
    stored_header,
    write_model_header,
)
from kegcl.qa._modeling.own_encoders import require_trust
from kegcl.text._bases import Base, base_of, load_base
from kegcl.text._stored import (
    language_model_folder,
    load_weights,
    load_without,
    save_module,
    save_weights,
    stored_config,
    stored_encoder,
)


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
    return language_model_folder(folder)


def corpus_folder(folder: Path) -> Path:
    """Only a model that was trained with a corpus has it."""
    return folder / "corpus"


def save_qa_model(
    folder: Path,
    model: KegclModel,
    tokenizer: Any,
    knowledge: KnowledgeFiles | None = None,
    *,
    corpus: Path | None = None,
) -> None:
    """Without `knowledge`, the folder can score preprocessed questions but not new ones."""
    lm = model.text.lm
    base = base_of(lm, model.params.lm.name) if model.params.lm._is_adapted else None
    save_module(folder, model, lm, tokenizer, whole=not base)
    for source, target in zip(knowledge or (), KnowledgeFiles.of_model(folder), strict=False):
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)
    if corpus:
        shutil.copytree(corpus, corpus_folder(folder), copy_function=shutil.copyfile)
    header = ModelHeader(model.params, model.relations, model.feature_width)
    write_model_header(folder, header, model.schema, base)


def add_base(folder: Path, *, trusted_encoder: str | None = None) -> None:
    """Put an adapter's base into its folder, which then needs nothing else."""
    if (stored := stored_header(folder)).base:
        save_weights(folder, load_qa_model(folder, trusted_encoder=trusted_encoder))
        write_model_header(folder, stored.header, stored.schema)


def refuse_shuffled(model: KegclModel) -> None:
    """For uses that would pair each question with its own graph, as this model never saw."""
    if model.reasoner and model.params.graph.shuffled:
        raise KegclError("this model is a control, trained with graph.shuffled; train one without")


def load_qa_model(folder: Path, *, trusted_encoder: str | None = None) -> KegclModel:
    """The model, on the CPU and ready to score. Only an adapter's base may be downloaded.

    `trusted_encoder` is an import path that the caller vouches for.
    """
    header, _, schema, _, base = stored_header(folder, verify=True)
    if header.params.graph.encoder != trusted_encoder:
        require_trust(header.params.graph.encoder)
    name, own = header.params.lm.name, tokenizer_folder(folder)
    lm = load_base(name, Base(*base), stored_config(own)) if base else stored_encoder(own)
    model = KegclModel(
        lm,
        header.params,
        relations=header.relations,
        feature_width=header.feature_width,
        schema=schema,
    )
    if base:
        load_without(folder, model, lm)
    else:
        load_weights(folder, model)
    return model.eval()


def scoring_model(
    folder: Path, device: Device, *, trusted_encoder: str | None = None
) -> KegclModel:
    """The stored model on its device, arranged for scoring and no longer for training."""
    target = _usable_device(device)
    model = load_qa_model(folder, trusted_encoder=trusted_encoder).requires_grad_(False).to(target)
    if model.params.lm._is_adapted:
        from kegcl.text._adapters import merge_adapters

        merge_adapters(model.text.lm)
    use_onednn(model.text)
    return model

"""`kegcl export`: a model to share, with its card, or its language model alone."""

from pathlib import Path

from kegcl._io.files import atomic_folder, copy_files, require_only, write_text
from kegcl._io.markdown import markdown_table, markdown_text
from kegcl._runtime.messages import warn
from kegcl.errors import KegclError
from kegcl.params import ModelParams
from kegcl.qa._answering.other_knowledge import (
    has_fixed_relations,
    holds_knowledge,
    remove_knowledge,
    stored_sentence_encoder,
)
from kegcl.qa._modeling.model_folder import (
    KnowledgeFiles,
    add_base,
    load_qa_model,
    tokenizer_folder,
)
from kegcl.qa._modeling.model_header import (
    MODEL_FORMAT,
    StoredHeader,
    stored_header,
    write_model_header,
)
from kegcl.qa._modeling.run_records import parse_run_record
from kegcl.text._pretrained import load_tokenizer

_DATA = {
    "csqa": "CommonsenseQA",
    "obqa": "OpenBookQA",
    "sample": "kegcl's model-written sample, so its answers mean nothing",
    "custom": "its maker's own questions",
}


def export_model(source: Path, target: Path, *, knowledge: bool, record: Path) -> None:
    """It needs no network afterwards. The card has the scores in `record`, if that is its run's."""
    require_only(target, [])
    stored = stored_header(source, verify=True)
    params = stored.header.params
    if params.graph.shuffled and params.graph.encoder != "none":
        raise KegclError(
            "this model is a control, trained with graph.shuffled, and answers nothing"
        )
    if not knowledge and (params.context.max_description_tokens or params.retrieve.definitions):
        warn("this model reads definitions, and will have only those that come with its graph")
    with atomic_folder(target) as scratch:
        copy_files(source, [*stored.files, MODEL_FORMAT.header], scratch)
        if not (own := KnowledgeFiles.of_model(scratch).sentence_encoder).exists():
            stored_sentence_encoder(source, "cpu").save(own)
        add_base(scratch)
        if not knowledge:
            remove_knowledge(scratch)
        write_model_header(scratch, stored.header, stored.schema, version=stored.version)
        # After the header, which would otherwise refuse a card that its owner has edited.
        has_knowledge = holds_knowledge(scratch)
        write_text(scratch / "README.md", _card(stored, has_knowledge, _scores(stored, record)))


def export_language_model(source: Path, target: Path) -> None:
    """With any adapters merged in, as `transformers.AutoModel` reads it."""
    require_only(target, [])
    model = load_qa_model(source)
    if model.params.lm._is_adapted:
        from kegcl.text._adapters import merge_adapters

        merge_adapters(model.text.lm)
    with atomic_folder(target) as scratch:
        model.text.lm.save_pretrained(scratch)
        load_tokenizer(str(tokenizer_folder(source)), parameter=str(source)).save_pretrained(
            scratch
        )


def _scores(stored: StoredHeader, record: Path) -> list[list[str]]:
    if not record.is_file():
        return []
    run = parse_run_record(record.read_bytes(), str(record))
    if run.params != stored.header.params or not stored.sources().items() <= run.sources.items():
        return []
    return [
        [split, f"{len(each.correct):,}", f"{each.correct.count('1') / len(each.correct):.1%}"]
        for split, each in run.splits.items()
    ]


def _card(stored: StoredHeader, has_knowledge: bool, scores: list[list[str]]) -> str:
    params = stored.header.params
    graph = "" if has_knowledge else " --graph GRAPH"
    parts = [
        "---\nlibrary_name: kegcl\nlanguage: en\ntags: [question-answering, knowledge-graph]\n---",
        "# A kegcl model",
        f"It answers questions from a knowledge graph. It was trained on {_DATA[params.dataset]}.",
        f'```sh\nkegcl ask "QUESTION" -c ONE -c ANOTHER --model FOLDER{graph}\n```',
        "## What it is",
        markdown_table(["part", "is"], _parts(params)).rstrip(),
        "model.json has every parameter. Loading the model runs no code from this folder.",
        "## Scores",
    ]
    if scores:
        parts.append(markdown_table(["split", "questions", "accuracy"], scores).rstrip())
        parts.append("These are of one seed, with its own knowledge. Dev also chose its epoch.")
    else:
        parts.append("No scores were recorded with this model.")
    parts.append("## Knowledge and licences")
    if has_knowledge:
        parts.append(
            "This folder holds its graph, and any glossary and corpus. Their licences apply to it."
        )
    elif has_fixed_relations(params):
        relations = markdown_text(", ".join(stored.header.relations))
        parts.append(
            f"It holds no knowledge. Give it a graph whose relations are among: {relations}."
        )
    else:
        parts.append("It holds no knowledge. Give it any graph.")
    parts += [
        "The licences of the two pretrained models and of the training questions apply too.",
        "## Limits",
        "It is for English, and always names an answer, even where no fact supports one.",
    ]
    return "\n\n".join(parts) + "\n"


def _parts(params: ModelParams) -> list[list[str]]:
    def named(name: str) -> str:
        """A folder goes by its last name, so that the card shows no path of its maker's."""
        return markdown_text(Path(name).name if Path(name).is_absolute() else name)

    return [
        ["language model", named(params.lm.name)],
        ["sentence encoder", named(params.sentence_encoder.name)],
        ["graph encoder", named(params.graph.encoder)],
        ["facts read as text, for each choice", str(params.context.facts)],
        ["probabilities", "calibrated on dev" if params.scorer.calibrated else "not calibrated"],
        *[["a control", f"{params.graph.noise:.0%} of its own graph is false"]]
        * bool(params.graph.noise),
        *[["a control", "it reads no fact of any graph"]] * (not params.graph.edges),
        ["seed", str(params.seed)],
    ]

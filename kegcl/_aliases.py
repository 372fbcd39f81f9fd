"""The import paths of earlier releases, and the modules that now hold their names."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Both sides are within kegcl. The private paths are those that released stage scripts import.
_MOVED = {
    "_markdown": "_io.markdown",
    "_official_files": "qa._reading.official_files",
    "_onednn": "_runtime.onednn",
    "_source_files": "_runtime.source_files",
    "artifacts": "_io.artifacts _io.files",
    "cache": "_io.cache",
    "hardware": "_runtime.hardware",
    "knowledge.conceptnet": "knowledge._sources.conceptnet",
    "knowledge.definitions": "knowledge._linking.definitions",
    "knowledge.glossary_sources": "knowledge._sources.glossaries",
    "knowledge.glossary_tables": "knowledge._sources.glossaries",
    "knowledge.graph_sources": "knowledge._sources.graphs",
    "knowledge.graph_tables": "knowledge._sources.graphs",
    "knowledge.grounding": "knowledge._linking.grounding",
    "knowledge.mentions": "knowledge.graph",
    "knowledge.sentences": "text._sentences",
    "knowledge.wiktionary": "knowledge._sources.wiktionary",
    "knowledge.wiktionary_api": "knowledge._sources.wiktionary_api",
    "knowledge.words": "knowledge._linking.words",
    "nn.text_encoder": "text._backbone",
    "pretrained": "text._pretrained",
    "qa._own_encoders": "qa._modeling.own_encoders",
    "qa.answerer": "qa._answering.answerer",
    "qa.answers": "qa._answering.results",
    "qa.batches": "qa._modeling.batches",
    "qa.comparison": "qa._reporting.comparison",
    "qa.context_builder": "qa._prepare.contexts",
    "qa.context_encoding": "qa._prepare.frozen_vectors",
    "qa.context_vectors": "qa._data.contexts",
    "qa.contexts": "qa._data.contexts",
    "qa.datasets": "qa._reading.datasets",
    "qa.describer": "qa._prepare.describing",
    "qa.descriptions": "qa._data.descriptions",
    "qa.evaluation": "qa._modeling.scoring qa._data.predictions",
    "qa.evidence": "qa._data.findings",
    "qa.examples": "qa._modeling.batches",
    "qa.explanation": "qa._answering.explanation",
    "qa.groundings": "qa._data.groundings qa._prepare.grounding",
    "qa.hints": "qa._prepare.hints",
    "qa.model": "qa._modeling.model",
    "qa.model_folder": "qa._modeling.model_folder",
    "qa.model_header": "qa._modeling.model_header",
    "qa.prediction_files": "qa._data.predictions",
    "qa.preflight": "qa._reading.preflight",
    "qa.preprocessing": "qa._prepare.preprocessor",
    "qa.question_files": "qa._reading.question_files",
    "qa.questions": "qa._data.questions",
    "qa.reasoner": "qa._modeling.reasoner",
    "qa.retrieval": "qa._prepare.retrieval",
    "qa.run_records": "qa._modeling.run_records",
    "qa.subgraphs": "qa._data.subgraphs",
    "qa.training": "qa._modeling.training",
    "ragged": "_io.ragged",
    "sift._download": "sift._data.download",
    "sift.analyses": "sift._analysis.inference",
    "sift.efficiency": "sift._analysis.efficiency",
    "sift.efficiency_plot": "sift._analysis.efficiency_plot",
    "sift.glue": "sift._data.glue",
    "sift.labeler": "sift._modeling.labeler",
    "sift.model": "sift._modeling.model",
    "sift.own_tables": "sift._data.own_tables",
    "sift.parse_files": "sift._graphs.parse_files",
    "sift.parser": "sift._parsing.parser",
    "sift.parser_intervals": "sift._parsing.scores",
    "sift.parser_scores": "sift._parsing.scores",
    "sift.parser_training": "sift._parsing.training",
    "sift.parses": "sift._graphs.parses",
    "sift.parsing": "sift._parsing.graph_source",
    "sift.predictions": "sift._modeling.predictions",
    "sift.probing": "sift._analysis.probing",
    "sift.tasks": "sift._data.tasks",
    "sift.trained_model": "sift._modeling.trained_model",
    "training.curves": "training.history",
}
ALIASES = {f"kegcl.{old}": [f"kegcl.{each}" for each in new.split()] for old, new in _MOVED.items()}


class AliasImporter:
    """An old path is its new module itself or, where it was split, a view of the parts."""

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in ALIASES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return _Parts(spec.name) if len(ALIASES[spec.name]) > 1 else None

    def exec_module(self, module: ModuleType) -> None:
        if "stages._stage" in sys.modules:  # a released project's scripts leave printing to kegcl
            import_module("kegcl._runtime.messages").show_messages()
        if not isinstance(module, _Parts):
            sys.modules[module.__name__] = import_module(*ALIASES[module.__name__])


class _Parts(ModuleType):
    """A part is imported when a name is first looked for in it, since it may need spaCy."""

    def __dir__(self) -> list[str]:
        return [name for part in ALIASES[self.__name__] for name in vars(import_module(part))]

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        for part in map(import_module, () if name.startswith("__") else ALIASES[self.__name__]):
            if hasattr(part, name):
                return getattr(part, name)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

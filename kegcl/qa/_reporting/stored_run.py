"""One split of the last run, read back from the pipeline's files."""

from pathlib import Path
from typing import NamedTuple

from kegcl import paths
from kegcl.errors import KegclError
from kegcl.qa._data.findings import OUT_OF_STEP, Findings, stored_findings
from kegcl.qa._modeling.batches import Examples
from kegcl.qa._modeling.model import KegclModel
from kegcl.qa._modeling.model_folder import refuse_shuffled, scoring_model
from kegcl.qa._modeling.stored_examples import load_splits


class StoredRun(NamedTuple):
    """`findings` and `examples` hold the same questions, in the same order."""

    model: KegclModel
    findings: Findings
    examples: Examples


def load_run(split: str) -> StoredRun:
    refuse_shuffled(model := scoring_model(paths.MODEL, None))
    findings = stored_findings(Path(), split)
    if not findings.questions:
        raise KegclError(f"the run has no {split} questions")
    is_fixed = model.reasoner and model.params.graph.relations == "fixed"
    if is_fixed and model.relations != findings.graph.relations:
        raise KegclError(OUT_OF_STEP)
    return StoredRun(model, findings, *load_splits(model.params, split))

"""The `read_corpus` stage."""

from pathlib import Path
from typing import TYPE_CHECKING

from kegcl import paths
from kegcl._runtime.messages import inform
from kegcl.knowledge._corpus import Corpus
from kegcl.knowledge._sources.corpora import configured_sentences
from kegcl.params import Params

if TYPE_CHECKING:
    from kegcl._runtime.hardware import Device


def read_corpus(params: Params, project: Path = Path(), *, device: "Device" = None) -> None:
    """Cut the corpus into sentences, and index them by words and vectors."""
    encoder = None
    if sentences := configured_sentences(params.sources.corpus):
        from kegcl.text._sentences import SentenceEncoder

        inform(f"{len(sentences):,} sentences.")
        name, precision = params.sentence_encoder.name, params.sentence_encoder.precision
        encoder = SentenceEncoder(name, device=device, _precision=precision)
    Corpus.of(sentences, encoder).save(project / paths.CORPUS)

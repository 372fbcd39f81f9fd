"""Syntactic trees from a spaCy pipeline."""

from collections.abc import Sequence

from kegcl._progress import progress
from kegcl.errors import KegclError, first_line
from kegcl.sift.parses import Arc, Parse


class SpacyParser:
    def __init__(self, pipeline: str) -> None:
        import spacy

        try:
            self._nlp = spacy.load(pipeline, exclude=["ner", "lemmatizer"])
        except OSError as error:
            raise KegclError(f"parsing.spacy_pipeline: {first_line(error)}") from None
        if "parser" not in self._nlp.pipe_names:
            raise KegclError(f"parsing.spacy_pipeline: {pipeline} has no parser")

    def parse(self, texts: Sequence[str]) -> list[Parse]:
        documents = progress(self._nlp.pipe(texts), label="Parsing", unit="texts", total=len(texts))
        return [
            Parse(
                each.text,
                [(word.idx, word.idx + len(word)) for word in each],
                [Arc(word.head.i, word.i, word.dep_) for word in each if word.head.i != word.i],
                [word.i for word in each if word.head.i == word.i],
            )
            for each in documents
        ]

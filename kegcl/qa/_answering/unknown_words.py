"""The words of a question that the graph has nothing to say about."""

from collections.abc import Sequence

from spacy.lang.en.stop_words import STOP_WORDS

from kegcl.knowledge._linking.function_words import FUNCTION_WORDS
from kegcl.knowledge._linking.tokens import text_tokens
from kegcl.knowledge._linking.word_index import text_terms
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import relation_text
from kegcl.qa._data.findings import Evidence, Span

_STEM = 5


def unknown_words(evidence: Evidence, graph: KnowledgeGraph) -> list[str]:
    """As they were typed. A word of a relation's name, or of a sentence found, is known."""
    texts = [*map(relation_text, graph.merges)]
    texts += [each.text for choice in evidence.choices for each in choice.sentences]
    known = {term[:_STEM] for term in text_terms(" ".join(texts))}
    found = _outside(evidence.text, evidence.spans)
    found += [word for each in evidence.choices for word in _outside(each.text, each.spans)]
    return [
        word
        for word in dict.fromkeys(found)
        if not known & {each[:_STEM] for each in text_terms(word)}
    ]


def _outside(text: str, spans: Sequence[Span]) -> list[str]:
    return [
        text[each.start : each.end]
        for each in text_tokens(text)
        if each.is_word
        and each.may_start
        and each.key not in STOP_WORDS
        and each.key not in FUNCTION_WORDS
        if not any(span.start <= each.start < span.end for span in spans)
    ]

"""What routes start from, and the concepts that a name stands for."""

from collections.abc import Collection, Sequence

from kegcl.knowledge._spelling import plain_name
from kegcl.knowledge.graph import KnowledgeGraph, Mention, outermost
from kegcl.knowledge.terms import bare_name
from kegcl.qa._data.groundings import Grounding, main_concepts

_MOST_TOPICS = 8


def topics(graph: KnowledgeGraph, text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """The longest few of a question's mentions that lie within no other, longest first.

    A proper name has no other forms: where the graph has Beaches, that is not also The Beach.
    """
    found = outermost(mentions)
    exact = {
        (start, end): named(graph, [text[start:end]]) for start, end in _proper_names(text, found)
    }
    spelt = {each[1:] for each in found if each.concept in exact.get(each[1:], ())}
    kept = [each for each in found if each[1:] not in spelt or each.concept in exact[each[1:]]]
    return sorted(kept, key=lambda each: each.start - each.end)[:_MOST_TOPICS]


def for_routes(graph: KnowledgeGraph, text: str, grounding: Grounding) -> Grounding:
    """With only the question's topics, and of each choice what stands for most of it."""
    mains = ((each, main_concepts(each)) for each in grounding.choices)
    choices = [[m for m in each if m.concept in main] for each, main in mains]
    return Grounding(grounding.id, topics(graph, text, grounding.question), choices)


def named(graph: KnowledgeGraph, names: Collection[str]) -> set[int]:
    """The concepts that go by any of these names."""
    spelt = {each for name in names for each in (name.replace(" ", "_"), plain_name(name))}
    found = {graph._numbers[name] for name in spelt if name in graph._numbers}
    return found.union(
        *(graph._also_named.get(name, []) for name in spelt if bare_name(name) == name)
    )


def _proper_names(text: str, mentions: Sequence[Mention]) -> set[tuple[int, int]]:
    """A capital says nothing where a sentence starts, or where every word has one."""
    if not any(map(str.islower, text.split())):
        return set()
    return {
        (start, end)
        for _, start, end in mentions
        if text[start].isupper() and text[:start].rstrip()[-1:] not in ".?!:"
    }

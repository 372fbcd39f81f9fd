"""Finding a graph's concepts by any of their names."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import Any, Self

from kegcl.knowledge.graph import KnowledgeGraph, Mention
from kegcl.knowledge.terms import term_text


class GraphMatcher:
    """A mention of an alias, or of a name that several things share, finds all that it stands for.

    `new_matcher` makes a `ConceptMatcher` for some names.
    """

    def __init__(self, graph: KnowledgeGraph, new_matcher: Callable[[Sequence[str]], Any]) -> None:
        self._count, self._new_matcher, self._added = len(graph.concepts), new_matcher, None
        names, self._meanings = graph.concepts, dict[int, list[int]]()
        if also := graph._also_named:
            self._told_apart = {
                term_text(name): at for at, name in enumerate(names) if name.endswith("⟩")
            }
            names = ["" if name.endswith("⟩") else name for name in names]
            for name, concepts in also.items():
                if (at := graph._numbers.get(name)) is None:
                    self._meanings[len(names)] = concepts
                    names.append(name)
                else:
                    self._meanings[at] = [at, *concepts]
        self._matcher = new_matcher(names)

    def after_edits(self, graph: KnowledgeGraph) -> Self:
        """For a graph that has this one's concepts, and then a few more."""
        edited, added = copy(self), graph.concepts[self._count :]
        edited._added = self._new_matcher(added) if added else None
        return edited

    def find(self, texts: Sequence[str], *, rescue_stop_words: bool) -> Iterator[list[Mention]]:
        found = self._matcher.find(texts, rescue_stop_words=rescue_stop_words)
        if self._meanings:
            found = map(self._meant, texts, found)
        if self._added is None:
            return found
        more = self._added.find(texts, rescue_stop_words=rescue_stop_words)
        return map(self._joined, found, more)

    def _meant(self, text: str, mentions: list[Mention]) -> list[Mention]:
        if text.endswith("⟩") and (exact := self._told_apart.get(text)) is not None:
            return [Mention(exact, 0, len(text))]
        meant = (
            Mention(concept, start, end)
            for name, start, end in mentions
            for concept in self._meanings.get(name, [name])
        )
        return list(dict.fromkeys(meant))

    def _joined(self, mentions: list[Mention], more: list[Mention]) -> list[Mention]:
        added = [Mention(self._count + at, start, end) for at, start, end in more]
        return sorted(mentions + added, key=lambda each: (each.start, each.end))

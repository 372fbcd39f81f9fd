"""The choices that a graph offers for a question that has none."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kegcl.knowledge._reach import reaches
from kegcl.knowledge.graph import KnowledgeGraph
from kegcl.knowledge.terms import bare_name, term_text
from kegcl.qa._data.questions import Question
from kegcl.qa._prepare.grounding import Grounder
from kegcl.qa._prepare.topics import named, topics
from kegcl.qa._reading.choices import choice_letters

#: The most groups that a question's candidates are drawn from.
MAX_GROUPS = 300
_MEMBERS_COUNTED = 50


class Candidates(NamedTuple):
    """Concepts in groups. Those of a group are reached from one topic by the same relations.

    So a question fits all of a group about alike, and its first member can stand for it. That is
    one which the fewest other groups hold.
    """

    graph: KnowledgeGraph
    groups: list[list[int]]
    #: The relations on the way to each group.
    relations: list[set[int]]

    def question(self, asked: Question, concepts: Iterable[int]) -> Question:
        choices = [term_text(self.graph.concepts[each]) for each in dict.fromkeys(concepts)]
        return replace(asked, choices=choices, labels=[*map(choice_letters, range(len(choices)))])

    def for_training(
        self, asked: Question, answers: Sequence[str], *, choices: int, draw: random.Random
    ) -> tuple[Question, int] | None:
        """An answer from the group that fits `answers` best, among wrong members of other groups.

        Half of those are the easiest to mistake for it: their routes have the same relations.
        None where no candidate is right, or none is wrong.
        """
        right = named(self.graph, answers)
        shared = [len(right.intersection(group)) for group in self.groups]
        fit = [
            count / (len(group) + len(right))
            for count, group in zip(shared, self.groups, strict=True)
        ]
        if not any(shared):
            return None
        best = fit.index(max(fit))
        # The rest of that group may be right too, where a list of answers is not whole.
        unsure, own, likeness = (
            right.union(self.groups[best]),
            self.relations[best],
            dict[int, float](),
        )
        for group, relations in zip(self.groups, self.relations, strict=True):
            if (member := next((at for at in group if at not in unsure), None)) is not None:
                likeness.setdefault(member, len(own & relations) / len(own | relations))
        if not (wrong := draw.sample([*likeness], len(likeness))):
            return None
        alike = sorted(wrong, key=lambda each: -likeness[each])[: choices // 2]
        offered = [*dict.fromkeys(alike + wrong)][: choices - 1]
        draw.shuffle(offered)
        answer = draw.choice([each for each in self.groups[best] if each in right])
        offered.insert(position := draw.randint(0, len(offered)), answer)
        return self.question(asked, offered), position


def find_candidates(
    graph: KnowledgeGraph, grounder: Grounder, questions: Sequence[Question], routes: int
) -> Iterator[Candidates]:
    """Within `retrieve.routes` facts of each question's topics, or within one."""
    texts = [each.text for each in questions]
    for text, mentions in zip(texts, grounder.mentions(texts), strict=True):
        starts = [*dict.fromkeys(each.concept for each in topics(graph, text, mentions))]
        found = reaches(graph, starts, routes or 1, most=MAX_GROUPS)
        held = Counter(at for each in found for at in each.ends[:_MEMBERS_COUNTED].tolist())
        groups, relations = [], []
        for _, steps, ends in found:
            members = ends.tolist()
            if first := [at for at in members[:_MEMBERS_COUNTED] if bare_name(graph.concepts[at])]:
                groups.append(sorted(first, key=held.__getitem__) + members[_MEMBERS_COUNTED:])
                relations.append({step // 2 for step in steps})
        yield Candidates(graph, groups, relations)

"""Questions that follow one or two facts from a topic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from kegcl.qa._generating.wording import Step, Wording
from kegcl.qa._generating.worlds import WordedFact

#: A relation, and whether it is followed to its wording's tail.
_Way = tuple[Wording, bool]
# A question with more answers asks about a hub, and says little.
_MOST_ANSWERS, _TRIES = 200, 1000
_TWO_HOP_SHARE, _INTRODUCED_SHARE, _LEAD_IN_SHARE = 0.45, 0.3, 0.08
_LEAD_INS = ("do you know", "could you say", "I wonder", "I would like to know", "remind me", "so")


def asked_questions(
    facts: Sequence[WordedFact], hops: int, draw: Random
) -> Iterator[tuple[str, list[str]]]:
    """Each with all its answers. They end only where no new one can be found."""
    ways = defaultdict[str, dict[_Way, list[str]]](lambda: defaultdict(list))
    for head, _, tail, wording, is_upright in facts:
        ways[head][wording, is_upright].append(tail)
        ways[tail][wording, not is_upright].append(head)
    things, seen, failures = list(ways), set[str](), 0
    while failures < _TRIES:
        topic, failures = draw.choice(things), failures + 1
        first = draw.choice(list(ways[topic]))
        step, answers = Step(first[0], seeks_tail=first[1], draw=draw), ways[topic][first]
        given = step.introduced("\0") if draw.random() < _INTRODUCED_SHARE else "\0"
        if hops > 1 and draw.random() < _TWO_HOP_SHARE:
            second = draw.choice(list(ways[draw.choice(answers)]))
            answers = [
                end for each in answers[:_MOST_ANSWERS] for end in ways[each].get(second, [])
            ]
            is_back = second == (first[0], not first[1])
            answers = [each for each in answers if each != topic] if is_back else answers
            text = Step(second[0], seeks_tail=second[1], draw=draw).question(
                step.description(given)
            )
            text = step.question_of_fellows(given) if is_back and draw.random() < 0.7 else text
        else:
            text = step.question(given)
        text = f"{draw.choice(_LEAD_INS)}, {text}" if draw.random() < _LEAD_IN_SHARE else text
        text = text[0].upper() + text[1:] + "?" if draw.random() < 0.5 else text
        text, answers = text.replace("\0", topic), [*dict.fromkeys(answers)]
        if 0 < len(answers) <= _MOST_ANSWERS and text not in seen:
            seen.add(text)
            failures = 0
            yield text, answers

"""Evidence and explanations as lines for a person to read."""

from collections import Counter
from collections.abc import Iterator
from textwrap import shorten

from kegcl.qa._answering.results import Explanation, FactPath
from kegcl.qa._data.descriptions import Definition
from kegcl.qa._data.findings import ChoiceEvidence, Evidence, Span

_BAR_WIDTH, _DEFINITION_WIDTH = 20, 160


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    answer, evidence = explanation.answer, explanation.evidence
    width = min(30, max(len(choice.text) for choice in evidence.choices))
    yield evidence.text
    yield ""
    for at, choice in enumerate(evidence.choices):
        mark, probability = "▶" if at == answer.index else " ", answer.probabilities[at]
        bar = "█" * round(probability * _BAR_WIDTH)
        yield f"{mark} {choice.label}  {choice.text:<{width}}  {probability:6.1%}  {bar}".rstrip()

    yield ""
    if paths := explanation.paths[answer.index]:
        yield f"Paths to {answer.text}, and its probability without each:"
        yield from (f"  {path.probability_without:6.1%}  {path}{_sources(path)}" for path in paths)
    elif any(choice.nodes for choice in evidence.choices):
        yield f"No path to {answer.text} is shown: none was found that raises its score."
    else:
        yield "The answer rests on the text alone."
    if explanation.sentences and (cited := explanation.sentences[answer.index]):
        yield from ["", f"Sentences for {answer.text}, and its probability without each:"]
        yield from (f"  {s.probability_without:6.1%}  {s.text}  [{s.source}]" for s in cited)

    definitions = [evidence.definition, *(choice.definition for choice in evidence.choices)]
    if used := list(dict.fromkeys(_defined(each) for each in definitions if each)):
        yield from ["", "Definitions:", *(f"  {line}" for line in used)]


def evidence_lines(evidence: Evidence, *, facts: int) -> Iterator[str]:
    """With up to `facts` facts of each subgraph."""
    yield evidence.text
    yield from _text_lines(evidence.spans, evidence.definition)
    for choice in evidence.choices:
        yield from ["", f"{choice.label}  {choice.text}"]
        yield from _text_lines(choice.spans, choice.definition)
        yield from _subgraph_lines(choice, facts)
        yield from (f"  sentence  {each.text}  [{each.source}]" for each in choice.sentences)


def _sources(path: FactPath) -> str:
    names = dict.fromkeys(fact.source for fact in path.facts if fact.source)
    return f"  [{', '.join(names)}]" if names else ""


def _text_lines(spans: list[Span], definition: Definition | None) -> Iterator[str]:
    named = (
        span.text
        if span.concepts == [span.text.lower()]
        else f"{span.text} ({', '.join(span.concepts)})"
        for span in spans
    )
    yield f"  grounded  {'; '.join(dict.fromkeys(named)) or 'nothing'}"
    yield f"  defined   {_defined(definition) if definition else 'nothing'}"


def _subgraph_lines(choice: ChoiceEvidence, limit: int) -> Iterator[str]:
    kind = {node.concept: node.type for node in choice.nodes}
    counts = Counter(kind.values())
    yield (
        f"  subgraph  concepts: {counts['question']} question, {counts['bridge']} bridge, "
        f"{counts['answer']} answer; facts: {len(choice.facts)}"
    )
    # Facts that join two types of node come first, and of those, the ones nearest the answer.
    order = [{"question", "answer"}, {"bridge", "answer"}, {"question", "bridge"}]

    def rank(head: str, tail: str) -> int:
        ends = {kind[head], kind[tail]}
        return order.index(ends) if ends in order else len(order)

    facts = sorted(choice.facts, key=lambda fact: rank(fact.head, fact.tail))
    yield from (f"            {fact}" for fact in facts[:limit])
    if len(facts) > limit:
        yield f"            and {len(facts) - limit} more (--facts N)"


def _defined(definition: Definition) -> str:
    return f"{definition.headword}: {shorten(definition.text, _DEFINITION_WIDTH, placeholder=' …')}"

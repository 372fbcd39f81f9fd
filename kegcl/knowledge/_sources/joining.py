"""One graph from what several files say.

A thing is an identifier or a plain name, wherever it occurs. An identifier that alone has its name
is also the thing that other files call by that name. Identifiers that share a name stay apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from kegcl._io.reading.plain_tables import map_distinct
from kegcl._runtime.messages import listed, note, warn
from kegcl.errors import InputError
from kegcl.knowledge._sources.graph_names import concept_names
from kegcl.knowledge._sources.statements import ID, Statements, Thing, plain_id
from kegcl.knowledge._spelling import plain_name
from kegcl.knowledge.graph import MAX_RELATIONS, KnowledgeGraph, Merge, build_graph, relation_key
from kegcl.knowledge.terms import bare_name, relation_text, told_apart
from kegcl.params import KnowledgeParams

_ENDS = ("head", "tail")


def join(
    files: Sequence[Statements],
    params: KnowledgeParams,
    origin: Path,
    known: Mapping[str, Merge] | None = None,
) -> tuple[KnowledgeGraph, pa.Table]:
    """The graph, and its facts in the files' order. `origin` stands for them all in messages.

    A relation among `known` is spelt and merged as it is there.
    """
    things = _all_things(files)
    own = {at: _marked(each, things) for at, each in enumerate(files) if each.merges is None}
    used = _distinct_ends(list(own.values())).to_pylist()
    name_of = _concept_names(used, things, origin)
    _report_unused(files, things, name_of, list(own.values()))
    if nameless := [
        text[1:] for text in used if text[0] == ID and _called(text, things) == text[1:]
    ]:
        warn(f"{origin}: no file names {len(nameless):,} of its ids: {listed(nameless, most=3)}")
    relations = _Relations(files, things, known or {})
    tables = []
    for at, file in enumerate(files):
        facts = own.get(at, file.facts)
        if at in own:
            changes = dict.fromkeys(_ENDS, name_of.__getitem__) | {"relation": relations.spelling}
            changed = {role: map_distinct(facts[role], change) for role, change in changes.items()}
            facts = pa.table(changed | {"weight": facts["weight"]}).select(facts.column_names)
        source = pa.DictionaryArray.from_arrays(pa.repeat(0, len(facts)), [file.path.name])
        tables.append(facts.append_column("source", source))
    if not (facts := pa.concat_tables(tables)).num_rows:
        raise InputError(origin, "holds no edges")
    if len({merge.relation for merge in relations.merges.values()}) > MAX_RELATIONS:
        raise InputError(origin, f"has more relations than the limit of {MAX_RELATIONS:,}")
    graph = build_graph(facts, relations.merges, params)
    synonyms = [pair for at in own for pair in _synonyms(tables[at], params)]
    return _with_details(graph, things, name_of, synonyms), facts


class _Relations:
    """Those that differ only in case, spaces or underscores are one, as it was first spelt."""

    def __init__(
        self, files: Sequence[Statements], things: dict[str, Thing], known: Mapping[str, Merge]
    ) -> None:
        self._things, self._known = things, known
        self.merges = {name: each for file in files for name, each in (file.merges or {}).items()}
        self._spelt = {relation_key(name): name for name in (*known, *self.merges)}

    def spelling(self, text: str) -> str:
        name = _called(text, self._things) or text[1:]
        name = relation_text(name) if text.startswith(ID) else name
        name = self._spelt.setdefault(relation_key(name), name)
        self.merges.setdefault(name, self._known.get(name, Merge(relation_key(name))))
        return name


def _all_things(files: Sequence[Statements]) -> dict[str, Thing]:
    things: dict[str, Thing] = {}
    for file in files:
        for identifier, thing in file.things.items():
            if (known := things.setdefault(identifier, thing)) is thing:
                continue
            if (
                identifier.isdigit()
                and known.names
                and thing.names[:1] not in ([], known.names[:1])
            ):
                problem = f"the id {identifier} is {thing.names[0]!r:.60} here, and"
                raise InputError(
                    file.path, f"{problem} {known.names[0]!r:.60} in another file; renumber one"
                )
            things[identifier] = Thing(
                known.names + thing.names,
                known.aliases + thing.aliases,
                known.definition or thing.definition,
                known.otherwise or thing.otherwise,
            )
    return things


def _marked(file: Statements, things: dict[str, Thing]) -> pa.Table:
    """A table's texts are identifiers if it names some, or if most of its heads have a name."""
    facts = file.facts
    if not (file.may_be_coded and things and facts.num_rows):
        return facts
    heads = pc.unique(facts["head"]).to_pylist()
    if not file.things and 2 * sum(plain_id(each) in things for each in heads) <= len(heads):
        return facts

    def mark(text: str) -> str:
        return next((ID + each for each in (text, plain_id(text)) if each in things), text)

    changed = {role: map_distinct(facts[role], mark) for role in ("head", "relation", "tail")}
    return pa.table(changed | {"weight": facts["weight"]})


def _distinct_ends(tables: Sequence[pa.Table]) -> pa.Array:
    chunks = [chunk for each in tables for end in _ENDS for chunk in each[end].chunks]
    return pc.unique(pa.chunked_array(chunks, pa.string()))


def _called(text: str, things: dict[str, Thing]) -> str:
    if not text.startswith(ID):
        return text
    thing = things.get(text[1:]) or Thing()
    return next(iter(thing.names), text[1:] if thing.otherwise is None else thing.otherwise)


def _concept_names(used: list[str], things: dict[str, Thing], origin: Path) -> dict[str, str]:
    called = [_called(text, things) for text in used]
    distinct = [*filter(None, dict.fromkeys(called))]
    of_ids = {name for text, name in zip(used, called, strict=True) if text.startswith(ID)}
    names = concept_names(distinct, origin, of_ids=of_ids)
    spelt = dict(zip(distinct, names, strict=True)) | {"": ""}
    name_of = dict(zip(used, map(spelt.__getitem__, called), strict=True))
    sharing = defaultdict(list)
    for text in (text for text in used if text.startswith(ID)):
        sharing[name_of[text]].append(text)
    for name, texts in sharing.items():
        if len(texts) > 1 or not name:
            short = [re.split("[/#]", text[1:].rstrip("/#"))[-1] for text in texts]
            counts = Counter(short)
            for text, each in zip(texts, short, strict=True):
                mark = each if counts[each] == 1 else text[1:]
                name_of[text] = told_apart(name, re.sub("[⟨⟩_]", "-", mark))
    return name_of


def _report_unused(
    files: Sequence[Statements],
    things: dict[str, Thing],
    name_of: dict[str, str],
    tables: Sequence[pa.Table],
) -> None:
    relations = {name for each in tables for name in pc.unique(each["relation"]).to_pylist()}
    for file in files:
        named = [at for at, thing in file.things.items() if thing.names]
        unused = [at for at in named if ID + at not in name_of and ID + at not in relations]
        if unused:
            say = warn if len(unused) == len(named) else note
            say(
                f"{file.path}: {len(unused):,} of its {len(named):,} named ids are in no edge, and "
                f"are left out: {listed(unused, most=3)}"
            )


def _synonyms(facts: pa.Table, params: KnowledgeParams) -> list[tuple[str, str]]:
    keys = set(map(relation_key, params.synonyms))
    names = [
        each for each in pc.unique(facts["relation"]).to_pylist() if relation_key(each) in keys
    ]
    rows = facts.filter(pc.is_in(facts["relation"], pa.array(names, pa.string())))
    return list(zip(rows["head"].to_pylist(), rows["tail"].to_pylist(), strict=True))


def _with_details(
    graph: KnowledgeGraph,
    things: dict[str, Thing],
    name_of: dict[str, str],
    synonyms: list[tuple[str, str]],
) -> KnowledgeGraph:
    others, definitions = defaultdict[str, set[str]](set), {}
    for identifier, thing in things.items():
        if name := name_of.get(ID + identifier):
            others[name].update(map(plain_name, thing.names[1:] + thing.aliases))
            if thing.definition:
                definitions[graph._numbers[name]] = thing.definition
    for one, other in synonyms:
        others[one].add(bare_name(other))
        others[other].add(bare_name(one))
    aliases = {
        graph._numbers[name]: kept
        for name, each in others.items()
        if (kept := sorted(each - {bare_name(name), ""}))
    }
    return replace(graph, aliases=aliases, definitions=definitions)

"""Tables that name a graph's identifiers, and Neo4j's two kinds of export."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from kegcl._io.reading.lines import top_lines
from kegcl._io.reading.records import Columns, Record, field_key
from kegcl._io.reading.tables import read_table
from kegcl._runtime.messages import listed, note
from kegcl.errors import InputError
from kegcl.knowledge._sources.graph_columns import has_ends
from kegcl.knowledge._sources.statements import (
    ID,
    IS_A,
    MAX_DEFINITION_CHARACTERS,
    Statements,
    Thing,
    fact_table,
    plain_id,
)
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS

_IDS = (
    "id",
    "identifier",
    "nodeid",
    "entityid",
    "qid",
    "key",
    "code",
    "uri",
    "iri",
    "node",
    "entity",
)
_NAMES = ("name", "title", "label", "preflabel", "nodename", "entityname", "text")
_ALIASES = ("aliases", "alias", "synonyms", "synonym", "altlabel", "altlabels")
_DEFINITIONS = ("definition", "description", "gloss")
_CLASSES = (":label", "labels", "type", "class", "category", "kind")
# neo4j-admin's header: movieId:ID(Movie), year:int, genres:string[], :START_ID(Person), :TYPE.
_TYPED = re.compile(r"(?i)([^\t;|,\"]*?):(ID|START_ID|END_ID)(?:\(([^)]*)\))?(?=[\t;|,\"{\s]|$)")
_APOC = re.compile(r"(?i)(?=.*\b_labels\b)(?=.*\b_start\b)(?=.*\b_end\b).*\b_id\b")

_Fact = tuple[str, str, str, float]


def read_neo4j(path: Path) -> Statements | None:
    """None unless the header is neo4j-admin's, or that of APOC's single file."""
    for _, line in top_lines(path):
        typed = {each[2].upper(): each for each in _TYPED.finditer(line[:10_000])}
        keys = {role: (field_key(each[0]),) for role, each in typed.items()}
        # Each space numbers its nodes anew.
        spaces = {role: f"{each[3]}:" if each[3] else "" for role, each in typed.items()}
        if typed.keys() >= {"START_ID", "END_ID"}:
            return _relationships(path, keys["START_ID"], keys["END_ID"], spaces)
        if "ID" in typed and len(re.findall("[\t;|,]", line)):
            nodes = _Nodes(path, keys["ID"], spaces["ID"], is_neo4j=True)
            return nodes.statements(read_table(path, nodes.columns))
        if _APOC.match(line[:10_000]):
            nodes = _Nodes(path, ("id",), "", is_neo4j=True, has_edges=True)
            return nodes.statements(read_table(path, nodes.columns))
    return None


def read_node_table(path: Path) -> Statements | None:
    """None unless it has a header with an id and a name, and no ends of an edge."""
    nodes = _Nodes(path, _IDS, "", is_neo4j=False)
    names = {**nodes.columns.names, "name": _NAMES}
    columns = replace(nodes.columns, names=names, required=("id", "name"))
    first = None
    with suppress(InputError):
        first = next(records := read_table(path, columns), None)
    if first is None or has_ends(first.fields):
        return None
    return nodes.statements(chain([first], records))


def read_bare_names(path: Path) -> Statements | None:
    """None unless each of its first lines is an identifier, a tab and a name."""
    if {line.strip().count("\t") for _, line in top_lines(path)} != {1}:
        return None
    nodes = _Nodes(path, ("id",), "", is_neo4j=False)
    columns = replace(nodes.columns, unnamed_order=("id", "name"), verbatim=True, header=False)
    return nodes.statements(read_table(path, columns))


def _relationships(
    path: Path, start: tuple[str], end: tuple[str], spaces: dict[str, str]
) -> Statements:
    columns = Columns(names={"start": start, "end": end}, required=("start", "end"))

    def fact(record: Record) -> _Fact:
        head, tail = (_text(record, keys[0], "an end") for keys in (start, end))
        # neo4j-admin can be told a whole file's type, which then is usually in its name.
        named = "type" in record.fields
        relation = _text(record, "type", "the type") if named else path.name.partition(".")[0]
        return ID + spaces["START_ID"] + head, relation, ID + spaces["END_ID"] + tail, 1.0

    return Statements(path, fact_table(map(fact, read_table(path, columns))))


class _Nodes:
    """A column that is no id, name, alias or definition gives a fact about its row's node."""

    def __init__(
        self,
        path: Path,
        ids: tuple[str, ...],
        space: str,
        *,
        is_neo4j: bool,
        has_edges: bool = False,
    ) -> None:
        self._path, self._ids, self._space, self._is_neo4j = path, ids, space, is_neo4j
        self.columns = Columns(names={"id": ids}, required=("id",), spellings={})
        self._as_facts: dict[str, None] = {}
        self._things, self._has_edges = dict[str, Thing](), has_edges

    def statements(self, records: Iterable[Record]) -> Statements:
        facts = fact_table(fact for record in records for fact in self._read(record))
        if self._as_facts:
            note(f"{self._path}: columns that are read as facts: {listed(self._as_facts, most=12)}")
        return Statements(self._path, facts, self._things)

    def _read(self, record: Record) -> Iterator[_Fact]:
        id_key = next((key for key in self._ids if key in record.fields), self._ids[0])
        spelt = self.columns.spellings or {}
        if self._has_edges and (record.fields.get("start") or "").strip():
            head, relation, tail = (
                _text(record, key, f"_{key}") for key in ("start", "type", "end")
            )
            yield ID + head, relation, ID + tail, 1.0
            return
        identifier = self._space + _text(record, id_key, "the id")
        cells = {
            self._heading(spelt.get(key, key)): value
            for key, value in record.fields.items()
            if key and key != id_key
        }
        by_key = {
            heading if heading == ":label" else field_key(heading): heading for heading in cells
        }
        name = next((by_key[key] for key in _NAMES if key in by_key), None)
        thing = self._things.setdefault(identifier, Thing())
        for key, heading in by_key.items():
            is_list = key in (*_ALIASES, *_CLASSES) or heading.endswith("[]")
            limit = MAX_DEFINITION_CHARACTERS if key in _DEFINITIONS else MAX_TERM_CHARACTERS
            texts = self._texts(record, cells[heading], heading, is_list=is_list, limit=limit)
            if heading == name:
                if texts and thing.names and texts != thing.names:
                    raise record.error(f"the id {identifier!r:.60} already has another name")
                thing.names = texts or thing.names
            elif key in _ALIASES:
                thing.aliases += texts
            elif key in _DEFINITIONS:
                thing.definition = thing.definition or next(iter(texts), None)
            else:
                relation = IS_A if key in _CLASSES else heading.removesuffix("[]")
                self._as_facts[heading] = None
                yield from ((ID + identifier, relation, text, 1.0) for text in texts)

    def _heading(self, spelt: str) -> str:
        """Without neo4j-admin's type, but for the mark of a list."""
        name, _, kind = spelt.strip().partition(":") if self._is_neo4j else (spelt.strip(), "", "")
        return ":label" if kind.upper() == "LABEL" else name + "[]" * kind.endswith("[]")

    def _texts(
        self, record: Record, cell: object, heading: str, *, is_list: bool, limit: int
    ) -> list[str]:
        if isinstance(cell, str) and is_list:
            cell = re.split("[;|:]" if heading.lower() == "_labels" else "[;|]", cell)
        found = (
            record.text(each, heading, limit=MAX_DEFINITION_CHARACTERS)
            for each in (cell if isinstance(cell, list) else [cell])
        )
        texts = [text for text in found if text]
        if any(len(text) > limit for text in texts):
            note(f"{record.place}: {heading} is left out, as over {limit:,} characters")
        return [text for text in texts if len(text) <= limit]


def _text(record: Record, key: str, what: str) -> str:
    return plain_id(record.required_text(record.fields.get(key), what, limit=MAX_TERM_CHARACTERS))

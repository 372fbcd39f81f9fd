"""Which columns of a user's graph hold the head, the relation, the tail and the weight."""

import re
from collections.abc import Container
from functools import lru_cache

from kegcl._io.reading.records import Columns, Record, column_key, label_key
from kegcl._runtime.messages import listed, note
from kegcl.params import _KnowledgeColumns

ROLES = ("head", "relation", "tail")
REMEDY = (
    "say which column is which in knowledge.columns, by name or position, "
    "such as {head: 1, relation: 2, tail: 3}"
)

# The first two pairs can mean nothing else. "source" may be a citation, and "start" a year.
_ENDS = [
    *(("head", "tail"), ("subject", "object"), ("start", "end"), ("from", "to")),
    *(("source", "target"), ("h", "t"), ("node1", "node2"), ("entity1", "entity2")),
    ("startid", "endid"),
]
_PLAIN_RELATIONS = ("relation", "predicate", "rel", "relationship")
_NAMES = {
    "head": tuple(head for head, _ in _ENDS),
    "relation": (*_PLAIN_RELATIONS, "type", "r", "label"),
    "tail": tuple(tail for _, tail in _ENDS),
    "weight": ("weight",),
}
# Benchmarks of triple classification say in such a column whether a row is true.
_TRUTH_NAMES = ("label", "truth", "istrue")
# Beside a column of identifiers, as KGTK's "node1;label" is beside "node1".
_NAMING = ("label", "name")
_UNMISTAKABLE = {*_ENDS[0], *_ENDS[1], *_PLAIN_RELATIONS}
_HEADER_WORD = re.compile(
    rf"({'|'.join(name for names in _NAMES.values() for name in names)}|entity|node|concept|term"
    r"|src|dst|dest|edge|link|property|subj|pred|obj|col|column|e|s|p|o)"
    r"(entity|node|concept)?(id|name|label|type|text|[0-9ab])?"
)


class GraphColumns:
    def __init__(self, given: _KnowledgeColumns | None) -> None:
        given = given or _KnowledgeColumns()
        self.given = {role: column_key(at) for role in _NAMES if (at := getattr(given, role))}
        self._names = {
            role: (self.given[role],)
            if role in self.given
            else tuple(name for name in names if name not in self.given.values())
            for role, names in _NAMES.items()
        }
        self.columns = Columns(
            names=self._names,
            required=(*ROLES, *self.given.keys() - ROLES),
            unnamed_order=() if self.given else (*_NAMES,),
            header=given.header,
            is_header=_is_header,
            reads=lambda key: key in _TRUTH_NAMES or key.endswith(_NAMING),
            remedy=REMEDY,
        )
        self._keys = lru_cache(64)(self._choose)
        self._noted = False

    def keys(self, record: Record) -> list[str]:
        """Of the head, the relation, the tail and the weight."""
        try:
            keys = self._keys(tuple(record.fields))
        except ValueError as error:
            raise record.error(f"{error}; {REMEDY}") from None
        if not self._noted and (
            unread := [
                key
                for key in record.fields
                if key and key not in (*keys, *self.naming(record, keys))
            ]
        ):
            note(f"{record.place.path}: columns not read: {listed(unread, most=12)}")
        self._noted = True
        return keys

    def naming(self, record: Record, keys: list[str]) -> list[str]:
        """For the head, the relation and the tail, the key of a column that names it, or ""."""
        beside = ([key.removesuffix("id") + end for end in _NAMING] for key in keys[:3])
        return [
            next((key for key in each if key in record.fields and key not in keys), "")
            for each in beside
        ]

    def is_plain(self, record: Record, keys: list[str]) -> bool:
        """Whether rows like this one say nothing but what `keys` hold."""
        marks = {*_TRUTH_NAMES} & record.fields.keys() - {*keys}
        return not (marks or any(self.naming(record, keys)))

    def truth(self, record: Record, keys: list[str]) -> float:
        """The weight of a row that has none: -1 or 0 where it is marked so, and otherwise 1."""
        if not (
            marks := [name for name in _TRUTH_NAMES if name not in keys and name in record.fields]
        ):
            return 1.0
        mark = label_key(str(record.fields[marks[0]]).strip())
        return {"-1": -1.0, "false": -1.0, "0": 0.0}.get(mark, 1.0)

    def _choose(self, present: tuple[str, ...]) -> list[str]:
        fits = {role: [n for n in names if n in present] for role, names in self._names.items()}
        pairs = [pair for pair in _ENDS if pair[0] in fits["head"] and pair[1] in fits["tail"]]
        if pairs and not {fits["head"][0], fits["tail"][0]} <= _UNMISTAKABLE:
            fits["head"], fits["tail"] = map(list, zip(*pairs, strict=True))
        for role in ROLES:
            if len(fits[role]) > 1 and fits[role][0] not in _UNMISTAKABLE:
                raise ValueError(f"the columns {listed(fits[role])} could each be the {role}")
        return [next(iter(fits[role]), "weight") for role in _NAMES]


def has_ends(keys: Container[str]) -> bool:
    return any(head in keys and tail in keys for head, tail in _ENDS)


def _is_header(keys: list[str]) -> bool:
    words = sum(bool(_HEADER_WORD.fullmatch(key)) for key in keys[:3])
    has_usual_name = any(key in names for key in keys for names in _NAMES.values())
    return words > 2 - has_usual_name or "relation" in keys or "predicate" in keys

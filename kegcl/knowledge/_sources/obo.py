"""The reader of OBO ontologies. Their header never reaches the parser, so nothing is imported."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from kegcl._io.reading.lines import read_lines
from kegcl._io.reading.records import clean_text
from kegcl._runtime.messages import note
from kegcl.errors import InputError
from kegcl.knowledge._sources.statements import (
    ID,
    IS_A,
    MAX_DEFINITION_CHARACTERS,
    Statements,
    Thing,
    fact_table,
)
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS

_LINKS = {"is_a": IS_A, "instance_of": IS_A}
_READ = {"id", "name", "def", "synonym", "relationship", "is_obsolete", *_LINKS}
_STANZA = re.compile(r"(?i)\[(term|typedef|instance)\]")
_TAGGED = re.compile(r"([\w-]+)\s*:\s*(.*)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"')
# What follows the quoted text is never used, and version 1.2 writes it in ways that 1.4 refuses.
_ENDINGS = {"def": "[]", "synonym": "RELATED []"}


def read_obo(path: Path) -> Statements:
    things, links, obsolete = dict[str, Thing](), [], set()
    for frame in _frames(path):
        thing = things.setdefault(identifier := str(frame.id), Thing())
        is_relation = type(frame).__name__ == "TypedefFrame"
        for clause in frame:
            match tag := clause.raw_tag():
                case "name":
                    thing.names += filter(None, [clean_text(clause.name)])
                case "def":
                    thing.definition = clean_text(clause.definition) or None
                case "synonym":
                    thing.aliases += filter(None, [clean_text(clause.synonym.desc)])
                case "is_obsolete" if clause.raw_value() == "true":
                    obsolete.add(identifier)
                case "is_a" | "instance_of" if not is_relation:
                    links.append((identifier, _LINKS[tag], clause.raw_value()))
                case "relationship" if not is_relation:
                    relation, other = clause.raw_value().split(" ", 1)
                    links.append((identifier, ID + relation, other))
    if obsolete:
        note(f"{path}: {len(obsolete):,} obsolete terms are left out")
    kept = ((ID + a, relation, ID + b, 1.0) for a, relation, b in links if not {a, b} & obsolete)
    return Statements(
        path, fact_table(kept), {at: things[at] for at in things if at not in obsolete}
    )


def _frames(path: Path) -> Iterator[Any]:
    import fastobo

    lines = list(_lines_to_parse(path))
    if not lines:
        raise InputError(path, "holds no [Term]")
    try:
        yield from fastobo.iter(
            BytesIO("".join(f"{each}\n" for _, each in lines).encode()), threads=1
        )
    except SyntaxError as error:
        number, line = lines[min(error.lineno or 1, len(lines)) - 1]
        raise InputError(path, f"not OBO: cannot read {line!r:.80}", line=number) from None


def _lines_to_parse(path: Path) -> Iterator[tuple[int, str]]:
    """Without the header and the tags that are not read, which may be anyone's invention."""
    stanza: list[tuple[int, str]] = []
    for number, raw in read_lines(path):
        if opening := _STANZA.fullmatch(line := raw.strip()):
            yield from _with_id_first(stanza, path)
            stanza = [(number, f"[{opening[1].title()}]")]
        elif stanza and not line.startswith("!"):
            if not (tagged := _TAGGED.fullmatch(line)):
                raise InputError(path, f"not OBO: expected a tag, got {line!r:.80}", line=number)
            if (tag := tagged[1].lower()) not in _READ:
                continue
            quoted = _QUOTED.match(tagged[2]) if tag in _ENDINGS else None
            value = f"{quoted[0]} {_ENDINGS[tag]}" if quoted else tagged[2]
            if len(value) > (
                limit := MAX_DEFINITION_CHARACTERS if tag == "def" else MAX_TERM_CHARACTERS
            ):
                raise InputError(
                    path, f"{tag} is over the limit of {limit:,} characters", line=number
                )
            stanza.append((number, f"{tag}: {value.lower() if tag == 'is_obsolete' else value}"))
    yield from _with_id_first(stanza, path)


def _with_id_first(stanza: list[tuple[int, str]], path: Path) -> list[tuple[int, str]]:
    if stanza and sum(line.startswith("id: ") for _, line in stanza) != 1:
        raise InputError(path, f"{stanza[0][1]} needs exactly one id", line=stanza[0][0])
    return sorted(stanza, key=lambda each: not each[1].startswith(("[", "id: ")))

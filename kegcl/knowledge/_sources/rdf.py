"""The reader of RDF. Its parser fetches nothing, and `owl:imports` is a fact like any other."""

import codecs
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from kegcl._io.reading.lines import format_suffix, open_unpacked, require_file
from kegcl._io.reading.records import clean_text
from kegcl._runtime.messages import note, progress
from kegcl.errors import InputError, first_line
from kegcl.knowledge._sources.statements import (
    ID,
    IS_A,
    MAX_DEFINITION_CHARACTERS,
    Statements,
    Thing,
    fact_table,
)
from kegcl.knowledge.terms import MAX_TERM_CHARACTERS

#: By the names of pyoxigraph's formats.
RDF_SUFFIXES = {".ttl": "TURTLE", ".nt": "N_TRIPLES", ".nq": "N_QUADS", ".trig": "TRIG"}

_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_DUBLIN_CORE = "http://purl.org/dc/"
# By a predicate's last part in any vocabulary, the best first. IAO's is that of OBO's ontologies.
_NAMES = ("preflabel", "label", "name")
_ALIASES = {"altlabel", "hiddenlabel", "alternatename", "hasexactsynonym", "alias", "synonym"}
_DEFINITIONS = ("definition", "iao_0000115", "description", "comment")
_CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def read_rdf(path: Path) -> Statements:
    reader = _Reader(path)
    facts = fact_table(reader.facts())
    return Statements(path, facts, reader.things)


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path, self._blank = path, dict[str, str]()
        self.things: dict[str, Thing] = {}

    def facts(self) -> Iterator[tuple[str, str, str, float]]:
        """Also fills `things`."""
        import pyoxigraph as rdf

        texts, left_out = [], Counter[str]()
        for subject, predicate, value, _ in progress(self._quads(), label="RDF", unit="triples"):
            if isinstance(value, rdf.Triple):
                left_out["about another triple"] += 1
            elif not isinstance(value, rdf.Literal):
                relation = IS_A if predicate.value == _TYPE else self._node(predicate)
                yield self._node(subject), relation, self._node(value), 1.0
            elif text := clean_text(value.value):
                language = (value.language or "").partition("-")[0]
                texts.append((self._node(subject), self._node(predicate), text, language))
        languages = Counter(language for *_, language in texts if language)
        read = {
            "",
            "en" if "en" in languages else max(languages, key=languages.__getitem__, default=""),
        }
        named, defined = defaultdict(list), defaultdict(list)
        for subject, predicate, text, language in texts:
            thing, role = self.things[subject[1:]], _role(predicate[1:])
            limit = MAX_DEFINITION_CHARACTERS if role in _DEFINITIONS else MAX_TERM_CHARACTERS
            if len(text) > limit:
                left_out[f"a text of over {limit:,} characters"] += 1
            elif role in _NAMES:  # one in another language is better than none
                named[subject[1:]].append((language not in read, _NAMES.index(role), text))
            elif language not in read:
                left_out["in another language"] += 1
            elif role in _DEFINITIONS:
                defined[subject[1:]].append((_DEFINITIONS.index(role), text))
            elif role in _ALIASES:
                thing.aliases.append(text)
            else:
                yield subject, predicate, text, 1.0
        for identifier, names in named.items():
            thing, best = self.things[identifier], sorted(names)
            thing.names = [text for is_foreign, _, text in best if not is_foreign] or [best[0][2]]
            if thing.names[0] == _last_part(identifier) and thing.otherwise:  # "MovieSeries"
                thing.names.insert(0, thing.otherwise)
        for identifier, definitions in defined.items():
            self.things[identifier].definition = min(definitions)[1]
        for reason, count in left_out.items():
            note(f"{self._path}: {count:,} triples are left out, as {reason}")

    def _node(self, term: Any) -> str:
        identifier = term.value
        if type(term).__name__ == "BlankNode":  # whose own identifier may be random
            identifier = self._blank.setdefault(
                identifier, f"{self._path.name}:{len(self._blank) + 1}"
            )
            self.things.setdefault(identifier, Thing(otherwise=""))
        elif identifier not in self.things:
            words = _CAMEL_JOINT.sub(" ", last := _last_part(identifier))
            self.things[identifier] = Thing(aliases=[last] * (words != last), otherwise=words)
        return ID + identifier

    def _quads(self) -> Iterator[Any]:
        import pyoxigraph as rdf

        require_file(path := self._path)
        kind = getattr(rdf.RdfFormat, RDF_SUFFIXES[format_suffix(path)])
        try:
            with open_unpacked(path) as unpacked:
                stream = io.BufferedReader(unpacked)
                if stream.peek(3).startswith(codecs.BOM_UTF8):
                    stream.read(3)
                # Lenient only about the spelling of addresses, which large dumps get wrong.
                yield from rdf.parse(stream, kind, base_iri="file:///", lenient=True)
        except SyntaxError as error:
            problem = re.sub(r"^Parser error [^:]*: ", "", error.msg)
            raise InputError(path, f"not {kind.name}: {problem:.200}", line=error.lineno) from None
        except (OSError, MemoryError) as error:
            problem = "damaged or cut off" if isinstance(error, OSError) else "a term is too long"
            raise InputError(path, f"{problem} ({first_line(error)})") from None


@lru_cache(4096)
def _role(predicate: str) -> str:
    last = _last_part(predicate).lower()
    return "name" if last == "title" and predicate.startswith(_DUBLIN_CORE) else last


def _last_part(address: str) -> str:
    parts = re.split("[/#]" if "/" in address else "[:#]", address.rstrip("/#"))
    return clean_text(unquote(parts[-1]))[:MAX_TERM_CHARACTERS] or address[:MAX_TERM_CHARACTERS]

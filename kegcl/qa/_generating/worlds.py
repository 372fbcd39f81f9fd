"""Invented graphs, with the kinds of thing and the relations of worlds.yaml."""

import re
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from spacy.lang.en.stop_words import STOP_WORDS

from kegcl.qa._generating.names import Names
from kegcl.qa._generating.wording import Clause, Kind, Wording, spellings

_THINGS, _VALUES, _SPELLINGS = 24, 7, 6
_STATED_SHARE, _TWO_ROLES_SHARE, _PLAIN_NAMES = 0.85, 0.35, 2


class WordedFact(NamedTuple):
    head: str
    relation: str
    tail: str
    wording: Wording
    #: Whether this head is the head of `wording`, and not its tail.
    is_upright: bool = True


def invented_worlds(draw: Random) -> Iterator[list[WordedFact]]:
    """Without end, and each domain in turn. Worlds share only years and plain words."""
    domains = YAML(typ="safe").load(files(__package__).joinpath("worlds.yaml").read_text("utf-8"))
    names = Names(draw)
    # Few, since a graph may have only so many relations.
    spelt: dict[Wording, list[Clause]] = {}
    while True:
        for domain in domains.values():
            yield _world(domain, names, spelt, draw)


def _world(
    domain: dict[str, Any], names: Names, spelt: dict[Wording, list[Clause]], draw: Random
) -> list[WordedFact]:
    kinds = {
        nouns.split()[0]: Kind(tuple(nouns.split()), naming)
        for nouns, naming in domain["kinds"].items()
    }
    members = {name: _members(kind, names, draw) for name, kind in kinds.items()}
    # Real graphs have things called "painter" or "songs", which a question names by accident.
    words = re.findall(r"\b[a-z]{4,}\b", " ".join([*domain["kinds"], *domain["relations"]]))
    for word in draw.sample(sorted({*words} - STOP_WORDS), _PLAIN_NAMES):
        draw.choice(list(members.values()))[draw.randrange(_VALUES)] = word
    facts, used, linked = [], set[str](), defaultdict[tuple[str, str], list[str]](list)
    for line in domain["relations"]:
        ends, roles, clauses = line.split(" | ")
        head, arrow, tail = ends.split()
        ways = tuple(Clause(each[2:-2], each[0] == "H") for each in clauses.split("; "))
        wording = Wording(kinds[head], kinds[tail], tuple(roles.split(", ")), ways)
        if wording not in spelt:
            spelt[wording] = draw.sample(
                options := spellings(wording), min(_SPELLINGS, len(options))
            )
        if not (free := [each for each in spelt[wording] if each.words not in used]):
            continue
        relation, is_upright = draw.choice(free)
        used.add(relation)
        for one in (each for each in members[head] if draw.random() < _STATED_SHARE):
            others = draw.sample(members[tail], draw.randint(1, 3) if arrow == ">>" else 1)
            # A song's singer is often its composer too.
            if linked[one, tail] and draw.random() < _TWO_ROLES_SHARE:
                others[0] = draw.choice(linked[one, tail])
            linked[one, tail] += others
            for other in dict.fromkeys(others):
                start, end = (one, other) if is_upright else (other, one)
                facts += [WordedFact(start, relation, end, wording, is_upright)] * (one != other)
    return facts


def _members(kind: Kind, names: Names, draw: Random) -> list[str]:
    if kind.naming == "year":
        return list(map(str, draw.sample(range(1500, 2030), 2 * _VALUES)))
    return [names.new(kind.naming) for _ in range(_VALUES if kind.naming == "value" else _THINGS)]

"""Questions and descriptions for a relation, from a few ways to say it."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from kegcl.knowledge._linking.function_words import PREPOSITIONS
from kegcl.knowledge._linking.lexicon import english_lexicon

_PLURAL_BE = {"is": "are", "was": "were"}
_NO_PLURAL = {"person": "people", "species": "species", "spacecraft": "spacecraft"}
_ADVERBS = {"place": "where", "year": "when"}
_SORTS = ("kind", "type", "sort", "style", "category", "class")
_QUALIFIERS = ("main", "actual", "official", "original", "known", "recorded", "usual")


class Kind(NamedTuple):
    """Of the things at one end of a relation."""

    nouns: tuple[str, ...] = ("thing", "one")
    #: person, place and year have question words of their own.
    naming: str = "word"


class Clause(NamedTuple):
    """Its subject, these words, and then the relation's other end: "was painted by"."""

    words: str
    starts_with_head: bool


@dataclass(frozen=True)
class Wording:
    head: Kind
    tail: Kind
    #: What the tail is to the head: "painter".
    roles: tuple[str, ...]
    clauses: tuple[Clause, ...]

    @classmethod
    def of_name(cls, name: str) -> "Wording":
        """From a relation's name in plain words, as far as its form shows how it is used."""
        first, *rest = words = name.split()
        parts = {part for _, part in english_lexicon().inflections(first)}
        is_verb, roles, clauses = "verb" in parts, [], []
        if first == "has" and rest and rest != ["a"]:
            roles = [" ".join(rest)]
        elif first in _PLURAL_BE or first == "has":
            clauses = [Clause(name, True)]
        elif words[-1] in PREPOSITIONS:
            clauses = [Clause(name if is_verb and first.endswith("s") else f"is {name}", True)]
            clauses += [Clause(first, False)] * (rest == ["by"] and first.endswith("ed"))
        elif is_verb and not rest:
            clauses = [Clause(f"is {name}" if first.endswith("ing") else name, True)]
        else:
            roles = [" ".join(rest) if first in PREPOSITIONS else name]
        return cls(Kind(), Kind(), tuple(roles), tuple(clauses))


class Step:
    """A relation, followed from what is given to what is sought. Each call draws a new wording."""

    def __init__(self, wording: Wording, *, seeks_tail: bool, draw: Random) -> None:
        self._wording, self._seeks_tail, self._draw = wording, seeks_tail, draw
        self._given, self._sought = (wording.head, wording.tail)[:: 1 if seeks_tail else -1]

    def introduced(self, name: str) -> str:
        """Such as "the painting {name}", which looks like a further step and is none."""
        link = self._draw.choice(["", "", "", "", "called ", "named "])
        return f"the {self._draw.choice(self._given.nouns)} {link}{name}"

    def question(self, given: str) -> str:
        """Such as "who painted {given}"."""
        draw, (noun, is_plural) = self._draw, self._noun()
        bare = "who" if self._sought.naming == "person" else "what"
        which = f"{draw.choice(['which', 'what'])} {noun}"
        asking, is_plural = (bare, False) if draw.random() < 0.35 else (which, is_plural)
        if draw.random() < 0.3:
            return self._request(self.description(given), bare)
        if isinstance(way := self._way(), str):
            if self._seeks_tail:
                return self._for_role(way, given, bare)
            of = draw.choice(["of", "of", "for", "in"])
            return draw.choice(
                [
                    f"{given} {draw.choice(['is the', 'was the', 'was a'])} {way} {of} {asking}",
                    f"{asking} is {given} {draw.choice(['the', 'a'])} {way} {of}",
                    f"{asking} {'have' if is_plural else 'has'} {given} as {way}",
                ]
            )
        if way.starts_with_head != self._seeks_tail:
            return f"{asking} {_agreeing(way.words, is_plural)} {given}"
        adverb, words = _ADVERBS.get(self._sought.naming), way.words
        if adverb and words.endswith((" in", " at")) and draw.random() < 0.6:
            return f"{adverb} {_inverted(given, words[:-3])}"
        forms = [f"{given} {words} {asking}", *[f"{asking} {_inverted(given, words)}"] * 2]
        verb, _, last = words.rpartition(" ")
        if verb and last in PREPOSITIONS:
            forms.append(f"{last} {asking} {_inverted(given, verb)}")
        return draw.choice(forms)

    def _request(self, described: str, bare: str) -> str:
        """For what `described`, which starts with "the", stands for."""
        draw, (_, noun, rest) = self._draw, described.split(" ", 2)
        is_many = noun.endswith(("s", "people"))
        if draw.random() < 0.25 and not rest.startswith("of "):
            some = draw.choice(["some", "all the", "any"]) if is_many else _article(noun)
            described = f"{some} {noun} {rest}"
        be = draw.choice(["are", "are", "were"] if is_many else ["is", "is", "was"])
        others = ["name", "tell me", "list", "give me", "find", "what is the name of"]
        return f"{draw.choice([f'{bare} {be}'] * 7 + others)} {described}"

    def _for_role(self, role: str, given: str, bare: str) -> str:
        draw = self._draw
        be, of = draw.choice(["is", "was"]), draw.choice(["of", "of", "for", "in"])
        qualified = f"{draw.choice(_QUALIFIERS)} {role}" if draw.random() < 0.2 else role
        forms = [
            f"{bare} {be} the {qualified} {of} {given}",
            f"{bare} {be} {given}'s {qualified}",
            f"{bare} {be} {draw.choice(['given', 'named', 'known'])} as the {role} {of} {given}",
            f"what {role} does {given} have",
            f"{given} has which {role}",
            draw.choice([f"{qualified} of {given}", f"{given} {role}"]),
        ]
        if self._sought.naming in ("value", "year"):
            forms += [f"what {role} {be} {given}", f"{given} {be} of which {role}"]
        if role in _SORTS:
            forms += [f"what {role} of {draw.choice(self._given.nouns)} {be} {given}"] * 3
        return draw.choice(forms)

    def description(self, given: str) -> str:
        """Such as "the painter of {given}"."""
        draw, (noun, is_plural) = self._draw, self._noun()
        if isinstance(way := self._way(), str):
            if self._seeks_tail:
                return f"the {_plural(way) if is_plural else way} of {given}"
            return f"the {noun} " + draw.choice(
                [f"whose {way} is {given}", f"with {given} as {way}"]
            )
        if way.starts_with_head == self._seeks_tail:
            return f"the {noun} {draw.choice(['that ', ''])}{given} {way.words}"
        verb, _, rest = way.words.partition(" ")
        if verb in _PLURAL_BE and draw.random() < 0.6:
            return f"the {noun} {rest} {given}"
        that = "who" if self._sought.naming == "person" else "that"
        return f"the {noun} {that} {_agreeing(way.words, is_plural)} {given}"

    def question_of_fellows(self, given: str) -> str:
        """For others like `given` that have the same thing at the end of this step."""
        draw, back = (
            self._draw,
            Step(self._wording, seeks_tail=not self._seeks_tail, draw=self._draw),
        )
        fellows, shared = _plural(draw.choice(back._sought.nouns)), draw.choice(self._nouns())
        asking = (
            "who" if back._sought.naming == "person" and draw.random() < 0.5 else f"which {fellows}"
        )
        together = draw.choice(["together with", "along with", "with"])
        forms = [
            f"{asking} share the same {shared} with {given}",
            f"{given} has the same {shared} as {asking}",
            f"{asking} have {_article(shared)} {shared} in common with {given}",
            f"what other {fellows} have the {shared} of {given}",
        ]
        for clause in draw.sample(self._wording.clauses, min(1, len(self._wording.clauses))):
            if clause.starts_with_head == self._seeks_tail:
                forms += [
                    f"{asking} {clause.words} the same {shared} as {given}",
                    f"{asking} {clause.words} {_plural(shared)} {together} {given}",
                ]
            else:
                forms += [f"{self.description(given)} also {clause.words} {asking}"] * 2
        for role in draw.sample(back._nouns(), 1) * (not self._seeks_tail):
            forms.append(f"who are the {draw.choice(['fellow ', 'co-'])}{_plural(role)} of {given}")
        return draw.choice(forms)

    def _way(self) -> str | Clause:
        """A role or a clause."""
        roles, clauses = self._wording.roles, self._wording.clauses
        is_role = not clauses or (roles and self._draw.random() < 0.35)
        return self._draw.choice(roles) if is_role else self._draw.choice(clauses)

    def _nouns(self) -> tuple[str, ...]:
        return (
            self._wording.roles if self._seeks_tail and self._wording.roles else self._sought.nouns
        )

    def _noun(self) -> tuple[str, bool]:
        nouns = self._sought.nouns if self._draw.random() < 0.7 else self._nouns()
        noun, is_plural = self._draw.choice(nouns), self._draw.random() < 0.45
        return _plural(noun) if is_plural else noun, is_plural


def spellings(wording: Wording) -> list[Clause]:
    """What a graph might call the relation, and whether its head comes first there."""
    found = [Clause(form, True) for role in wording.roles for form in (role, f"has {role}")]
    found += [Clause(f"has {_plural(role)}", True) for role in wording.roles[:1]]
    found += [Clause(f"{role} of", False) for role in wording.roles[:1]]
    for words, starts_with_head in wording.clauses:
        *verb, last = parts = [each for each in words.split() if each not in _PLURAL_BE]
        found.append(Clause(" ".join(parts), starts_with_head))
        if starts_with_head and wording.roles and len(verb) < 2:
            noun = wording.roles[0] if last in PREPOSITIONS else _plural(wording.roles[0])
            found.append(Clause(f"{last} {noun}", True))
    return [each for each in dict.fromkeys(found) if each.words not in PREPOSITIONS]


def _article(noun: str) -> str:
    return "an" if noun[0] in "aeiou" else "a"


def _plural(noun: str) -> str:
    if noun in _NO_PLURAL or " of " in noun or noun.endswith("s"):
        return _NO_PLURAL.get(noun, noun)
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("sh", "ch", "x")) else "s")


def _base(verb: str) -> str:
    forms = [lemma for lemma, part in english_lexicon().inflections(verb) if part == "verb"]
    return "have" if verb == "has" else min(forms, default=verb)


def _agreeing(words: str, is_plural: bool) -> str:
    verb, *rest = words.split()
    if is_plural and verb.endswith("s"):
        verb = _PLURAL_BE.get(verb) or _base(verb)
    return " ".join([verb, *rest])


def _inverted(subject: str, words: str) -> str:
    """From "painted" to "did {subject} paint", and from "was born" to "was {subject} born"."""
    verb, *rest = words.split()
    if verb in _PLURAL_BE:
        return " ".join([verb, subject, *rest])
    if verb == "first":
        return f"did {subject} first {_base(rest[0])}"
    return " ".join(["does" if verb.endswith("s") else "did", subject, _base(verb), *rest])

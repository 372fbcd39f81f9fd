"""The names of a user's concepts: in lower case, except where case tells two apart."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

import regex

from kegcl._runtime.messages import listed, note, warn
from kegcl.knowledge._spelling import plain_name
from kegcl.knowledge.terms import ARTICLES

_LONGEST_ABBREVIATION = 5
_LETTER_A = re.compile(r"(?<=\w[ _-])A(?=[ _-]\w)")
# Addresses, otter.n.01, /m/0x67 and GO:0008150.
_CODE = re.compile(
    r"<?\w+://\S+|\S+\.[nvars]\.\d+|_*\S+_(NN|VB|JJ|RB)_\d+|/\w+/\S+|[A-Za-z]+::?\S*\d\S*"
    r"|[A-Za-z]{1,4}[_-]?\d{5,}|\d{8,}|[a-z]+:\w+"
)
# A few of these are years or proteins.
_NUMBERED = re.compile(r"[A-Za-z]?\d+")
_SHARE_OF_CODES = 0.05
# As in "The Trial", where "a dog" and "dog" are surely one thing.
_TITLE = regex.compile(r"(The|An?)[ _][\p{Lu}\d]")
# What R, SQL and spreadsheets write for no value. NA is also Namibia, so they are not dropped.
_PLACEHOLDER = re.compile(r"NA|#?N/A|n/a|NULL|NaN|\\N|#(DIV/0|REF|VALUE|NUM|NULL)!|#NAME\?")


def concept_names(texts: Sequence[str], path: Path, *, of_ids: Container[str] = ()) -> list[str]:
    """A name for each distinct text. Texts that get one name are one concept.

    Ids stay apart whatever they are called, so no note compares the texts in `of_ids`.
    """
    names = list(map(plain_name, texts))
    spellings = defaultdict(list)
    for text, name in zip(texts, names, strict=True):
        spellings[name].append(text)
    # Where longer names come in capitals too, capitals say nothing.
    shouted = [own for own in spellings.values() if _is_shouted(own)]
    is_careless = sum(not all(map(str.isupper, own)) for own in shouted) > 1
    is_careless |= 2 * sum(map(str.isupper, texts)) > len(texts) and bool(shouted)
    apart = set() if is_careless else {name for name in spellings if _collides(name, spellings)}
    compared = {
        name: [each for each in own if each not in of_ids]
        for name, own in spellings.items()
        if len(own) > 1
    }
    for are_apart, outcome in [(False, "one concept"), (True, "kept apart")]:
        if pairs := [
            " and ".join(words[:2])
            for name, own in compared.items()
            if (name in apart) == are_apart
            if len(words := [each for each in own if _is_word(each)]) > 1
        ]:
            note(f"{path}: names that differ only in case are {outcome}: {listed(pairs, most=3)}")
    _note_joined_titles(compared.values(), path)
    _warn_of_codes(texts, path)
    if placeholders := list(filter(_PLACEHOLDER.fullmatch, texts)):
        warn(
            f"{path}: these are read as concepts, but may stand for no value: "
            f"{listed(placeholders)}. If so, empty those cells, or remove those facts"
        )

    def final(text: str, name: str) -> str:
        if name in apart and _is_word(text):
            return text
        # "Hepatitis A Vaccine" beside "hepatitis vaccine".
        has_twin = len(spellings[name]) > 1 and _LETTER_A.search(text)
        if has_twin and any(
            ARTICLES.isdisjoint(re.split("[ _-]", each.lower())) for each in spellings[name]
        ):
            return plain_name(text, _LETTER_A)
        return name

    return list(map(final, texts, names))


def _is_word(text: str) -> bool:
    return text.isalnum()


def _is_abbreviation(text: str) -> bool:
    return _is_word(text) and len(text) <= _LONGEST_ABBREVIATION and text[1:] != text[1:].lower()


def _is_shouted(spellings: list[str]) -> bool:
    return any(
        each.isupper() and not _is_abbreviation(each) and len(each) > 5 for each in spellings
    )


def _collides(name: str, spellings: dict[str, list[str]]) -> bool:
    """As CO does with Co, RAM with ram and AIDS with aid, but not DNA with dna."""
    own = list(filter(_is_word, spellings[name]))
    if not any(map(_is_abbreviation, own)):
        return False
    if own[0].endswith("S") and name[:-1] in spellings:
        return True
    if len(own) < 2 or (len(name) == 2 and name.title() in own):  # an element's symbol
        return len(own) > 1
    from kegcl.knowledge._linking.lexicon import english_lexicon

    return english_lexicon().is_common_word(name)


def _note_joined_titles(spellings: Iterable[list[str]], path: Path) -> None:
    """They may be two films or one band, and only the user knows."""
    pairs = []
    for own in spellings:
        if len(own) > 1 and (title := next(filter(_TITLE.match, own), None)):
            others = [each for each in own if _first_word(each) != _first_word(title)]
            pairs += [f"{title} and {each}" for each in others[:1]]
    if pairs:
        note(
            f"{path}: names that differ in an article are one concept: {listed(pairs, most=3)}. "
            "Give things ids to keep them apart"
        )


def _first_word(text: str) -> str:
    return re.split("[ _-]", text.lower())[0]


def _warn_of_codes(texts: Sequence[str], path: Path) -> None:
    codes = [text for text in texts if _CODE.fullmatch(text) and not text.startswith("/c/en/")]
    if len(numbered := list(filter(_NUMBERED.fullmatch, texts))) > max(
        len(codes), 0.7 * len(texts)
    ):
        codes = numbered
    if codes:
        say = warn if len(codes) >= _SHARE_OF_CODES * len(texts) else note
        say(
            f"{path}: {len(codes):,} of {len(texts):,} names ({len(codes) / len(texts):.0%}) look "
            f"like addresses or codes, which questions seldom use, such as {codes[0]!r:.80}. "
            "Give concepts as words"
        )

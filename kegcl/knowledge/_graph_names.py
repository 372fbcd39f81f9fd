"""The names of a user's concepts: in lower case, except where case tells two apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from kegcl._notices import listed, note, warn
from kegcl.knowledge.terms import normalize_term

_LONGEST_ABBREVIATION = 5
# As in "vitamin A deficiency", where a title would go on with a capital.
_LETTER_A = re.compile(r"(?<=\w[ _-])A(?=[ _-][a-z])")
# Addresses, otter.n.01, /m/0x67, GO:0008150, Q42 and long numbers.
_CODE = re.compile(
    r"<?\w+://\S+|\S+\.[nvars]\.\d+|_*\S+_(NN|VB|JJ|RB)_\d+|/\w+/\S+|[A-Za-z]+::?\S*\d\S*"
    r"|[A-Za-z]{1,4}[_-]?\d{5,}|\d{8,}|[QP]\d{2,}|[a-z]+:\w+"
)
_SHARE_OF_CODES = 0.05


def concept_names(texts: Sequence[str], path: Path) -> list[str]:
    """A name for each distinct text. Texts that get one name are one concept."""
    names = list(map(_name, texts))
    spellings = defaultdict(list)
    for text, name in zip(texts, names, strict=True):
        spellings[name].append(text)
    # Where longer names come in capitals too, capitals say nothing.
    shouted = [name for name, own in spellings.items() if _is_shouted(own)]
    is_careless = any(not all(map(str.isupper, spellings[name])) for name in shouted)
    is_careless |= 2 * sum(map(str.isupper, texts)) > len(texts) and bool(shouted)
    apart = set() if is_careless else {name for name in spellings if _collides(name, spellings)}
    if merged := [
        " and ".join(own[:2])
        for name, own in spellings.items()
        if name not in apart and len({each[:1] for each in own if _is_word(each)}) > 1
    ]:
        note(f"{path}: names that differ only in case are one concept: {listed(merged, most=3)}")
    _warn_of_codes(texts, path)
    return [
        text if name in apart and _is_word(text) else name
        for text, name in zip(texts, names, strict=True)
    ]


def _name(text: str) -> str:
    # Extracts of ConceptNet often keep its addresses.
    term = text.split("/")[3] if text.startswith("/c/en/") else text
    return normalize_term(_LETTER_A.sub("\0", term)).replace("\0", "A") or text


def _is_word(text: str) -> bool:
    return text.isalnum()


def _is_abbreviation(text: str) -> bool:
    return _is_word(text) and len(text) <= _LONGEST_ABBREVIATION and text[1:] != text[1:].lower()


def _is_shouted(spellings: list[str]) -> bool:
    return any(
        each.isupper() and not _is_abbreviation(each) and len(each) > 5 for each in spellings
    )


def _collides(name: str, spellings: dict[str, list[str]]) -> bool:
    """As CO does with Co, and AIDS with aid."""
    own = spellings[name]
    if not any(map(_is_abbreviation, own)):
        return False
    looks_plural = own[0].endswith("S") and name[:-1] in spellings
    return looks_plural or sum(map(_is_word, own)) > 1


def _warn_of_codes(texts: Sequence[str], path: Path) -> None:
    codes = [text for text in texts if _CODE.fullmatch(text) and not text.startswith("/c/en/")]
    if codes:
        say = warn if len(codes) >= _SHARE_OF_CODES * len(texts) else note
        say(
            f"{path}: {len(codes):,} of {len(texts):,} names ({len(codes) / len(texts):.0%}) look "
            f"like addresses or codes, which no question will match, such as {codes[0]!r:.80}. "
            "Give concepts as the words that questions use"
        )

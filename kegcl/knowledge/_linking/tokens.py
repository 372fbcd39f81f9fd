"""Texts and names cut alike, into words and single marks, so that any name can be matched."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

#: A hyphen that is a sign, as in -40, B- and Cl-.
MINUS = r"(?<![^\s(])[-\u2212](?=\d)|(?<=(?<![^\s(])\p{L}{1,2})[-\u2212](?![^\s?.,;:!)])"
# Hyphens, en dashes and underscores only part words. An em dash is a mark, and ends a phrase.
_TOKEN = regex.compile(
    r"(?P<word>\p{L}+?(?=(?i:n['\u2019]t)\b)|(?i:n['\u2019]t)\b|[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Cf}]*)"
    rf"|{MINUS}"
    r"|[^\s\p{Cf}_\-\u2010-\u2013\u2212]"
)
_CONTRACTED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "be"}
_IGNORED = regex.compile(r"[\u0300-\u036f\p{Cf}]")
_QUOTES = str.maketrans("\u2018\u2019\u02bc\u00b4`\u201c\u201d\u2212", "'''''\"\"-")
# What is written as one word: don't, O'Brien, U.S, Node.js, AT&T, 1,000, C#, C++ and Na+.
_JOINED = regex.compile(
    r"(?<=\w)(?:['\u2019&]|\.(?!(?<=\p{Ll}\.)\p{Lu}\p{Ll})|(?<=\d)[,:](?=\d))(?=\w)"
    r"|(?<=\p{L})[#+]+(?![#+\w])|(?<=(?<![^\s(])\p{Lu}\p{L}?)[-\u2212](?![^\s?.,;:!)])"
)
_CLITIC = regex.compile(r"(?i)['\u2019](?:s|d|m|ll|re|ve)\b")


class Token(NamedTuple):
    #: Without case or accents.
    key: str
    start: int
    end: int
    is_word: bool
    may_start: bool
    may_end: bool


def text_tokens(text: str) -> list[Token]:
    """A mention may neither start nor end within a written word, except before a clitic."""
    inside, clitics = set[int](), set[int]()
    for joint in _JOINED.finditer(text):
        is_final = joint[0][0] in "#+-\u2212"
        inside.update(range(joint.start(), joint.end() + (not is_final)))
        if _CLITIC.match(text, joint.start()):
            clitics.add(joint.start())
    found = list(_TOKEN.finditer(text))
    return [
        Token(
            key,
            start,
            end,
            each.lastindex == 1,
            start not in inside,
            end not in inside or end in clitics,
        )
        for key, each in zip(_keys(found), found, strict=True)
        for start, end in [each.span()]
    ]


def token_keys(text: str) -> list[str]:
    return _keys(list(_TOKEN.finditer(text)))


def _keys(tokens: list[regex.Match[str]]) -> list[str]:
    """With each contracted negation spelt out."""
    keys = [folded(each[0]) for each in tokens]
    for at in (at for at, key in enumerate(keys) if key == "n't"):
        keys[at] = "not"
        keys[at - 1] = _CONTRACTED.get(keys[at - 1], keys[at - 1])
    return keys


def spelling(text: str) -> list[str]:
    """The words with their case and accents."""
    composed = unicodedata.normalize("NFC", text)
    return [found[0] for found in _TOKEN.finditer(composed) if found["word"]]


@lru_cache(1 << 16)
def folded(token: str) -> str:
    if token.isascii():
        return "'" if token == "`" else token.lower()
    return _IGNORED.sub("", unicodedata.normalize("NFKD", token.translate(_QUOTES)).casefold())

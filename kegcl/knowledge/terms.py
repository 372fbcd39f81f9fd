"""ConceptNet's spelling of terms."""

import re
import unicodedata

ARTICLES = frozenset({"a", "an", "the"})
MAX_TERM_CHARACTERS = 1_000

_IDENTIFIER = re.compile("[_ ]?⟨[^⟨]*⟩$")
_SPELLING = str.maketrans({"_": " ", "-": " ", "\N{RIGHT SINGLE QUOTATION MARK}": "'"})


def term_words(text: str) -> list[str]:
    """Lower-case words, without articles. A last word always stays, as in "vitamin a"."""
    words = unicodedata.normalize("NFC", text).lower().translate(_SPELLING).split()
    return [word for word in words[:-1] if word not in ARTICLES] + words[-1:]


def normalize_term(text: str) -> str:
    """Spell a phrase as a concept's name: "To read a Book" is "read_book"."""
    words = term_words(text)
    return "_".join(words[1:] if len(words) > 1 and words[0] == "to" else words)


def term_text(name: str) -> str:
    """A concept's name as plain words."""
    return name.replace("_", " ")


def relation_text(name: str) -> str:
    """A relation's name as plain words: "AtLocation" is "at location"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ").lower()


def told_apart(name: str, identifier: str) -> str:
    """The name of one of several things that are called `name`."""
    return f"{name}_⟨{identifier}⟩".removeprefix("_")


def bare_name(name: str) -> str:
    """What a concept is called, without what `told_apart` added, as a name or as words."""
    return _IDENTIFIER.sub("", name) if name.endswith("⟩") else name

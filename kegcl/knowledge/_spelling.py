"""How one text of a user's is spelt as a concept's name. It needs no lexicon."""

import re

import regex

from kegcl.knowledge._linking.tokens import MINUS
from kegcl.knowledge.terms import normalize_term

_MINUS = regex.compile(MINUS)
# As in "vitamin A deficiency", where a title would go on with a capital.
_LETTER_A_FOR_SURE = re.compile(r"(?<=\w[ _-])A(?=[ _-][a-z])")
# Readers refuse these, so no name holds them.
_FOR_A, _FOR_MINUS = "\ud800", "\ud801"


def plain_name(text: str, letter_a: re.Pattern[str] = _LETTER_A_FOR_SURE) -> str:
    """With no other text to tell it from. `letter_a` finds each A that is no article."""
    # Extracts of ConceptNet often keep its addresses.
    term = text.split("/")[3] if text.startswith("/c/en/") else text
    marked = _MINUS.sub(_FOR_MINUS, letter_a.sub(_FOR_A, term))
    return normalize_term(marked).replace(_FOR_A, "A").replace(_FOR_MINUS, "-") or text

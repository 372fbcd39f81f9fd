"""Names for invented things, about which a language model can recall no fact."""

import re
from functools import cache
from random import Random

from spacy.lang.en.stop_words import STOP_WORDS

from kegcl.knowledge._linking.lexicon import lemma_table

_STARTS = "b d f g h k l m n p r s t v br cl dr gr st tr ch sh"
_MIDDLES = "a e i o u a e o ar el in or an ur"
_ENDINGS = "n s r l m th ck t a o ia ton son ley man ford er"
_QUALITIES = (
    "silver broken last little dark golden silent wild lost red hidden long empty bright cold "
    "second final secret lonely northern iron sweet bitter burning sleeping blue perfect strange"
)
_OBJECTS = (
    "harbour garden mirror winter road crown letter shadow island promise window storm feather "
    "bell forest lantern heart machine summer door wolf dream night fire kingdom journey stone "
    "rose hunter morning valley game circle angel thief sky"
)
# Titles that read as clauses. A model must not take their words for the question's.
_PHRASES = (
    "the {0} that {2} the {1}",
    "who {2} the {0}",
    "the {0} of the {1}",
    "when the {0} {2}",
    "what the {0} {2}",
    "a {0} with no {1}",
    "the {0} is {3}",
    "the other {0}",
    "all about the {0}",
    "the same {3} {0}",
)
_DEEDS = "found lost broke knew took loved saw made left kept followed wanted"


class Names:
    """Each is given out once."""

    def __init__(self, draw: Random) -> None:
        self._draw, self._taken = draw, set(STOP_WORDS)

    def new(self, naming: str) -> str:
        """A `person`, a `title`, a `place`, or any other kind, which is one word."""
        for attempt in range(1_000_000):
            if (name := self._name(naming, 1 + attempt // 4)).lower() not in self._taken:
                break
        self._taken.add(name.lower())
        return name

    def _name(self, naming: str, length: int) -> str:
        word, pick = self._word(length), self._pick
        if naming == "person":
            return f"{self._word(1)} {word}".title()
        if naming == "title":
            forms = [f"{pick(_QUALITIES)} {pick(_OBJECTS)}", f"{pick(_OBJECTS)} of {word}", word]
            forms += [f"{pick(_OBJECTS)} {pick('and in without for')} {pick(_OBJECTS)}"]
            words = self._real_word(), pick(_OBJECTS), pick(_DEEDS), pick(_QUALITIES)
            forms += [self._draw.choice(_PHRASES).format(*words)] * 2
            forms += [f"{self._real_word()} {self._real_word()}", self._real_word()]
            return self._draw.choice(forms).title()
        if naming == "value" and self._draw.random() < 0.5:
            return self._real_word()
        return word.title() if naming == "place" else word

    def _word(self, length: int) -> str:
        count = length + (self._draw.random() < 0.6)
        return "".join(
            self._pick(_STARTS) + self._pick(_MIDDLES) for _ in range(count)
        ) + self._pick(_ENDINGS)

    def _real_word(self) -> str:
        return self._draw.choice(_real_words())

    def _pick(self, options: str) -> str:
        return self._draw.choice(options.split())


@cache
def _real_words() -> list[str]:
    return sorted({each for each in lemma_table().values() if re.fullmatch("[a-z]{4,9}", each)})

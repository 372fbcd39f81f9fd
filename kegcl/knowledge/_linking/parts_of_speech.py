"""Which part of speech a word has, from the words around it and from what a question asks."""

import re
from collections.abc import Sequence

from kegcl.knowledge._linking import function_words as closed
from kegcl.knowledge._linking.lexicon import english_lexicon

#: How strongly something speaks for each part of speech. About 1 is a plain sign.
Evidence = dict[str, float]

_LINKING_VERBS = {"be", "become", "feel", "get", "look", "seem", "stay", "remain", "act", "grow"}
_BEFORE_A_GOAL = {"go", "come", "back", "next"}
_ADVERBS = {"not", "also", "always", "never", "just"}
_PARTICLES = closed.PREPOSITIONS | {"away", "back", "together", "again", "home"}
_ASKS = {
    "verb": re.compile(
        r"\b(do|doing|done)( \w+){0,2}( [?,]|$)"
        r"|\bwhat( \S+){1,8} (do|doing) (to|with|when|if|after|before|in|for|at|while)\b"
    ),
    "noun": re.compile(r"\b(where|who|which)\b(?![^,]{0,200},)|\bwhat (kind|type|sort)\b"),
    "adj": re.compile(r"\bhow\b.{0,200}\b(feel|felt|described?)\b"),
}


def in_place(words: Sequence[str], at: int) -> Evidence:
    """What the neighbours of `words[at]` say."""
    word, after = words[at], words[at + 1] if at + 1 < len(words) else ""
    if after == "of" and not word.endswith("ed"):
        return {"noun": 1, "adj": 0.5}
    earlier = list(words[max(0, at - 4) : at])
    if follows_adverb := bool(earlier) and _is_adverb(earlier[-1]):
        earlier.pop()
    if found := _after(earlier, word, after):
        return found
    if follows_adverb:
        return {"verb": 0.5, "adj": 0.5}
    if after in closed.DETERMINERS or after in closed.PRONOUNS:
        return {"verb": 0.8}
    if not at and (after in _PARTICLES or after.endswith("ly")):
        return {"verb": 0.7, "adj": 0.3}
    return {"noun": 0.7} if at and _is_content(words[at - 1]) and not after else {}


def by_form(word: str) -> Evidence:
    """WordNet lists a word's usual parts of speech, where Wiktionary lists every one."""
    parts = _possible_parts(word)
    if word.endswith("ing") and "verb" in parts:
        likelier = {"verb": 0.4, "noun": 0.2}
    elif _is_past(word):
        likelier = {"adj": 0.3, "verb": 0.2}
    else:
        likelier = {"noun": 0.3 if word.endswith("s") else 0.1}
    return {part: 0.7 + likelier.get(part, 0) for part in parts}


def asked_for(question: Sequence[str], choices: Sequence[Sequence[str]]) -> Evidence:
    """What a question wants of a choice of one word. Its choices tend to be alike."""
    gap = max((at for at, word in enumerate(question) if word in ("what", "this")), default=0)
    if gap and len(question) - gap <= 2:  # "He was very what?"
        asks_an_act = question[gap - 1] in closed.FORMS_OF_DO
        asked = {"verb": 1.0} if asks_an_act else in_place(question[: gap + 1], gap)
    else:
        text = " ".join(question)
        asked = next(({part: 0.8} for part, asks in _ASKS.items() if asks.search(text)), {})
    found = {part: 0.6 * weight for part, weight in asked.items()}
    for words in choices:
        if len(words) == 1 and len(parts := _possible_parts(words[0])) == 1:
            (part,) = parts
            found[part] = found.get(part, 0) + 0.6 / len(choices)
    return found


def _after(earlier: list[str], word: str, after: str) -> Evidence:
    before, lemmas = earlier[-1] if earlier else "", english_lexicon().lemmas
    is_participle = word.endswith("ing") and "verb" in _possible_parts(word)
    if before in closed.DEGREE_ADVERBS and before not in closed.QUANTIFIERS:
        return {"adj": 2.5, "adv": 2}
    if before in closed.NOUN_MARKERS and not _is_content(after):
        return {"noun": 2.5}
    if before in closed.DETERMINERS or before in closed.QUANTIFIERS or before == "s":
        return {"noun": 1.2, "adj": 0.9 * (before in closed.DEGREE_ADVERBS or _is_content(after))}
    if before == "to":
        is_goal = len(earlier) > 1 and lemmas(earlier[-2]) & _BEFORE_A_GOAL
        return {"noun": 1} if is_goal else {"verb": 1.2, "noun": 0.3}
    if before in closed.MODALS or before in closed.SUBJECTS:
        return {"verb": 1.2}
    if before in closed.PREPOSITIONS:
        return {"verb": 1, "noun": 0.6} if is_participle else {"noun": 1}
    if not lemmas(before) & _LINKING_VERBS:
        return {}
    if is_participle or _is_past(word):
        return {"adj": 1, "verb": 1.2 if is_participle else 0.8}
    return {"adj": 1, "noun": 0.4}


def _possible_parts(word: str) -> set[str]:
    lexicon = english_lexicon()
    return {*lexicon.base_parts(word), *(part for _, part in lexicon.inflections(word))}


def _is_adverb(word: str) -> bool:
    is_derived = word.endswith("ly") and _possible_parts(word) == {"adv"}
    return word in _ADVERBS or (is_derived and word not in closed.DEGREE_ADVERBS)


def _is_past(word: str) -> bool:
    inflected = any(part == "verb" for _, part in english_lexicon().inflections(word))
    return inflected and not word.endswith(("s", "ing"))


def _is_content(word: str) -> bool:
    return word.isalpha() and not english_lexicon().is_function_word(word)

"""Cutting raw text into sentences and words as a treebank's makers did."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from kegcl.sift._graphs.parses import straight_quotes

#: A parser's time and memory grow with the square of this. Longer sentences are cut.
MAX_SENTENCE_WORDS = 150
_MAX_KEPT_WHOLE = 500
_CLITIC = r"(?i:n't|'(?:s|m|d|re|ve|ll))\b"
_OPENING, _CLOSING = "\"'([", "\"')]"

_Span = tuple[int, int]


@dataclass(frozen=True)
class Tokenization:
    #: Is "well-known" three words?
    splits_hyphens: bool
    #: Is "don't" two?
    splits_clitics: bool
    #: Words with punctuation in them, such as "etc.", that the treebank keeps whole.
    kept_whole: list[str]

    @classmethod
    def learn(cls, sentences: Iterable[Sequence[str]]) -> Self:
        words: Counter[str] = Counter()
        cut: Counter[str] = Counter()  # what each run of two or three words would be as one
        for sentence in sentences:
            words.update(own := list(map(straight_quotes, sentence)))
            cut.update(map("".join, pairwise(own)))
            cut.update(map("".join, zip(own, own[1:], own[2:], strict=False)))

        def is_usually_cut(pattern: str) -> bool:
            matches = re.compile(pattern).fullmatch
            whole, apart = (sum(n for w, n in each.items() if matches(w)) for each in (words, cut))
            return apart >= whole

        marked = re.compile(r"[^\W\d]+([^\w\s]+[^\W\d]*)+").fullmatch
        kept = [
            word
            for word, count in words.most_common()
            if count > 1 and count > cut[word] and len(word) < 20 and marked(word)
        ]
        return cls(
            splits_hyphens=is_usually_cut(r"[^\W\d]+-[^\W\d]+"),
            splits_clitics=is_usually_cut(rf"\w+{_CLITIC}"),
            kept_whole=sorted(kept[:_MAX_KEPT_WHOLE], key=lambda word: (-len(word), word)),
        )

    def sentences(self, text: str) -> list[list[_Span]]:
        """The spans of each sentence's words."""
        plain, sentences = straight_quotes(text), list[list[_Span]]()
        ended, end = True, 0
        for found in self._word.finditer(plain):
            word, is_apart = found[0], found.start() > end
            starts = ended and is_apart and (word[0].isupper() or word in _OPENING)
            if not sentences or starts or len(sentences[-1]) == MAX_SENTENCE_WORDS:
                sentences.append([])
            sentences[-1].append(found.span())
            ended = word == "." or word[0] in "!?" or (ended and not is_apart and word in _CLOSING)
            end = found.end()
        return sentences

    @cached_property
    def _word(self) -> re.Pattern[str]:
        letter, joint = r"\w", "[.&']" if self.splits_hyphens else "[.&'-]"
        if self.splits_clitics:
            letter, joint = rf"(?:(?!{_CLITIC})\w)", f"(?!{_CLITIC}){joint}"
        kinds = [
            r"(?:https?://|www\.)\S*[\w/]|[\w.+-]{1,64}@[\w.-]*\w",
            *([_CLITIC] if self.splits_clitics else []),
            *(
                [rf"(?:{'|'.join(map(re.escape, self.kept_whole))})(?!\w)"]
                if self.kept_whole
                else []
            ),
            r"(?:[A-Za-z]\.){2,}|(?!I)[A-Z]\.(?= \w)",
            r"\d+(?:[.,:/]\d+)+" + (r"" if self.splits_hyphens else r"(?:-\w+)*"),
            rf"{letter}+(?:{joint}{letter}+)*",
            r"\.{2,}|-{2,}|[!?]+|\S",
        ]
        return re.compile("|".join(kinds))

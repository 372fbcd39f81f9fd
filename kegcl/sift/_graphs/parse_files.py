"""Parsed files of any format: treebanks, and a user's own parses of a task's texts."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

from kegcl._io.reading.lines import format_suffix, require_file
from kegcl._io.reading.splits import split_files
from kegcl.errors import InputError
from kegcl.sift._graphs.conllu import read_conllu
from kegcl.sift._graphs.mrp import read_mrp
from kegcl.sift._graphs.parses import Parse, joined, straight_quotes
from kegcl.sift._graphs.sdp import read_sdp

_SUFFIXES = (".sdp", ".mrp", ".conllu")


def read_parse_file(path: Path, *, enhanced: bool = False) -> Iterator[Parse]:
    require_file(path)
    match format_suffix(path):
        case ".sdp":
            return read_sdp(path)
        case ".mrp":
            return read_mrp(path)
        case ".conllu":
            return read_conllu(path, enhanced=enhanced)
    raise InputError(path, f"a parsed file's name must end in one of {', '.join(_SUFFIXES)}")


def parse_files(source: Path) -> list[Path]:
    """A file, or those in a folder."""
    if not source.is_dir():
        return [source]
    return [path for path in sorted(source.iterdir()) if format_suffix(path) in _SUFFIXES]


def read_treebank(folder: Path, *, trees: bool) -> dict[str, list[Parse]]:
    """By split. There is a train and a dev split, and perhaps a test split.

    From CoNLL-U, trees are the basic ones, and graphs are those in DEPS.
    """
    if not folder.is_dir() or not parse_files(folder):
        raise InputError(
            folder, f"holds no treebank: train and dev files in {', '.join(_SUFFIXES)}"
        )
    treebank = {
        split: [parse for path in paths for parse in _sentences(path, trees)]
        for split, paths in split_files(folder, _SUFFIXES).items()
    }
    if "dev" not in treebank:
        raise InputError(folder, "holds no dev file, which chooses the parser's best epoch")
    return treebank


def _sentences(path: Path, trees: bool) -> list[Parse]:
    if not (parses := [each for each in read_parse_file(path, enhanced=not trees) if each.spans]):
        raise InputError(path, "holds no sentences")
    for number, each in enumerate(parses, 1):
        dependents = sorted([*each.tops, *(arc.dependent for arc in each.arcs)])
        if trees and dependents != list(range(len(each.spans))):
            problem = f"sentence {each.id or number} is no tree: each word needs exactly one head"
            raise InputError(path, problem)
    return parses


class GivenParses:
    """Parses found by their text, whatever its spaces and quotes, and moved onto it."""

    def __init__(self, source: Path, *, enhanced: bool) -> None:
        self._source = source
        self._parses = {
            _key(each.text): each
            for path in parse_files(source)
            for each in map(_composed, read_parse_file(path, enhanced=enhanced))
        }
        self._longest = max(map(len, self._parses), default=0)

    def parse(self, text: str, place: Path) -> Parse:
        """`place` is where the text stands. Its sentences may have been parsed one by one."""
        key = _key(text)
        visible = [at for at, character in enumerate(text) if not character.isspace()]
        cuts = self._cuts(key)
        if cuts[-1] < len(key):
            missing = text[visible[cuts[-1]] :]
            raise InputError(place, f"no parse in {self._source} matches {missing!r:.60}")
        sentences = (
            _moved(self._parses[key[start:end]], visible[start:end])
            for start, end in pairwise(cuts)
        )
        return joined(text, sentences)

    def _cuts(self, key: str) -> list[int]:
        """The ends of known sentences that cover the longest start of `key`."""
        if key in self._parses:
            return [0, len(key)]
        cuts = {0: [0]}
        for start in range(len(key)):
            if start in cuts:
                for end in range(start + 1, min(len(key), start + self._longest) + 1):
                    if key[start:end] in self._parses:
                        cuts.setdefault(end, [*cuts[start], end])
        return cuts[max(cuts)]


def _composed(parse: Parse) -> Parse:
    """With its text in NFC, as a task's texts are."""
    if (text := normalize("NFC", parse.text)) == parse.text:
        return parse
    at = {end: len(normalize("NFC", parse.text[:end])) for span in parse.spans for end in span}
    return parse._replace(text=text, spans=[(at[start], at[end]) for start, end in parse.spans])


def _key(text: str) -> str:
    return "".join(straight_quotes(text).split())


def _moved(parse: Parse, visible: Sequence[int]) -> Parse:
    """With its spans in a text where its characters, spaces aside, stand at `visible`."""
    before = [0]
    for character in parse.text:
        before.append(before[-1] + (not character.isspace()))
    ranges = ((before[start], before[end]) for start, end in parse.spans)
    spans = [
        (visible[start], visible[end - 1] + 1) if start < end else (0, 0) for start, end in ranges
    ]
    return parse._replace(spans=spans)

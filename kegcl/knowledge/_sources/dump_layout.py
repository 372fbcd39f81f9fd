"""Where the five fields of ConceptNet's dump are, in a copy that pandas or a spreadsheet saved."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from kegcl._io.reading.lines import top_lines
from kegcl.errors import InputError

FIELDS = ["uri", "relation", "start", "end", "details"]
_PREFIXES = ["/a/", "/r/", "/c/", "", ""]
_SEPARATORS = {"\t": "tab", ",": "comma", ";": "semicolon", "|": "bar"}
# A row that starts with an assertion's address, or that has one and its JSON in any order.
_ASSERTION = re.compile(r'(?i)[\s"]*/a/(?>.*?/r/).*/c/|(?=.*/a/\[/r/).*\{')


def first_assertion(path: Path) -> tuple[int, str] | None:
    return next((each for each in top_lines(path) if _ASSERTION.match(each[1])), None)


class DumpLayout(NamedTuple):
    title_lines: int
    delimiter: str
    columns: list[str]

    @classmethod
    def of(cls, path: Path) -> "DumpLayout":
        """The five fields must stand together and in order. Any around them are ignored."""
        if (found := first_assertion(path)) is None:
            return cls(0, "\t", FIELDS)
        number, line = found
        for delimiter in _SEPARATORS:
            cells = [cell.strip(' "').lower() for cell in cls(0, delimiter, []).split(line)]
            for at in range(len(cells) - len(FIELDS) + 1):
                if all(map(str.startswith, cells[at : at + len(FIELDS)], _PREFIXES)):
                    columns = [str(each) for each in range(len(cells))]
                    columns[at : at + len(FIELDS)] = FIELDS
                    return cls(number - 1, delimiter, columns)
        problem = (
            "expected ConceptNet's five fields in their order (address, relation, start, end, "
            "JSON), or a table of just head, relation, tail and weight"
        )
        raise InputError(path, problem, line=number)

    @property
    def quoted(self) -> bool:
        """The official file has tabs, and no quoting around the quotes of its JSON."""
        return self.delimiter != "\t"

    def split(self, line: str) -> list[str]:
        line = line.strip("\r\n")
        if self.quoted and len(line) <= csv.field_size_limit():
            return next(csv.reader([line], delimiter=self.delimiter))
        return line.split(self.delimiter)

    def __str__(self) -> str:
        return f"{len(self.columns)} {_SEPARATORS[self.delimiter]}-separated fields"

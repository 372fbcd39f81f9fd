"""The reader of ConceptNet's assertions dump."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from kegcl._io.reading.lines import open_unpacked, read_lines
from kegcl._runtime.messages import listed, note, progress
from kegcl.errors import InputError, first_line
from kegcl.knowledge._sources.dump_layout import FIELDS, DumpLayout, first_assertion
from kegcl.knowledge.graph import KnowledgeGraph, Merge, build_graph
from kegcl.params import KnowledgeParams

# The field's usual 17 relations, each with those of the dump that it also stands for.
_ABSORBS = {
    "Antonym": ["DistinctFrom"],
    "AtLocation": ["LocatedNear"],
    "CapableOf": [],
    "Causes": ["CausesDesire", "MotivatedByGoal"],
    "CreatedBy": [],
    "Desires": [],
    "HasContext": [],
    "HasProperty": [],
    "HasSubevent": [
        "HasFirstSubevent",
        "HasLastSubevent",
        "HasPrerequisite",
        "Entails",
        "MannerOf",
    ],
    "IsA": ["InstanceOf", "DefinedAs"],
    "MadeOf": [],
    "NotCapableOf": [],
    "NotDesires": [],
    "PartOf": ["HasA"],
    "ReceivesAction": [],
    "RelatedTo": ["SimilarTo", "Synonym"],
    "UsedFor": [],
}
_MERGES = {
    name: Merge(merged.lower(), swaps_ends=name in ("MotivatedByGoal", "HasA"))
    for merged, absorbed in _ABSORBS.items()
    for name in (merged, *absorbed)
}
RELATIONS = [name.lower() for name in _ABSORBS]
_ENGLISH = "/c/en/"


def is_conceptnet(path: Path) -> bool:
    """Whether a file is in the dump's format, and not a plain table of edges."""
    return first_assertion(path) is not None


def read_conceptnet(path: Path, params: KnowledgeParams) -> KnowledgeGraph:
    """The English part of a dump, plain or compressed, with its relations merged."""
    return build_graph(*_dump_facts(path), params)


def _dump_facts(path: Path) -> tuple[pa.Table, dict[str, Merge]]:
    layout, left_out = DumpLayout.of(path), Counter[str | None]()
    try:
        batches = list(_english_facts(path, layout, left_out))
    except (OSError, pa.ArrowInvalid) as error:
        raise _locate_fault(path, layout, first_line(error)) from None
    if not any(batch.num_rows for batch in batches):
        problem = "holds no ConceptNet assertion between two English terms"
        raise _locate_fault(path, layout, problem)
    if foreign := left_out.pop(None, 0):
        note(f"{path}: {foreign:,} rows are left out, as not between two English terms")
    if left_out:
        names = listed(name for name, _ in left_out.most_common())
        note(f"{path}: {left_out.total():,} rows are left out for their relations: {names}")
    return pa.Table.from_batches(batches), _MERGES


def _english_facts(
    path: Path, layout: DumpLayout, left_out: Counter[str | None]
) -> Iterator[pa.RecordBatch]:
    """`left_out` counts the other rows by their relation, and under None those not in English."""
    names = pa.array(list(_MERGES))
    uris = pa.array([f"/r/{name}".lower() for name in _MERGES])
    reader = csv.open_csv(
        open_unpacked(path),
        csv.ReadOptions(
            column_names=layout.columns, block_size=1 << 22, skip_rows=layout.title_lines
        ),
        csv.ParseOptions(
            delimiter=layout.delimiter,
            quote_char='"' if layout.quoted else False,
            invalid_row_handler=lambda row: "error" if row.text.strip() else "skip",
        ),
        # As strings, the concepts "null" and "nan" are not taken for missing values.
        csv.ConvertOptions(
            column_types=dict.fromkeys(FIELDS, pa.string()), include_columns=FIELDS[1:]
        ),
    )
    with reader, progress(label="ConceptNet", unit="rows") as bar:
        for rows in reader:
            bar.update(rows.num_rows)
            start, end = _bare(rows["start"]), _bare(rows["end"])
            english = pc.and_(pc.starts_with(start, _ENGLISH), pc.starts_with(end, _ENGLISH))
            rows, start, end = rows.filter(english), start.filter(english), end.filter(english)
            relation = pc.replace_substring(_bare(rows["relation"]), " ", "")
            facts = {
                "head": _terms(start),
                "relation": names.take(pc.index_in(relation, uris)),
                "tail": _terms(end),
                "weight": _weights(rows["details"]),
            }
            left_out[None] += len(english) - rows.num_rows
            for each in pc.value_counts(relation.filter(facts["relation"].is_null())).to_pylist():
                left_out[each["values"]] += each["counts"]
            yield pa.record_batch(facts).drop_null()


def _bare(uris: pa.Array) -> pa.Array:
    return pc.ascii_lower(pc.ascii_trim(uris, ' "'))


def _terms(uris: pa.Array) -> pa.Array:
    """The term of /c/en/term[/pos[/source/sense]]."""
    return pc.utf8_lower(pc.list_element(pc.split_pattern(uris, "/", max_splits=4), 3))


def _weights(details: pa.Array) -> pa.Array:
    # A spreadsheet or pandas saves this field in quotes, with its own quotes doubled.
    whole = pc.ends_with(pc.utf8_rtrim(details, ' "\u00a0'), "}")
    if not pc.all(whole, min_count=0).as_py():
        raise pa.ArrowInvalid("a row's last field is not a whole JSON object")
    found = pc.extract_regex(details, r'(?i)"weight"+\s*:\s*(?P<weight>[^,}\s]+)')
    return pc.struct_field(found, "weight").cast(pa.float32()).fill_null(1.0)


def _locate_fault(path: Path, layout: DumpLayout, problem: str) -> InputError:
    """Read the file again, slowly, for the line number that Arrow does not give."""
    for number, line in read_lines(path):
        if number <= layout.title_lines:
            continue
        cells = layout.split(line)
        if len(cells) != len(layout.columns):
            found = f"expected {layout}, found {len(cells)}"
            return InputError(path, found, line=number)
        fields = dict(zip(layout.columns, cells, strict=True))
        if _ENGLISH in fields["start"].lower():
            try:
                _weights(pa.array([fields["details"]]))
            except pa.ArrowInvalid:
                found = "the fifth field must be a JSON object, and its weight a number"
                return InputError(path, found, line=number)
    return InputError(path, problem)

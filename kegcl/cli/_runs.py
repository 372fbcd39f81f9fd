"""Finding the runs that `kegcl compare` is asked for."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from kegcl import paths
from kegcl.errors import InputError, KegclError
from kegcl.qa._modeling.run_records import RunRecord, parse_run_record
from kegcl.qa._reporting.comparison import Measured

# DVC keeps an experiment under the commit that it began from.
_EXPERIMENT = re.compile(r"refs/exps/([0-9a-f]{2})/([0-9a-f]{38,})/(.+)")


def find_runs(
    names: Sequence[str], baseline: str | None, record: Path = paths.RUN_RECORD
) -> list[RunRecord]:
    """`baseline` first. Without names, the last commit's run and its experiments.

    `record` is the file that holds a commit's run.
    """
    runs = [run for name in names for run in runs_named(name, record)] or _recent_runs(record)
    return [*(runs_named(baseline, record) if baseline else []), *runs]


def runs_named(name: str, record: Path) -> list[RunRecord]:
    path = record if name == "workspace" else Path(name)
    if path.is_file():
        return [_parsed(path.read_bytes(), name)]
    if name == "workspace":
        raise InputError(path, "no such file; `dvc repro` makes it")
    # A folder's name may also be an experiment's or a branch's, as `docs` could be.
    if revision := _revision(name):
        if not (run := _run_at(revision, name, record)):
            raise KegclError(f"{name} has no {record}; run `dvc repro` and commit it")
        return [run]
    if files := sorted(path.glob("*.json")):
        return [_parsed(file.read_bytes(), str(file)) for file in files]
    raise KegclError(
        f"{name} is no finished experiment, revision, run.json or folder of them; "
        "`dvc exp list --all-commits` lists the experiments"
    )


def _recent_runs(record: Path) -> list[RunRecord]:
    if not (head := _commit("HEAD")):
        raise KegclError("there is no git commit here; run this in a project, or name run files")
    found = [_run_at(ref, name, record) for name, ref, base in _experiments() if base == head]
    runs = [run for run in found if run]
    committed = _run_at(head, "HEAD", record)
    # The commit may hold only the sample's run, beside experiments on real data.
    if committed and (not runs or any(_same_questions(committed, run) for run in runs)):
        runs.insert(0, committed)
    if not runs:
        raise KegclError("the last commit has no run and no experiment; `dvc exp run` makes one")
    return runs


def _same_questions(one: RunRecord, other: RunRecord) -> bool:
    return one.splits["dev"].questions == other.splits["dev"].questions


def _revision(name: str) -> str | None:
    """As in DVC, a name that several commits' experiments share means the last commit's."""
    if commit := _commit(name):
        return commit
    by_base = {base: ref for each, ref, base in _experiments() if each == name}
    if own := by_base.get(_commit("HEAD") or ""):
        return own
    if len(by_base) > 1:
        raise KegclError(f"several experiments are called {name}: {', '.join(by_base.values())}")
    return next(iter(by_base.values()), None)


def _experiments() -> list[tuple[str, str, str]]:
    """The name, reference and base commit of each, oldest first."""
    listed = _git("for-each-ref", "--sort=committerdate", "--format=%(refname)", "refs/exps")
    found = map(_EXPERIMENT.fullmatch, (listed or b"").decode().splitlines())
    return [(each[3], each[0], each[1] + each[2]) for each in found if each]


def _commit(name: str) -> str | None:
    found = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    return found.decode().strip() if found else None


def _run_at(revision: str, name: str, record: Path) -> RunRecord | None:
    text = _git("cat-file", "blob", f"{revision}:./{record.as_posix()}")
    return None if text is None else _parsed(text, name)


def _parsed(text: bytes, name: str) -> RunRecord:
    if b'"SIFT run record"' not in text:
        return parse_run_record(text, name)
    from kegcl.sift._modeling.metrics import METRICS
    from kegcl.sift._run_records import parse_sift_run

    run, splits = parse_sift_run(text, Path(name)), dict[str, Any]()
    for split, each in run.splits.items():
        splits[split] = Measured(each.examples, each.metric, METRICS[each.metric], *each.numbers())
    return RunRecord(name, cast(Any, run.params), run.sources, splits)


def _git(*arguments: str) -> bytes | None:
    result = subprocess.run(["git", *arguments], capture_output=True)
    return None if result.returncode else result.stdout

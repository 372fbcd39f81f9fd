"""Bringing the official files to data/sift/raw, for just those sources that point there."""

from pathlib import Path

from kegcl._io.downloads import fetch
from kegcl._runtime.messages import warn
from kegcl.errors import InputError, KegclError
from kegcl.sift._data.glue import INFERENCE_TASKS, LAYOUTS, MRPC_FILES
from kegcl.sift._data.tasks import ANALYSED
from kegcl.sift.params import SiftParams
from kegcl.sift.paths import RAW


def fetch_sources(params: SiftParams) -> None:
    """A file that is there already stays. Training goes on without those of the analyses."""
    for source, path, url in _official_files(params):
        if path.exists():
            continue
        sha256, timeout = params.download.sha256.get(path.name), params.download.timeout_seconds
        remedy = f"Only the `{source}` stage needs it" if source in ANALYSED else _remedy(source)
        try:
            fetch(path, url, sha256, timeout=timeout, remedy=remedy)
        except KegclError as error:
            if source not in ANALYSED:
                raise
            warn(str(error))


def require_downloaded(params: SiftParams, analysis: str) -> None:
    for source, path, _ in _official_files(params):
        if source == analysis and not path.exists():
            again = "`dvc repro --force pipelines/sift/dvc.yaml:download` tries again"
            raise InputError(path, f"could not be downloaded; {again}. {_remedy(source)}")


def _remedy(source: str) -> str:
    return f"Set sources.{source} to a local copy, or its address under `download` to a mirror"


def _official_files(params: SiftParams) -> list[tuple[str, Path, str]]:
    return [
        (source, RAW / source / name, url)
        for source, name, url in _wanted(params)
        if Path(getattr(params.sources, source)).absolute() == (RAW / source).absolute()
    ]


def _wanted(params: SiftParams) -> list[tuple[str, str, str]]:
    """The key of `sources`, the name within that folder, and the address of each file."""
    at, wanted = params.download, []
    if params.task == "mrpc":
        folders = at.mrpc, at.mrpc, at.glue
        wanted += [
            ("task", f"MRPC/{name}", f"{folder}/{name}")
            for name, folder in zip(MRPC_FILES, folders, strict=True)
        ]
    elif params.task not in ("sample", "custom"):
        name = LAYOUTS[params.task].archive_name
        wanted.append(("task", name, f"{at.glue}/{name}"))
    if params.task in INFERENCE_TASKS:
        wanted.append(("hans", "heuristics_evaluation_set.txt", at.hans))
        wanted.append(("diagnostics", "diagnostic-full.tsv", at.diagnostics))
    if params.analyses.probe or (params.model, params.parsing.by) == ("syntax", "parser"):
        names = (f"en_ewt-ud-{split}.conllu" for split in ("train", "dev", "test"))
        wanted += [("syntax", name, f"{at.syntax}/{name}") for name in names]
    return wanted

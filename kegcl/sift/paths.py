"""Where the pipeline keeps its files, from a project's top folder."""

from pathlib import Path

# Each stage has a folder, which can hide itself from git.
RAW = Path("data/sift/raw")
EXAMPLES = Path("data/sift/examples/examples.parquet")
PARSER = Path("data/sift/parser")
PARSES = Path("data/sift/parses/parses.parquet")
MODEL = Path("data/sift/model")
PREDICTIONS = Path("data/sift/predictions/predictions.parquet")
METRICS = Path("metrics/sift")
_RUN_RECORD = METRICS / "run.json"

#: Within a model's folder.
OWN_PARSER = "parser"

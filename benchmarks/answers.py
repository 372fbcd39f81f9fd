"""How long the last run's model takes to answer: warm, and from a new process."""

import subprocess
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import typer

import kegcl
from benchmarks._timing import median_seconds
from kegcl import paths
from kegcl.qa._data.questions import load_questions

# In no data set, so that its concepts have to be embedded.
_ASK = ["ask", "Where would a walrus rest after a long swim?"]
_ASK += ["-c", "ice floe", "-c", "sand dune", "-c", "attic", "-c", "oven", "-c", "tree top"]


def main(questions: int = 200) -> None:
    for arguments in (["--help"], _ASK):
        command = partial(subprocess.run, ["kegcl", *arguments], check=True, capture_output=True)
        print(f"kegcl {arguments[0]}, in a new process: {median_seconds(command, repeats=5):.2f} s")

    dev = [each for each in load_questions(paths.QUESTIONS) if each.split == "dev"][:questions]
    # Another question's choices make subgraphs that the pipeline has not seen or embedded.
    new = [(each.text, other.choices) for each, other in zip(dev, dev[::-1], strict=True)]
    model = kegcl.load()
    for name, asked in (("dev", [(each.text, each.choices) for each in dev]), ("new", new)):
        for method in (model.answer, model.explain):
            times = [_milliseconds(partial(method, *each)) for each in [asked[-1], *asked]][1:]
            print(
                f"{method.__name__}, {len(times)} {name} questions: "
                f"median {np.median(times):.0f} ms, 95% within {np.quantile(times, 0.95):.0f} ms"
            )


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


if __name__ == "__main__":
    typer.run(main)

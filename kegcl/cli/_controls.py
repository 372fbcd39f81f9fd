"""What `kegcl controls` prints."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kegcl import paths
from kegcl._io.markdown import points
from kegcl.cli._output import show_json, show_lines
from kegcl.params import load_params
from kegcl.qa._api.controls import CONTROLS, WHOLE, chosen_controls, run_controls
from kegcl.qa._modeling.run_records import RunRecord, parse_run_record
from kegcl.qa._reporting.comparison import compare_runs

_FOLDER = paths.METRICS / "controls"


def show_controls(params_file: Path, *, seeds: int, only: Sequence[str], as_json: bool) -> None:
    names, runs = chosen_controls(params := load_params(params_file), only), defaultdict(list)
    for name, path in run_controls(params, names, seeds=seeds, folder=_FOLDER):
        runs[name].append(parse_run_record(path.read_bytes(), str(path)))
    whole = compare_runs(runs[WHOLE])
    parts = [_worth(name, runs[WHOLE], runs[name]) for name in names]
    if as_json:
        figures = {"questions": whole.questions, "seeds": seeds, "mean": whole.groups[0].mean}
        show_json(figures | {"parts": parts})
        return
    lines = [
        f"The whole model scores {points(whole.groups[0].mean)}% on {whole.questions:,} dev "
        f"questions, over {seeds} seed(s). Each part adds, in points and with its 95% interval:",
        "",
    ]
    for each in parts:
        gain, low, high = (f"{100 * each[key]:+z.1f}" for key in ("gain", "low", "high"))
        interval = f"({low} to {high})"
        lines.append(
            f"{CONTROLS[each['name']].part:<22}{gain:>6}  {interval:<18} {each['verdict']}"
        )
    if seeds < 3:
        lines += ["", "With fewer than 3 seeds, an interval shows little or none of their noise."]
    command = f"kegcl compare {_FOLDER} --baseline {runs[WHOLE][0].name}"
    show_lines([*lines, "", f"For a table of the runs: {command}"])


def _worth(name: str, whole: list[RunRecord], without: list[RunRecord]) -> dict[str, Any]:
    control, full = compare_runs(without + whole).groups
    assert full.difference
    gain, low, high = full.difference
    verdict = "helps" if low > 0 else "hurts" if high < 0 else "no effect detected"
    figures = {"without": control.mean, "gain": gain, "low": low, "high": high}
    return {"name": name, "changes": CONTROLS[name].changes, **figures, "verdict": verdict}

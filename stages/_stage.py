"""What every stage shares: its parameters, its metrics and its way of failing."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from kegcl import paths
from kegcl.artifacts import write_json
from kegcl.errors import KegclError
from kegcl.params import Params, load_params


def run(
    main: Callable[[Any], None], load: Callable[[], Any] = load_params, *, shared: bool = False
) -> None:
    """Check all of params.yaml, so that the first stage to run finds a later stage's typo.

    Only a `shared` stage divides its work among the processes of torchrun.
    """
    if not shared and "LOCAL_RANK" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1":
        sys.exit("error: this stage runs in one process; only stages.train runs under torchrun")
    try:
        main(load())
    except (KegclError, OSError) as error:
        sys.exit(f"error: {error}")


def write_metrics(name: str, params: Params, metrics: Mapping[str, Any]) -> None:
    write_json(paths.METRICS / f"{name}.json", {"dataset": params.dataset, **rounded(metrics)})


def rounded(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: rounded(item) for key, item in value.items()}
    return round(value, 5) if isinstance(value, float) else value

"""Starting this machine's processes through torchrun's own launcher."""

import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from kegcl._runtime.stage import tune_memory
from kegcl.errors import KegclError, first_line

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_MEET = 1800


def start_processes(
    target: Callable[[Any], None], argument: Any, *, processes: int, machines: int
) -> None:
    """A `KegclError` in one of them is raised here."""
    from torch.distributed.elastic.multiprocessing import DefaultLogsSpecs, SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.launcher import LaunchConfig, elastic_launch

    address, port, rank = _this_machine_alone() if machines == 1 else _first_machine(machines)
    threads = max(1, torch.get_num_threads() // processes)
    with TemporaryDirectory() as scratch, _as_a_guest():
        config = LaunchConfig(
            min_nodes=machines,
            max_nodes=machines,
            nproc_per_node=processes,
            run_id="kegcl",
            rdzv_backend="static",
            rdzv_endpoint=f"[{address}]:{port}" if ":" in address else f"{address}:{port}",
            rdzv_configs={"rank": rank, "timeout": _SECONDS_TO_MEET},
            max_restarts=0,
            local_addr=address if rank == 0 else None,
            logs_specs=DefaultLogsSpecs(scratch),
        )
        faults = Path(scratch, "faults")
        try:
            elastic_launch(config, _run)(target, argument, threads, machines == 1, faults)
        except SignalException as stopped:
            if stopped.sigval == signal.SIGINT:
                raise KeyboardInterrupt from None
            raise KegclError(f"training was stopped by {stopped.sigval.name}") from None
        except torch.distributed.DistError as error:
            problem = f"the machines did not meet at {address}:{port}"
            raise KegclError(f"{problem}: {first_line(error)}") from None
        except ChildFailedError as error:
            if faults.exists():
                raise KegclError(faults.read_text("utf-8").splitlines()[0]) from None
            number, failure = error.get_first_failure()
            if failure.exitcode < 0:
                problem = f"process {number} got {failure.signal_name()}"
                raise KegclError(f"training stopped: {problem}") from None
            raise


def _run(
    target: Callable[[Any], None], argument: Any, threads: int, is_local: bool, faults: Path
) -> None:
    tune_memory()
    torch.set_num_threads(threads)
    os.environ["OMP_NUM_THREADS"] = str(threads)
    if is_local and sys.platform == "linux":
        # Otherwise gloo takes the interface that the host's name resolves to, if it resolves.
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    try:
        target(argument)
    except (KegclError, OSError) as error:
        with faults.open("a", encoding="utf-8") as file:
            file.write(f"{error}\n")
        sys.exit(1)


@contextmanager
def _as_a_guest() -> Iterator[None]:
    """The launcher expects to own its process. It takes over signals, and logs what it raises."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {each: signal.getsignal(each) for each in signal.valid_signals() if is_main}
    disabled = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(disabled)
        for number, handler in handlers.items():
            if signal.getsignal(number) is not handler:
                signal.signal(number, handler)


def _this_machine_alone() -> tuple[str, int, int]:
    with socket.create_server((_LOOPBACK, 0)) as probe:
        return _LOOPBACK, probe.getsockname()[1], 0


def _first_machine(machines: int) -> tuple[str, int, int]:
    """Its address and port, and this machine's number."""
    address, port, rank = (
        os.environ.get(name, "") for name in ("MASTER_ADDR", "MASTER_PORT", "NODE_RANK")
    )
    if not (address and port.isdecimal() and rank.isdecimal()):
        raise KegclError(
            f"train.machines: is {machines}, so set MASTER_ADDR and MASTER_PORT to the first "
            "machine's name and a free port of it, and NODE_RANK to this one's number, from 0"
        )
    if int(rank) >= machines:
        raise KegclError(f"NODE_RANK is {rank}, but {machines} machines are numbered from 0")
    return address, int(port), int(rank)

"""Training in several processes: starting them, and what they tell each other.

Outside a launched run there is one process, and each function here does the obvious thing.
"""

import os
import socket
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import torch
import torch.distributed as dist
from torch.multiprocessing import ProcessExitedException, ProcessRaisedException

from kegcl.errors import KegclError, first_line
from kegcl.hardware import best_device

_Value = TypeVar("_Value")


class Process(NamedTuple):
    """One of `total` processes over all machines. That of rank 0 writes the results."""

    rank: int = 0
    total: int = 1


def this_process() -> Process:
    return Process(dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else Process()


def from_all(value: _Value) -> list[_Value]:
    """Every process's value, in order of rank. All must call this together."""
    values = [value] * this_process().total
    if dist.is_initialized():
        dist.all_gather_object(values, value)
    return values


def from_first(value: _Value) -> _Value:
    """The first process's value. All must call this together."""
    values = [value]
    if dist.is_initialized():
        dist.broadcast_object_list(values)
    return values[0]


def tell(message: str) -> None:
    """Print once, however many processes there are."""
    if this_process().rank == 0:
        print(message, file=sys.stderr)


def launch(work: Callable[[], None], *, processes: int, machines: int = 1) -> None:
    """Run `work`, which must be picklable, in `processes` processes on each of `machines`.

    Several machines each call this, and find the first through `MASTER_ADDR` and `MASTER_PORT`.
    `NODE_RANK` numbers them from 0. The first failure on a machine stops its other processes.
    """
    if processes * machines == 1:
        work()
        return
    if 0 < (gpus := torch.cuda.device_count()) < processes:
        raise KegclError(f"train.processes: is {processes}, but this machine has {gpus} GPU(s)")
    machine = _machine_rank(machines)
    environment = (_loopback() if machines == 1 else {}) | {
        "WORLD_SIZE": str(processes * machines),
        "LOCAL_WORLD_SIZE": str(processes),
        "OMP_NUM_THREADS": str(max(1, torch.get_num_threads() // processes)),
    }
    faults = torch.multiprocessing.get_context("spawn").SimpleQueue()
    try:
        torch.multiprocessing.spawn(
            _join, (work, environment, machine * processes, faults), nprocs=processes
        )
    except (ProcessExitedException, ProcessRaisedException) as error:
        if not faults.empty():
            raise KegclError(faults.get()) from None
        if isinstance(error, ProcessRaisedException):
            raise
        raise KegclError(f"training stopped: {first_line(error)}") from None


def _machine_rank(machines: int) -> int:
    if machines == 1:
        return 0
    rank, port = (os.environ.get(name, "") for name in ("NODE_RANK", "MASTER_PORT"))
    if not (os.environ.get("MASTER_ADDR") and port.isdecimal() and rank.isdecimal()):
        raise KegclError(
            f"train.machines: is {machines}, so set MASTER_ADDR and MASTER_PORT to the first "
            "machine's name and a free port of it, and NODE_RANK to this one's number, from 0"
        )
    if int(rank) >= machines:
        raise KegclError(f"NODE_RANK is {rank}, but {machines} machines are numbered from 0")
    return int(rank)


def _loopback() -> dict[str, str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        environment = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1])}
    # Otherwise gloo takes the interface that the host's name resolves to, if it resolves.
    return environment | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})


def _join(
    local_rank: int,
    work: Callable[[], None],
    environment: dict[str, str],
    first_rank: int,
    faults: Any,
) -> None:
    ranks = {"RANK": str(first_rank + local_rank), "LOCAL_RANK": str(local_rank)}
    os.environ.update(environment | ranks)
    torch.set_num_threads(int(environment["OMP_NUM_THREADS"]))
    if on_gpu := best_device().type == "cuda":
        torch.cuda.set_device(local_rank)
    # Messages go through gloo even beside GPUs, so that they need not wait for them.
    dist.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo")
    try:
        work()
    except KegclError as error:
        faults.put(str(error))
        sys.exit(1)
    dist.destroy_process_group()

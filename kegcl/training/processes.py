"""Training in several processes: starting them as torchrun does, and what they tell each other.

Outside such a run there is one process, and each function here does the obvious thing.
"""

import atexit
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from kegcl._runtime.hardware import best_device
from kegcl._runtime.messages import are_shown, inform, show_messages
from kegcl.errors import KegclError
from kegcl.training._torchrun import start_processes

_Value = TypeVar("_Value")
_Tensors = dict[str, dict[str, Tensor]]


class Process(NamedTuple):
    """One of `total` processes over all machines. That of rank 0 writes the results."""

    rank: int = 0
    total: int = 1


def this_process() -> Process:
    """Under torchrun, the first call waits for the other processes."""
    if not dist.is_initialized() and _started_count() > 1:
        _join()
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
    if this_process().total > 1:
        dist.broadcast_object_list(values)
    return values[0]


def _tensors_from_first(tensors: Mapping[str, Mapping[str, Tensor]]) -> _Tensors:
    """One at a time and as they are, since a pickle of them all would take three more copies."""
    rank, total = this_process()
    shapes = {
        (part, name): (t.shape, t.dtype) for part in tensors for name, t in tensors[part].items()
    }
    received: _Tensors = {}
    for (part, name), (shape, dtype) in from_first(shapes).items():
        tensor = torch.empty(shape, dtype=dtype) if rank else tensors[part][name]
        if total > 1:
            dist.broadcast(tensor, 0)
        received.setdefault(part, {})[name] = tensor
    return received


def tell(message: str) -> None:
    """Log the work's progress, once however many processes there are."""
    inform(message)


def launch(work: Callable[[], None], *, processes: int, machines: int = 1) -> None:
    """Run `work`, which must be picklable, in `processes` processes on each of `machines`.

    Under torchrun, this process is one of them already. Otherwise each machine calls this, and
    finds the first through `MASTER_ADDR` and `MASTER_PORT`. `NODE_RANK` numbers them from 0. The
    first failure on a machine stops its other processes.
    """
    wanted = processes * machines
    if started := _started_count():
        if wanted not in (1, started):
            raise KegclError(
                f"torchrun started {started} processes, but train.processes times train.machines "
                f"is {wanted}; make them agree, or leave both at 1"
            )
        _join_and_work(work)
    elif wanted == 1:
        work()
    elif 0 < (gpus := torch.cuda.device_count()) < processes and torch.cuda.is_available():
        raise KegclError(f"train.processes: is {processes}, but this machine has {gpus} GPU(s)")
    else:
        start_processes(
            partial(_join_and_work, shows=are_shown()), work, processes=processes, machines=machines
        )


def _started_count() -> int:
    """How many processes torchrun started, this one among them, or else 0."""
    is_started = all(map(os.environ.get, ("RANK", "LOCAL_RANK", "MASTER_ADDR")))
    return int(os.environ.get("WORLD_SIZE") or 0) if is_started else 0


def _join() -> None:
    if on_gpu := best_device().type == "cuda":
        if (local := int(os.environ["LOCAL_RANK"])) >= (gpus := torch.cuda.device_count()):
            raise KegclError(f"more processes were started than this machine's {gpus} GPU(s)")
        torch.cuda.set_device(local)
    # Messages go through gloo even beside GPUs, so that they need not wait for them.
    dist.init_process_group("cpu:gloo,cuda:nccl" if on_gpu else "gloo")


def _join_and_work(work: Callable[[], None], *, shows: bool = False) -> None:
    if shows:  # in a new process, as in the one that started it
        show_messages()
    this_process()
    work()
    # Only after success, since leaving could wait for processes that are still at work.
    atexit.register(_leave)


def _leave() -> None:
    if dist.is_initialized():
        dist.destroy_process_group()

"""A second device on any machine: torch's PrivateUse1 backend, with CPU tensors inside.

It refuses to mix devices where CUDA does. Registering it changes the process for good, so
`python -m tests.pretend_gpu MODULE ARGUMENT` calls a module's `check` in a process of its own.
"""

import sys
from importlib import import_module

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only
from torch.utils.backend_registration import (
    _DummyBackendModule,
    _setup_privateuseone_for_python_backend,
)

DEVICE = "pretend:0"
aten = torch.ops.aten
TAKE_CPU_INDICES = (aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_)


class MixedDevicesError(Exception):
    pass


class Placed(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        layout = inner.shape, inner.stride(), inner.storage_offset()
        with torch.inference_mode(inner.is_inference()):  # a view is of the same kind as its base
            wrapper = cls._make_wrapper_subclass(cls, *layout, dtype=inner.dtype, device=DEVICE)
        wrapper.inner = inner
        return wrapper

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return dispatch(operation, args, kwargs or {})

    def tolist(self):
        return self.inner.tolist()

    def __repr__(self):
        return f"Placed({self.inner})"


def dispatch(operation, args, kwargs):
    tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
    placed = {id(each.inner): each for each in tensors if isinstance(each, Placed)}
    if placed and operation.overloadpacket is not aten.copy_:
        if operation.overloadpacket in TAKE_CPU_INDICES and isinstance(args[0], Placed):
            tensors = [each for each in args[2:] if isinstance(each, torch.Tensor)]
        if any(each.ndim and not isinstance(each, Placed) for each in tensors):
            raise MixedDevicesError(f"{operation} got tensors on both devices")
    stays = bool(placed)
    if (asked := kwargs.get("device")) is not None:
        stays = asked.type == "pretend"
        kwargs = kwargs | {"device": torch.device("cpu") if stays else asked}
    args, kwargs = tree_map_only(Placed, lambda each: each.inner, (args, kwargs))
    result = operation(*args, **kwargs)

    def wrap(value):
        if not isinstance(value, torch.Tensor):
            return value
        if any(value is each for each in tensors) or not stays:  # a CPU tensor, changed in place
            return value
        is_in_place = operation._schema.is_mutable and id(value) in placed
        return placed[id(value)] if is_in_place else Placed(value)

    return tree_map(wrap, result)


class Operations(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        with self:  # in inference mode, operations such as `to` arrive whole
            parts = operation.decompose(*args, **kwargs or {})
        return dispatch(operation, args, kwargs or {}) if parts is NotImplemented else parts


class Constructors(TorchFunctionMode):
    """These reach the backend without passing `Operations`."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        if function is torch.Tensor.new_tensor:
            kwargs = {"dtype": args[0].dtype, "device": args[0].device} | kwargs
            function, args = torch.tensor, args[1:]
        if function in (torch.tensor, torch.as_tensor) and (device := kwargs.pop("device", None)):
            return function(*args, **kwargs).to(device)
        return function(*args, **kwargs)


class Backend(_DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.float16, torch.bfloat16]


if __name__ == "__main__":
    from tests import pretend_gpu  # the copy that the checks import

    _setup_privateuseone_for_python_backend("pretend", Backend())
    check = import_module(sys.argv[1]).check
    one_thread = torch.autograd.set_multithreading_enabled(False)
    with one_thread, pretend_gpu.Constructors(), pretend_gpu.Operations():
        check(*sys.argv[2:])

"""Which device and precision to compute in."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

import torch

from kegcl._runtime.messages import warn
from kegcl.errors import KegclError, first_line

#: A device or its name. None is CUDA where there is one.
Device = torch.device | str | None


def best_device() -> torch.device:
    """CUDA when present. `CUDA_VISIBLE_DEVICES=` hides it."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    if os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1"):
        _warn_of_an_unusable_gpu()
    return torch.device("cpu")


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """With "auto", only where the hardware makes it faster than float32."""
    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    name = features.get("cpu_name", "")
    # Only oneDNN has fast products for it, and torch's builds for Apple silicon do without.
    if not torch.backends.mkldnn.is_available() or "Apple" in name or sys.platform == "darwin":
        return False
    # Without AMX, which virtual machines may hide, Intel multiplies it at half float32's speed.
    vectors = "amx_bf16" if "Intel" in name else "avx512_bf16"
    return bool(features.get(vectors) or features.get("bf16"))


@contextmanager
def _with_tf32(enabled: bool) -> Iterator[None]:
    """A GPU then multiplies float32 on its tensor cores, with more digits than bfloat16 has."""
    if not enabled:
        yield
        return
    products = torch.backends.cuda.matmul
    before, products.fp32_precision = products.fp32_precision, "tf32"
    try:
        yield
    finally:
        products.fp32_precision = before


def _usable_device(name: Device) -> torch.device:
    """The device that a caller asked for, or else the best."""
    if not name:
        return best_device()
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError, ImportError, TypeError) as error:
        raise KegclError(f"cannot use the device {str(name)!r}: {first_line(error):.200}") from None


def _device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return f"the GPU ({torch.cuda.get_device_name(device)})"
    name = torch.cpu.get_capabilities().get("cpu_name") or "unknown"
    return f"the CPU ({name}, {torch.get_num_threads()} thread(s))"


@cache
def _warn_of_an_unusable_gpu() -> None:
    found = "NVIDIA's" * bool(torch.cuda.device_count())
    with suppress(OSError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        listed = subprocess.run(query, capture_output=True, text=True, timeout=10, check=True)
        found = listed.stdout.partition("\n")[0].replace(", ", ", with driver ") or found
    if found:
        build = f"CUDA {torch.version.cuda}" if torch.version.cuda else "CPUs alone"
        warn(
            f"this machine has a GPU ({found}), but torch {torch.__version__}, built for {build}, "
            "cannot use it, so this runs on the CPU. Install the build of torch that fits the "
            "driver (docs/installing.md), or set CUDA_VISIBLE_DEVICES to nothing"
        )

"""Which device and precision to compute in."""

import torch


def best_device() -> torch.device:
    """CUDA when present. `CUDA_VISIBLE_DEVICES=` hides it."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def uses_bfloat16(precision: str, device: torch.device) -> bool:
    """With "auto", only where the hardware makes it faster than float32."""
    if precision != "auto":
        return precision == "bfloat16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    # Without AMX, which virtual machines may hide, Intel multiplies it at half float32's speed.
    vectors = "amx_bf16" if "Intel" in features.get("cpu_name", "") else "avx512_bf16"
    return bool(features.get(vectors) or features.get("bf16"))

"""Matrix products in 16 bits, which are three times as fast on a processor that has instructions for them."""

import torch

PROCESSOR_PRODUCTS = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def quick_products() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == PROCESSOR_PRODUCTS)

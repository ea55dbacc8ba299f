"""Choosing, at run time, the build of a kernel that suits this CPU."""

from importlib import import_module
from typing import Any

import numpy as np


def fastest(kernel: str) -> Any:
    """The module of this name, or the same source built for AVX2 (see setup.py) if that can run."""
    config: Any = np.show_config(mode="dicts")
    extensions = config.get("SIMD Extensions", {})
    found = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    wide = "X86_V3" in found or {"AVX2", "FMA3"} <= found
    return import_module(f"{kernel}_avx2" if wide else kernel)

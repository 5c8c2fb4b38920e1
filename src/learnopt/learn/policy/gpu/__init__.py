"""The pointer network's kernels for a GPU, in Triton."""

import os
from functools import cache
from importlib.util import find_spec
from shutil import which

import torch


@cache
def has_triton() -> bool:
    """torch's CUDA build brings it on Linux, and it needs a C compiler. Else plain torch runs."""
    compilers = os.environ.get("CC", "gcc"), "clang"
    return bool(torch.version.cuda and find_spec("triton") and any(map(which, compilers)))

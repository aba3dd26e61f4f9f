"""NVIDIA's assembler, from its Python package."""

import os
import re
import subprocess
import tempfile
from importlib.metadata import distribution
from pathlib import Path


def assemble(ptx, gpu="sm_90"):
    """Fail unless the PTX assembles without a warning and rounds as the CPU does."""
    inexact = re.search(rb"\b(fma|\w+\.approx|\w+\.full|\S*\.ftz|(add|sub|mul)\.f\d\d)\b", ptx)
    assert not inexact, inexact[0]
    ptxas = distribution("nvidia-cuda-nvcc-cu12").locate_file("nvidia/cuda_nvcc/bin/ptxas")
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "kernel.ptx")).write_bytes(ptx)
        command = ptxas, f"-arch={gpu}", "--warning-as-error", "-v", source, "-o", os.devnull
        done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    print(
        f"{len(ptx):,} bytes of PTX:",
        *re.findall(r"\d+ (?:registers|bytes spill \w+)", done.stderr),
    )

"""Start-up time, measured in processes of their own."""

import os
import statistics
import subprocess
import sys
import tempfile

_FIRST_STEP = """
import time
start = time.perf_counter()
import planets_env as pe
env = pe.env({name!r})
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
print(time.perf_counter() - start)
"""


def _seconds(code: str, cache: str) -> float:
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    command = [sys.executable, "-c", code]
    return float(subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL))


def start_up(name: str) -> tuple[float, float]:
    """Seconds from the import to the end of the first AEC step: cold, then from the cache."""
    code = _FIRST_STEP.format(name=name)
    with tempfile.TemporaryDirectory() as cache:
        return _seconds(code, cache), statistics.median(_seconds(code, cache) for _ in range(5))

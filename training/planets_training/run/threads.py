"""How many threads a run's process works with."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from planets_env.utils.threads import using_threads, usual_threads
from planets_training.run.config import Config, find_algorithm
from planets_training.selfplay.workers import Workers


@contextmanager
def working_threads(config: Config, workers: Workers) -> Iterator[None]:
    """They go to the kernels or to torch, whose idle threads would spin on the kernels' cores.

    Unasked, only the kernels of a process that is on its own get more than one.
    """
    in_kernels = find_algorithm(config.algorithm).threads_its_kernels
    before = torch.get_num_threads()
    threads = config.threads or (usual_threads() if in_kernels and workers.count == 1 else 1)
    torch.set_num_threads(1 if in_kernels else threads)
    torch.set_flush_denormal(True)  # Bad actions get that unlikely, which is very slow.
    try:
        with using_threads(threads if in_kernels else 1):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)

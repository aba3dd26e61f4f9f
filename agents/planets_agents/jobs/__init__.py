"""Runs jobs in this process, in local worker processes or on a Ray cluster.

```py
with open_runner(workers=4) as runner:
    for result in runner.map(task, jobs):
        ...
```
"""

from planets_agents.jobs.runner import Runner, WorkerLost
from planets_env import InvalidInput
from planets_env.utils.checks import integer

__all__ = ["Runner", "WorkerLost", "open_runner"]

MAX_WORKERS = 1024


def open_runner(workers: int = 1, ray: str | None = None, *, gpus: int = 0) -> Runner:
    """Use this process, several local ones, or the Ray cluster at an address.

    On a cluster, each job also asks for `gpus` GPUs.
    """
    workers = integer("workers", workers, 1, MAX_WORKERS)
    if ray is not None:
        if workers > 1:
            raise InvalidInput("Give workers or ray, not both: a cluster uses all of its CPUs.")
        from planets_agents.jobs.cluster import ClusterRunner

        return ClusterRunner(ray, integer("gpus", gpus, 0))
    if workers > 1:
        from planets_agents.jobs.processes import ProcessRunner

        return ProcessRunner(workers)
    return Runner()

"""Jobs on a Ray cluster, whose nodes need planets-env but none of the user's files."""

import logging
import site
import socket
import sys
import sysconfig
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import cloudpickle

from planets_agents.jobs.runner import RemoteRunner, WorkerLost, perform
from planets_env import InvalidInput, MissingExtra, __version__

try:
    import ray
except ImportError:
    raise MissingExtra("Working on a Ray cluster", "ray") from None

_RETRIES = 5
_CONNECT_SECONDS = 10
_OUR_PACKAGES = ("planets_env", "planets_agents", "planets_training")


class ClusterRunner(RemoteRunner):
    """Gives each job one CPU of a running cluster, and joins one unless the caller has."""

    def __init__(self, address: str, gpus: int = 0) -> None:
        self._joined = not ray.is_initialized()
        if self._joined:
            _join(address)
        self.workers = max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._perform = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=_RETRIES)(perform)
        self._unfinished: set[Any] = set()
        if gpus > ray.cluster_resources().get("GPU", 0):  # Its jobs would wait for ever.
            self.close()
            raise InvalidInput(f"The Ray cluster at {address!r} has no GPU for these jobs.")

    def _share(self, task: Callable[[Any], Any]) -> Any:
        with ExitStack() as stack:
            for module in _own_modules():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
            return ray.put(super()._share(task))

    def _submit(self, shared: Any, job: Any) -> Any:
        ticket = self._perform.remote(__version__, shared, job)
        self._unfinished.add(ticket)
        return ticket

    def _collect(self, ticket: Any) -> Any:
        try:
            result = ray.get(ticket)
        except ray.exceptions.RayError as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise WorkerLost(f"The Ray cluster could not finish a job: {cause}") from error
        self._unfinished.remove(ticket)
        return result

    def close(self) -> None:
        if self._joined:
            ray.shutdown()
            return
        while self._unfinished:
            ray.cancel(self._unfinished.pop(), force=True)


def _join(address: str) -> None:
    if address != "auto":
        _check_reachable(address)
    try:
        ray.init(address=address, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InvalidInput(f"Cannot join the Ray cluster at {address!r}: {error}") from error


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes, or take a word as an order to start a cluster."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError("an address is HOST:PORT, ray://HOST:PORT or auto")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise InvalidInput(f"Cannot reach a Ray cluster at {address!r}: {error}.") from None


def _own_modules() -> list[ModuleType]:
    """The loaded modules from the working folder or the script's, which no node has installed."""
    homes = [Path.cwd(), Path(sys.path[0]).resolve()]
    libraries = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    installed = [Path(folder).resolve() for folder in libraries]
    return [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and name.partition(".")[0] not in _OUR_PACKAGES
        and (file := vars(module).get("__file__"))
        and (path := Path(file).resolve()).suffix == ".py"
        and any(map(path.is_relative_to, homes))
        and not any(map(path.is_relative_to, installed))
    ]

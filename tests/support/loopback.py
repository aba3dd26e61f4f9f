"""Run a command in a network of its own that has nothing but loopback.

    python tests/support/loopback.py COMMAND...

Ray may look up outside addresses as it starts, so tests start it only in here. Its usage
statistics are off, and every process that the command leaves behind ends with it. Where no such
network can be made, the command does not run: the reason is printed, and the exit code is 77.
"""

import os
import socket
import subprocess
import sys
from pathlib import Path

UNAVAILABLE = 77
_INSIDE = "--inside"
_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
_ENTER = [*_UNSHARE, sys.executable, str(Path(__file__).resolve()), _INSIDE]


def only_loopback():
    """Whether this process can reach nothing but itself and its neighbors."""
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def why_unavailable():
    """Why no such network can be made here, or None if one can."""
    try:
        trial = subprocess.run([*_ENTER, "true"], capture_output=True, text=True)
    except OSError as error:
        return f"no loopback-only network namespace: {error}"
    if trial.returncode:
        cause = trial.stderr.strip().rpartition("\n")[2]
        return f"no loopback-only network namespace: {cause}"
    return None


def _run_inside(command):
    if os.getpid() != 1 or not only_loopback():
        sys.exit("the namespace is not a fresh one with loopback alone")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    environment = {key: value for key, value in os.environ.items() if key != "RAY_ADDRESS"}
    environment["RAY_USAGE_STATS_ENABLED"] = "0"
    child = os.posix_spawnp(command[0], command, environment)
    while True:  # Process 1 must also collect the orphans.
        ended, status = os.wait()
        if ended == child:
            return os.waitstatus_to_exitcode(status)


def main(command):
    if not command:
        sys.exit(__doc__)
    if command[0] == _INSIDE:
        sys.exit(_run_inside(command[1:]))
    if reason := why_unavailable():
        print(f"Skipped: {reason}", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    os.execvp(_ENTER[0], [*_ENTER, *command])


if __name__ == "__main__":
    main(sys.argv[1:])

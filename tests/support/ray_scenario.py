"""Plays a tournament on two Ray nodes and kills one of them. `test_ray_cluster.py` runs this.

    python tests/support/loopback.py python tests/support/ray_scenario.py FOLDER ARGUMENTS...

The command sees `FOLDER/files` in `FOLDER/desk`, which is empty for the nodes.
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

PLANETS = [sys.executable, "-m", "planets_agents.cli"]
AT_THE_DESK = 'mount --bind files desk && cd desk && exec "$@"'


def wait_for(mark, command):
    while not mark.exists() and command.poll() is None:
        time.sleep(0.1)


def main(folder, arguments):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("Start this through tests/support/loopback.py.")
    from ray.cluster_utils import Cluster

    cluster, small = Cluster(), {"num_cpus": 1, "object_store_memory": 100 * 2**20}
    os.environ["MARKS"] = str(folder)
    os.environ["NODE"] = "head"
    cluster.add_node(include_dashboard=False, **small)
    os.environ["NODE"] = "desk"

    at_the_desk = ["unshare", "--mount", "sh", "-c", AT_THE_DESK, "sh"]
    with (folder / "result.json").open("w") as result:
        command = subprocess.Popen(
            [*at_the_desk, *PLANETS, *arguments, "--ray", cluster.address],
            cwd=folder,
            stdout=result,
        )
    wait_for(folder / "head", command)  # An older Ray would let the command join by either node.
    os.environ["NODE"] = "doomed"
    doomed = cluster.add_node(include_dashboard=False, **small)
    wait_for(folder / "stalled", command)
    cluster.remove_node(doomed, allow_graceful=False)
    code = command.wait()
    cluster.shutdown()
    sys.exit(code)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])

import gc
import io
import os
import signal

import pytest
from browsing import browser  # noqa: F401

from planets_agents.cli import main


def pytest_configure():
    """The tests fill all cores, where torch's threads would only spin while they wait."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(50_000)


def pytest_collection_finish():
    """What has been imported stays, so no collection need look through it again."""
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def listening_to_ctrl_c():
    """A shell's background job begins by ignoring it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def planets(capsys, tmp_path, monkeypatch):
    """Runs a `planets` command line in an empty folder, for its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(line, typed=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{each}\n" for each in typed)))
        with pytest.raises(SystemExit) as ending:
            main(line.split() if isinstance(line, str) else list(map(str, line)))
        return ending.value.code, *capsys.readouterr()

    return run

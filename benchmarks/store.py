"""Measurements that are saved as they end, so that a benchmark can be resumed."""

import argparse
import json
import platform
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from planets_agents.reports.provenance import fingerprint, versions
from planets_env.utils.files import write_atomically

_ROOT = Path(__file__).parents[1]
_FOLDERS = ("planets_env", "agents", "training", "benchmarks")
_SUFFIXES = (".py", ".toml", ".safetensors")


def add_resume(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--resume", action="store_true", help="keep what this very code has measured here before"
    )


class Store:
    """Gives back what this run has put, and with `resume` what the same code has put before."""

    def __init__(self, file: Path, resume: bool) -> None:
        self._file, self._code = file, code_fingerprint()
        earlier = self._read() if resume else {}
        self._results = {key: r for key, r in earlier.items() if r.get("code") == self._code}

    def get(self, key: str) -> dict[str, Any] | None:
        return self._results.get(key)

    def put(self, key: str, result: dict[str, Any]) -> dict[str, Any]:
        self._results[key] = result = result | {"code": self._code}
        write_atomically(self._file, json.dumps(self._read() | {key: result}, indent=1) + "\n")
        return result

    def _read(self) -> dict[str, dict[str, Any]]:
        return json.loads(self._file.read_text(encoding="utf-8")) if self._file.exists() else {}


@cache
def code_fingerprint() -> str:
    """Of the source, the shipped weights and worlds, the main libraries and the machine."""
    contents = [fingerprint(file.read_bytes()) for file in _source_files()]
    return fingerprint(json.dumps([contents, versions(), platform.node()]).encode())


def _source_files() -> Iterator[Path]:
    for folder in _FOLDERS:
        yield from sorted(file for file in (_ROOT / folder).rglob("*") if file.suffix in _SUFFIXES)

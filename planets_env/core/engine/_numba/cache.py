"""Compiled code on disk. A file that is damaged or cannot be written costs only a compilation."""

import hashlib
import inspect
import pickle
import sys
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching, config
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from planets_env.core.engine._numba import helpers
from planets_env.utils.errors import InvalidInput
from planets_env.utils.files import write_atomically

_DIGEST_BYTES = hashlib.sha256().digest_size


def read_cached(path: Path) -> bytes | None:
    """What was `sealed` in a file, if it is there and whole."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return content if hashlib.sha256(content).digest() == digest else None


def sealed(content: bytes) -> bytes:
    return hashlib.sha256(content).digest() + content


def write_cached(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, sealed(content))
    except InvalidInput as error:
        _say_once(f"compiled code is not cached{str(error).removeprefix(str(path))}")


@cache
def _say_once(notice: str) -> None:
    print(f"planets-env: {notice}", file=sys.stderr)


class _ReadOnlyLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The folder that Numba tries first, and passes over if it cannot be written.

    It may still be full: an image is built by one user, and run by another.
    """

    def __init__(self, function: Any, source: str) -> None:
        super().__init__(function, source)
        if config.CACHE_DIR:
            self._cache_path = caching.UserProvidedCacheLocator(function, source).get_cache_path()

    def ensure_cache_path(self) -> None:
        pass


class _Folders(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """One file for each signature, in the folder that Numba chooses.

    Numba's own cache shares an index between processes without a lock, trusts what it reads, and
    first loads its whole compiler and SciPy, which cached code has no use for.
    """

    _impl_class = _Folders

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        helpers.note_need(self._py_func)
        path = self._path(sig, target_context.codegen())
        content = read_cached(path) or read_cached(Path(self._first_choice, path.name))
        if content is None:
            helpers.share_out(self._py_func)
            content = read_cached(path)
        if content is None:
            return None
        rtsys.initialize(target_context)
        return self._impl.rebuild(target_context, pickle.loads(content))

    def save_overload(self, sig: Any, data: Any) -> None:
        if self._impl.check_cachable(data):
            write_cached(self._path(sig, data.codegen), dumps(self._impl.reduce(data)))

    @property
    def _first_choice(self) -> str:
        source = inspect.getfile(self._py_func)
        return str(_ReadOnlyLocator(self._py_func, source).get_cache_path())

    def _path(self, sig: Any, codegen: Any) -> Path:
        # A named tuple's type prints neither its fields nor its module.
        kinds = [(t, getattr(t, "fields", ()), getattr(t, "instance_class", None)) for t in sig]
        key = hashlib.sha256(repr((kinds, codegen.magic_tuple())).encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{key}.nbc")

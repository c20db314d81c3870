"""Import an operator's own Python files, even one named like a module of ours or of Python's."""

import importlib
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from threading import Thread
from types import ModuleType
from zlib import crc32

# The folders are kept on `sys.path`, which worker processes inherit. This ending tells them from
# its other entries.
_ENDING = os.sep + os.curdir
_IMPORT_SECONDS = 10

# By module: its latest import, and when to stop waiting for that.
_imports: dict[str, tuple[Future[ModuleType], float]] = {}


def add_folder(folder: Path) -> None:
    """Put the folder last on the import path, where its files can shadow no other module."""
    entry = f"{folder.absolute()}{_ENDING}"
    if entry in sys.path:
        sys.path.remove(entry)
    sys.path.append(entry)


def exists(name: str) -> bool:
    """Whether there is a module or package of this name to try. None of its code is run."""
    package = name.partition(".")[0]
    return bool(_own_file(name) or package in sys.modules or (package and find_spec(package)))


def load(name: str) -> ModuleType:
    """The file of this name in an added folder, the latest first, or else an ordinary import."""
    file = _own_file(name)
    if file and not _imports_as(name, file):
        apart = f"_folder_{crc32(bytes(file.parent)):x}.{file.stem}"
        return _in_time(apart, lambda: _load_apart(apart, file))
    return _in_time(name, lambda: importlib.import_module(name))


def _own_file(name: str) -> Path | None:
    folders = [Path(entry) for entry in reversed(sys.path) if str(entry).endswith(_ENDING)]
    return next(filter(Path.is_file, (folder / f"{name}.py" for folder in folders)), None)


def _in_time(name: str, run_import: Callable[[], ModuleType]) -> ModuleType:
    """Import on another thread, so that a file that never ends cannot hang this one."""
    future, give_up_at = _imports.get(name, (None, 0.0))
    if future is None or future.done():
        if name in sys.modules:
            return sys.modules[name]
        future, give_up_at = _imports[name] = Future(), time.monotonic() + _IMPORT_SECONDS
        Thread(target=_settle, args=(future, run_import), daemon=True).start()
    if not wait([future], give_up_at - time.monotonic()).done:
        raise TimeoutError(f"its file was still being imported after {_IMPORT_SECONDS:g} seconds")
    return future.result()


def _settle(future: Future[ModuleType], run_import: Callable[[], ModuleType]) -> None:
    try:
        future.set_result(run_import())
    except BaseException as error:
        future.set_exception(error)


def _imports_as(name: str, file: Path) -> bool:
    """Whether `import name` would give this very file."""
    spec = find_spec(name)
    return bool(spec and spec.origin and os.path.realpath(spec.origin) == os.path.realpath(file))


def _load_apart(name: str, file: Path) -> ModuleType:
    """Import a file whose name is taken, as part of a package made for its folder.

    An ordinary import would prefer a package beside the file, such as `play/` to `play.py`.
    """
    package = name.partition(".")[0]
    if package not in sys.modules:
        sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
        sys.modules[package].__path__ = [str(file.parent)]
    spec = spec_from_file_location(name, file)
    assert spec and spec.loader, "a .py file always has a loader"
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module

"""Import an operator's own Python files, even one named like a module of ours or of Python's."""

import importlib
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from zlib import crc32

# The folders are kept on `sys.path`, which worker processes inherit. This ending tells them from
# its other entries.
_ENDING = os.sep + os.curdir


def add_folder(folder: Path) -> None:
    """Put the folder last on the import path, where its files can shadow no other module."""
    entry = f"{folder.absolute()}{_ENDING}"
    if entry in sys.path:
        sys.path.remove(entry)
    sys.path.append(entry)


def load(name: str) -> ModuleType:
    """The file of this name in an added folder, the latest first, or else an ordinary import."""
    folders = [Path(entry) for entry in reversed(sys.path) if str(entry).endswith(_ENDING)]
    for folder in folders:
        file = folder / f"{name}.py"
        if file.is_file():
            return importlib.import_module(name) if _imports_as(name, file) else _load_apart(file)
    return importlib.import_module(name)


def _imports_as(name: str, file: Path) -> bool:
    """Whether `import name` would give this very file."""
    spec = find_spec(name)
    return bool(spec and spec.origin and os.path.realpath(spec.origin) == os.path.realpath(file))


def _load_apart(file: Path) -> ModuleType:
    """Import a file whose name is taken, as part of a package made for its folder.

    An ordinary import would prefer a package beside the file, such as `play/` to `play.py`.
    """
    package = f"_folder_{crc32(bytes(file.parent)):x}"
    name = f"{package}.{file.stem}"
    if name in sys.modules:
        return sys.modules[name]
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

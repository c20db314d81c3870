"""The `minesweeper-bot` command of an installed copy."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

_FOLDER = Path(__file__).resolve().parent.parent


class _BareNames(MetaPathFinder, Loader):
    """Makes `import game` give the package's module, as a behaviour expects."""

    def __init__(self, package: str) -> None:
        self._package = package
        self._ours = {module.name for module in iter_modules([str(_FOLDER)])}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.partition(".")[0] in self._ours else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(f"{self._package}.{module.__name__}")


def run() -> None:
    package = __name__.removesuffix("service.installed_command").rstrip(".")
    if package:
        sys.meta_path.insert(0, _BareNames(package))
    sys.exit(import_module("main").main())

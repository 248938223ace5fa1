"""Imports a user's TIK file with the stand-ins in place of the toolkit.

The stand-ins, and the user's own modules, are in `sys.modules` only inside `Imports.active`, so
two projects may have modules of one name and a real toolkit is never shadowed elsewhere.
"""

import importlib
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from device_model.installed import is_installed
from device_model.tik.standins.modules import PACKAGES, StandIn

# The toolkit's versions of these import its compiler, or every operator that it has.
_BARE_PACKAGES = ("impl", "impl.dynamic", "impl.util")
_ALWAYS_OURS = (*_BARE_PACKAGES, "impl.util.platform_adapter")


class _BarePackage(ModuleType):
    """The user's folder, without running its `__init__.py`."""


class Imports:
    """One file's modules. It is the import system's finder and loader for the stand-ins."""

    def __init__(self, path: Path) -> None:
        self._path = path
        impl = next((folder for folder in path.parents if folder.name == "impl"), None)
        self._impl = impl or path.parent / "impl"
        self._root = impl.parent if impl else _package_root(path)
        # After Python's own: operators have names such as select.py.
        own = [entry for entry in sys.path if is_installed(entry) and "-packages" not in entry]
        self._search_path = [*own, str(path.parent), str(self._root), *sys.path]
        self._modules: dict[str, ModuleType] = {}
        self._edits: dict[Path, int | None] = {}
        self._hidden = [name for name in sys.modules if name.partition(".")[0] in PACKAGES]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = name.partition(".")[0]
        if package not in PACKAGES:
            return None
        if package == "impl" and name not in _ALWAYS_OURS:
            users = PathFinder.find_spec(name, path)
            if users or not name.startswith("impl.util."):
                return users
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        if spec.name not in _BARE_PACKAGES:
            return StandIn(spec.name)
        module = _BarePackage(spec.name)
        module.__path__ = [str(self._impl.joinpath(*spec.name.split(".")[1:]))]
        return module

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code to run."""

    @contextmanager
    def active(self) -> Iterator[None]:
        if any(_edited_at(file) != time for file, time in self._edits.items()):
            self._modules.clear()
            self._edits.clear()
            importlib.invalidate_caches()
        hidden = {name: sys.modules.pop(name) for name in self._hidden if name in sys.modules}
        outside, saved = sys.modules.copy(), (sys.path, sys.meta_path, sys.dont_write_bytecode)
        sys.path, sys.meta_path = self._search_path, [self, *sys.meta_path]
        sys.dont_write_bytecode = True
        sys.modules.update(self._modules)
        try:
            yield
        finally:
            sys.path, sys.meta_path, sys.dont_write_bytecode = saved
            if len(sys.modules) != len(outside) + len(self._modules):
                self._adopt(sys.modules.keys() - outside.keys() - self._modules.keys())
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update(hidden)

    def _adopt(self, names: set[str]) -> None:
        """Of the modules just imported, all but the installed libraries belong to this file."""
        for name in names:
            module = sys.modules[name]
            places = [getattr(module, "__file__", None), *vars(module).get("__path__", ())]
            file = next(filter(None, places), None)
            is_users = file is not None and not is_installed(file)
            if is_users or name.partition(".")[0] in PACKAGES:
                self._modules[name] = module
            if file and is_users:
                self._edits[Path(file)] = _edited_at(Path(file))

    def load(self) -> ModuleType:
        """The file as a module. Call it inside `active`."""
        parts = self._path.relative_to(self._root).with_suffix("").parts
        name = ".".join(parts) if len(parts) > 1 else f"tik_operator_{parts[0].replace('.', '_')}"
        if name not in sys.modules:
            if len(parts) > 1:
                return importlib.import_module(name)
            spec = importlib.util.spec_from_file_location(name, self._path)
            assert spec and spec.loader
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


def _package_root(path: Path) -> Path:
    return next(folder for folder in path.parents if not (folder / "__init__.py").exists())


def _edited_at(file: Path) -> int | None:
    return file.stat().st_mtime_ns if file.exists() else None

"""Finds the parts of an operator project: host files, kernel file and build settings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from device_model.ascendc import bundles, cmake, dialect
from device_model.ascendc.sources import Options, Sources, read_text
from device_model.findings import usage_error

SOURCE_SUFFIXES = (".cpp", ".cc", ".cxx", ".cce", ".asc")
# Framework glue, tests, and code for architectures that are not modelled.
_OTHER_FOLDERS = frozenset({"op_api", "tests", "test", "build", "build_out", "arch35"})
_FRAMEWORK_GLUE = re.compile(r'#\s*include\s*["<](?:[\w./]*/)?(?:opdev/|aclnn|acl/|fallback)')
_NEEDED = re.compile(r"\bOP_ADD\b"), re.compile(r"\b(?:IMPL_OP_OPTILING|(?:Set)?Tiling)\s*\(")
_REGISTERS = re.compile(r"\b(?:OP_ADD|IMPL_OP\w*|REGISTER_\w*TILING\w*)\s*\(")


def is_project(path: Path) -> bool:
    return (path / "op_host").is_dir() and (path / "op_kernel").is_dir()


def plain_name(name: str) -> str:
    """Equal for an operator's name and any way of writing it in snake case."""
    return name.replace("_", "").lower()


def _source_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*"), key=lambda path: (len(path.parts), path)):
        parts = path.relative_to(folder).parts
        hidden = any(part.startswith(".") for part in parts)
        if (
            path.suffix.lower() in SOURCE_SUFFIXES
            and not hidden
            and _OTHER_FOLDERS.isdisjoint(parts)
        ):
            yield path


def _in_use(files: list[Path], listed: set[str] | None) -> list[Path]:
    """The listed files, and any other that holds the OpDef or the tiling which those lack."""
    chosen = [path for path in files if listed is None or path.name in listed]
    for needed in _NEEDED if len(chosen) < len(files) else ():
        having = [
            path for path in files if needed.search(dialect.without_comments(read_text(path)))
        ]
        if set(having).isdisjoint(chosen):
            chosen += having
    return chosen


@dataclass(frozen=True)
class Project:
    root: Path
    options: Options
    chosen: str = ""  # which operator, where the project has several

    @classmethod
    def at(cls, where: str | Path, options: Options) -> Project:
        """From a folder, a bundle or `folder:Operator`."""
        path, chosen = Path(where), ""
        if not path.exists() and ":" in path.name:
            name, _, chosen = path.name.rpartition(":")
            path = path.with_name(name)
        if not path.exists():
            raise usage_error(f"{where} does not exist")
        path = path.resolve()
        if path.is_file() and bundles.is_bundle(path):
            return cls(bundles.unpack(path), options)
        if not is_project(path):
            inner = sorted({*path.glob("*/op_kernel"), *path.glob("*/*/op_kernel")})
            raise usage_error(
                f"{where} is neither a folder with op_host/ and op_kernel/ nor a generated bundle",
                help=f"did you mean {inner[0].parent}?" if inner else "",
            )
        return cls(path, options, chosen)

    def host_sources(self) -> list[Sources]:
        folder = self.root / "op_host"
        options = self.options.searching(folder)
        units = []
        script = self.root / "CMakeLists.txt"
        own = _in_use(list(_source_files(folder)), cmake.listed_files(script))
        for path in dict.fromkeys([*own, *cmake.shared_tiling_sources(script)]):
            code = dialect.without_comments(read_text(path))
            is_glue = path.name.startswith("aclnn_") or _FRAMEWORK_GLUE.search(code)
            if _REGISTERS.search(code) or not is_glue:
                units.append(Sources.read(path, options))
        included = {path for unit in units for path in unit.files if path != unit.main}
        if not units:
            raise usage_error(f"{folder} has no C++ source file")
        return [unit for unit in units if unit.main not in included]

    def kernel_sources(self, names: list[str]) -> Sources:
        """The file that has one of these names, or else the only one with an entry."""
        folder = self.root / "op_kernel"
        files = list(_source_files(folder))
        found = [
            path for name in names for path in files if plain_name(path.stem) == plain_name(name)
        ]
        found = found[:1] or [path for path in files if "__global__" in read_text(path)] or files
        if len(found) != 1:
            expected = bundles.snake_case(names[0])
            raise usage_error(
                f"cannot tell which file in {folder} is the kernel: no {expected}.cpp"
            )
        return Sources.read(found[0], self.options.searching(folder))

    def auto_sync(self, operator: str) -> bool:
        scripts = (self.root / folder / "CMakeLists.txt" for folder in ("", "op_kernel", "op_host"))
        return not any(cmake.turns_auto_sync_off(script, operator) for script in scripts)

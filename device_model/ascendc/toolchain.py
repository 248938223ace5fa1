"""Runs the system's C++ compiler. Each result is cached under a digest of all its inputs."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache as once
from functools import cached_property
from pathlib import Path

from device_model import cache
from device_model.ascendc import diagnostics, dialect
from device_model.ascendc.sources import Sources, inside, write_text
from device_model.findings import Finding, Kind, ModelError

COMPILE_SECONDS = 900
PRECOMPILED_KEPT = 40  # they take tens of megabytes each
COMMON_FLAGS = (
    "-gdwarf-4",  # addr2line misreads the file numbers of version 5
    *("-std=c++17", "-g1", "-fPIC", "-fno-strict-aliasing", "-fwrapv", "-fvisibility=hidden"),
    *("-ffunction-sections", "-fdiagnostics-color=never", "-pipe"),
)


def in_parallel[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return list(pool.map(function, items))


def _cannot_compile(message: str) -> ModelError:
    help = "install g++ or clang++, or set CXX to a C++17 compiler"
    return ModelError(Finding(Kind.COMPILE_ERROR, message, help=help))


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    identity: str  # changes when the compiler is upgraded

    @cached_property
    def is_clang(self) -> bool:
        def ask(path: Path) -> None:
            path.write_text(self.run("-dM", "-E", "-x", "c++", os.devnull))

        return "__clang__" in cache.cached("compilers", self.identity, ask).read_text()

    def run(self, *arguments: str | Path) -> str:
        try:
            done = subprocess.run(
                [*self.command, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env=os.environ | {"LC_ALL": "C"},
                timeout=COMPILE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise _cannot_compile(f"the compiler {self.command[0]} failed: {error}") from None
        if done.returncode:
            log = done.stderr or f"{self.command[0]} ended with status {done.returncode}"
            raise ModelError(diagnostics.explain(log))
        return done.stdout


def compiler() -> Compiler:
    return _find_compiler(os.environ.get("CXX", "").strip(), os.environ.get("PATH"))


@once
def _find_compiler(chosen: str, search_path: str | None) -> Compiler:
    for name in [chosen] if chosen else ["g++", "clang++", "c++"]:
        words = [name] if shutil.which(name, path=search_path) else shlex.split(name)
        if program := shutil.which(words[0], path=search_path):
            status = Path(program).stat()
            identity = cache.digest(repr((program, words, status.st_size, status.st_mtime_ns)))
            return Compiler((program, *words[1:]), identity)
    raise _cannot_compile(
        f"the compiler {chosen} (CXX) is missing" if chosen else "no C++ compiler"
    )


@once
def _folder_digest(folder: Path) -> str:
    if folder.parent == cache.folder("headers"):
        return folder.name
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return cache.digest(*(part for path in files for part in (str(path), path.read_bytes())))


def header_folder(headers: dict[str, str]) -> Path:
    """A folder that holds these generated files."""

    def write(folder: Path) -> None:
        for name, text in headers.items():
            write_text(folder / name, text)

    return cache.cached("headers", cache.digest(repr(headers)), write)


@dataclass(frozen=True)
class Target:
    """One kind of build: host code, or a kernel for one kind of core."""

    flags: tuple[str, ...]
    folders: tuple[Path, ...]  # our headers, searched after the user's
    prelude: str  # the header that comes before everything, precompiled

    @property
    def digest(self) -> str:
        folders = map(_folder_digest, self.folders)
        return cache.digest(compiler().identity, repr((COMMON_FLAGS, self)), *folders)

    def _arguments(self) -> list[str]:
        limit = "-ferror-limit=30" if compiler().is_clang else "-fmax-errors=30"
        return [*COMMON_FLAGS, limit, *self.flags, *(f"-I{folder}" for folder in self.folders)]

    def _precompiled(self) -> list[str | Path]:
        header = header_folder({"prelude.h": f'#include "{self.prelude}"\n'}) / "prelude.h"

        def make(folder: Path) -> None:
            _drop_old_precompiled()
            write_text(folder / header.name, header.read_text())
            output = folder / f"{header.name}.gch"
            stamps = ["-Xclang", "-fno-pch-timestamp"] if compiler().is_clang else []
            compiler().run(*self._arguments(), *stamps, "-x", "c++-header", header, "-o", output)

        folder = cache.cached("precompiled", self.digest, make)
        os.utime(folder)
        return ["-include", folder / header.name]

    def compile(
        self,
        sources: Sources,
        before: str = "",
        after: str = "",
        flags: Sequence[str] = (),
        launch: dialect.LaunchRewriter = dialect.blank,
    ) -> Path:
        """The object file of `sources` between two pieces of our code; with -E, their text."""

        def make(output: Path) -> None:
            prelude = ["-include", self.prelude] if "-E" in flags else self._precompiled()
            with tempfile.TemporaryDirectory(prefix="ascend-verify-") as scratch:
                root = Path(scratch) / diagnostics.GENERATED
                searched = sources.copy_to(root, launch)
                unit = root / "unit.cpp"
                defines = "".join(map(define_line, sources.options.defines))
                include = f'#include "{inside(Path(), sources.main)}"\n'
                write_text(unit, f"{defines}{before}\n{include}{after}\n")
                compiler().run(
                    *searched, *self._arguments(), *prelude, *flags, "-c", unit, "-o", output
                )

        inputs = (self.digest, sources.digest, before, after, *flags, launch.__qualname__)
        return cache.cached("objects", cache.digest(*inputs) + ".o", make)

    def compile_ours(self, source: Path) -> Path:
        def make(output: Path) -> None:
            compiler().run(*self._arguments(), "-c", source, "-o", output)

        return cache.cached("objects", cache.digest(self.digest, str(source)) + ".o", make)


def define_line(define: str) -> str:
    name, equals, value = define.partition("=")
    return f"#define {name} {value if equals else 1}\n"


def _drop_old_precompiled() -> None:
    folders = [path for path in cache.folder("precompiled").glob("[0-9a-f]*") if path.is_dir()]
    if len(folders) > PRECOMPILED_KEPT:
        shutil.rmtree(min(folders, key=os.path.getmtime), ignore_errors=True)


def link(objects: Sequence[Path], flags: Sequence[str] = ()) -> Path:
    # A kernel may be named like a function of the C library, such as `cos`, and must call its own.
    flags = ("-Wl,-Bsymbolic-functions", *flags)

    def make(output: Path) -> None:
        compiler().run("-shared", "-Wl,-z,defs,--gc-sections", *flags, *objects, "-o", output)

    return cache.cached(
        "libraries", cache.digest(*flags, *(path.name for path in objects)) + ".so", make
    )

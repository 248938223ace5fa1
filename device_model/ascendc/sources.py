"""A snapshot of a user's source file and everything of theirs that it may include.

The snapshot is what gets compiled, from a copy in which each file starts with a `#line` that
names the original. So the cache key is exactly what the compiler saw, dialect can be rewritten in
any header, and nothing is written into the user's folders. Includes are followed without
evaluating `#if`, which at worst takes a few files too many.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from device_model import cache
from device_model.ascendc import dialect
from device_model.findings import usage_error

MAX_SOURCE_BYTES = 64 << 20
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:include|define|if|elif)\b.*", re.MULTILINE)
_FILE_NAME = re.compile(r'"([^"\n]+\.\w+)"|<([\w./+-]+\.\w+)>|include\s*["<]([^">\n]+)')


@dataclass(frozen=True)
class Options:
    """What the user adds to every build."""

    include: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()  # NAME or NAME=VALUE

    @classmethod
    def checked(cls, include: Sequence[str | Path], defines: Sequence[str]) -> Options:
        for folder in include:
            if not Path(folder).is_dir():
                raise usage_error(f"the include folder {folder} does not exist")
        for define in defines:
            if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?(=.*)?", define):
                raise usage_error(f"a define must be NAME or NAME=VALUE, not {define!r}")
        return cls(tuple(Path(folder).resolve() for folder in include), tuple(defines))

    def searching(self, *folders: Path) -> Options:
        return Options((*folders, *self.include), self.defines)


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise usage_error(
                f"{path} is over {MAX_SOURCE_BYTES >> 20} MiB, too large for a source"
            )
        return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    except OSError as error:
        raise usage_error(f"cannot read {path}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="surrogateescape")


def line_marker(path: Path | str, line: int = 1) -> str:
    return f"#line {line} {json.dumps(str(path), ensure_ascii=False)}\n"


def _file_names(text: str) -> Iterator[str]:
    for match in _FILE_NAME.finditer(text):
        yield match[match.lastindex or 0]


@dataclass(frozen=True)
class Sources:
    main: Path
    options: Options
    files: Mapping[Path, str]

    @classmethod
    def read(cls, main: Path, options: Options) -> Sources:
        files = {main: read_text(main)}
        defined = list(_file_names("\n".join(options.defines)))
        pending = [main]
        while pending:
            includer = pending.pop()
            directives = "\n".join(_DIRECTIVE.findall(files[includer]))
            for name in {*_file_names(directives), *defined}:
                for folder in (includer.parent, *options.include):
                    path = Path(os.path.normpath(folder / name))
                    if path not in files and os.path.isfile(folder / name):  # noqa: PTH113
                        files[path] = read_text(folder / name)
                        pending.append(path)
        return cls(main, options, dict(sorted(files.items())))

    @cached_property
    def digest(self) -> str:
        return cache.digest(repr((self.main, self.options, self.files)))

    @cached_property
    def code(self) -> str:
        """All the files as one text, without comments."""
        return "\n".join(map(dialect.without_comments, self.files.values()))

    def copy_to(self, root: Path, launch: dialect.LaunchRewriter = dialect.blank) -> list[str]:
        """Writes the copy, and returns the flags that make the compiler search it."""
        for path, text in self.files.items():
            write_text(inside(root, path), line_marker(path) + dialect.to_cpp(text, launch) + "\n")
        for folder in self.options.include:
            inside(root, folder).mkdir(parents=True, exist_ok=True)
        return [f"-I{inside(root, folder)}" for folder in self.options.include]


def inside(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)


def sources_beside(files: set[Path], options: Options) -> list[Sources]:
    """The other source files that are named like one of these, such as a.cpp for a.h."""
    beside = {file.with_suffix(suffix) for file in files for suffix in (".cpp", ".cc")}
    return [Sources.read(path, options) for path in sorted(beside - files) if path.is_file()]

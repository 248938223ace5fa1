"""Reads what a kernel declares to its build: entries, tiling keys, core types, tiling structs.

As in the vendor's build, these are found in the preprocessed source, with the declaring macros
left unexpanded. So macros and `#if` have their effect, and nothing here needs to understand C++
beyond matching brackets.
"""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from device_model.ascendc import dialect
from device_model.ascendc.diagnostics import is_users
from device_model.ascendc.sources import Sources
from device_model.ascendc.toolchain import Target
from device_model.findings import Place

_KEPT_MACROS = (
    *("__global__", "__vector__", "__cube__", "__mix__", "TILING_KEY_IS", "TILING_KEY_LIST"),
    *("KERNEL_TASK_TYPE", "KERNEL_TASK_TYPE_DEFAULT", "ASCENDC_TPL_ARGS_DECL", "ASCENDC_TPL_SEL"),
    *("REGISTER_TILING_DEFAULT", "REGISTER_TILING_FOR_TILINGKEY", "REGIST_MATMUL_OBJ"),
)
_START = "av_user_code_starts"
_LINE_MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\])*)".*\n', re.MULTILINE)
_LITERAL = re.compile(dialect.LITERAL, re.DOTALL)
_DECORATION = re.compile(r"\b(?:__attribute__|__mix__|__schedmode__|__launch_bounds__)\s*$")
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.BitOr: operator.or_,
}


class Entry(NamedTuple):
    name: str  # with its namespaces
    head: str  # the text before its name
    parameters: tuple[str, ...]
    place: Place

    @property
    def is_template(self) -> bool:
        return bool(re.search(r"\btemplate\s*<\s*\w", self.head))


def _evaluate(node: ast.expr) -> int:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
    raise ValueError(node)


def integer(text: str) -> int | None:
    """The value of a C++ literal or of simple arithmetic on literals."""
    text = re.sub(r"(?<=[\da-fA-F])[uUlL]+\b", "", text.strip())
    text = re.sub(r"\b0(?=\d)", "0o", text.replace("true", "1").replace("false", "0"))
    try:
        return _evaluate(ast.parse(text, mode="eval").body)
    except SyntaxError, ValueError:
        return None


def arguments(text: str, opening: int, brackets: str = "()") -> tuple[list[str], int]:
    """The comma-separated parts of the bracket that opens here, and where it ends."""
    parts, depth, start = [], 0, opening + 1
    for match in re.compile(f"[,{re.escape(brackets)}]").finditer(text, opening):
        if match[0] != ",":
            depth += -1 if brackets.index(match[0]) % 2 else 1
        if depth == 0 or (depth == 1 and match[0] == ","):
            parts.append(text[start : match.start()].strip())
            start = match.end()
        if depth == 0:
            break
    return [part for part in parts if part], start


def uses(text: str, macro: str) -> Iterator[list[str]]:
    """The arguments of each use of a macro."""
    for match in re.finditer(rf"\b{macro}\s*\(", text):
        yield arguments(text, match.end() - 1)[0]


@dataclass(frozen=True)
class Declarations:
    code: str  # the user's part of the preprocessed source
    lines: tuple[Place, ...]  # where each line of `code` came from

    @classmethod
    def read(cls, target: Target, sources: Sources, defines: str) -> Declarations:
        kept = "".join(f"#undef {name}\n#define {name} {name}\n" for name in _KEPT_MACROS)
        output = target.compile(sources, f"{defines}{kept}{_START}", flags=["-E"])
        text = output.read_text("utf-8", "replace").partition(_START)[2]
        _, *pieces = _LINE_MARKER.split(text)
        code: list[str] = []
        lines: list[Place] = []
        for first, file, piece in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if is_users(file):
                code.append(piece)
                file = (
                    file.encode()
                    .decode("unicode_escape")
                    .encode("latin-1")
                    .decode(errors="replace")
                )
                lines += (Place(file, int(first) + n) for n in range(piece.count("\n")))
        return cls("".join(code), tuple(lines))

    @cached_property
    def bare(self) -> str:
        """The code with its strings and pragmas blanked."""
        text = _LITERAL.sub(lambda match: dialect.blank(match[0]), self.code)
        return re.sub(r"(?m)^[ \t]*#.*", lambda match: " " * len(match[0]), text)

    def place(self, offset: int) -> Place:
        return self.lines[self.code.count("\n", 0, offset)]

    @cached_property
    def entries(self) -> list[Entry]:
        """The functions that are defined with `__global__`."""
        entries = []
        scopes: list[str] = []
        statement = 0
        for match in re.finditer(r"[{};]|\b__global__\b", self.bare):
            if match[0] == "__global__":
                entries += self._entry(statement, match.end(), "".join(scopes))
                continue
            if match[0] == "{":
                named = re.search(
                    r"\bnamespace\s+([\w:]+)\s*$", self.bare[statement : match.start()]
                )
                scopes.append(f"{named[1]}::" if named else "")
            elif match[0] == "}" and scopes:
                scopes.pop()
            statement = match.end()
        return entries

    def _entry(self, start: int, position: int, scope: str) -> list[Entry]:
        while (opening := self.bare.find("(", position)) >= 0:
            head = self.bare[start:opening]
            parameters, position = arguments(self.bare, opening, "()<>{}")
            if _DECORATION.search(head):
                continue
            name = re.search(r"([\w:]+)\s*$", head)
            if name and re.compile(r"[\w\s]*\{").match(self.bare, position):
                parameters = [] if parameters == ["void"] else parameters
                return [Entry(scope + name[1], head, tuple(parameters), self.place(opening))]
            break
        return []

    @cached_property
    def keys(self) -> list[int | None]:
        """The tiling keys that have a branch; None for one whose value the text does not show."""
        named = uses(self.bare, "TILING_KEY_(?:IS|LIST)")
        return list(dict.fromkeys(integer(key) for keys in named for key in keys))

    def task_type(self, key: int | None) -> str | None:
        for declared in uses(self.bare, "KERNEL_TASK_TYPE"):
            if len(declared) == 2 and key is not None and integer(declared[0]) == key:
                return declared[1]
        return _default_task_type(self.bare)

    def own_task_type(self, entry: Entry) -> str | None:
        """In a program, each kernel of a file states its own."""
        starts = [self.lines.index(each.place) for each in self.entries]
        start = self.lines.index(entry.place)
        end = min((line for line in starts if line > start), default=None)
        return _default_task_type("\n".join(self.bare.split("\n")[start:end]))

    def tiling_struct(self, default: str | None) -> str | None:
        """The C++ type that GET_TILING_DATA declares."""
        chosen = next(
            (",".join(each) for each in uses(self.bare, "REGISTER_TILING_DEFAULT")), default
        )
        pattern = r'\bREGISTER_TILING_FOR_TILINGKEY\s*\(\s*"([^"]*)"\s*,([^()]*)\)'
        for condition, struct in reversed(re.findall(pattern, self.code)):
            chosen = f"std::conditional_t<bool({condition}), {struct}, {chosen or 'void'}>"
        return chosen and " ".join(chosen.split())


def _default_task_type(code: str) -> str | None:
    return next((each[0] for each in uses(code, "KERNEL_TASK_TYPE_DEFAULT") if each), None)

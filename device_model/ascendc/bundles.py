"""Unpacks a generated bundle: a text file that assigns an operator's sources to Python variables.

The file is parsed, never executed. Each unpacked source starts with a `#line` that points back
into the bundle, so that findings name the file that the user has.
"""

import ast
import json
import re
import warnings
from pathlib import Path

from device_model.ascendc.sources import MAX_SOURCE_BYTES, line_marker, read_text
from device_model.ascendc.toolchain import header_folder
from device_model.findings import usage_error

_PARTS = ("host_tiling_src", "host_operator_src", "kernel_src")
_ASSIGNMENT = re.compile(
    rf"^(?P<name>{'|'.join(_PARTS)}|project_json_src)[ \t]*=[ \t]*"
    r"""(?P<literal>[rR]?(?P<quote>"{3}|'{3}|"|')(?:\\.|[^\\])*?(?P=quote))""",
    re.MULTILINE | re.DOTALL,
)


def is_bundle(path: Path) -> bool:
    text = read_text(path) if path.stat().st_size <= MAX_SOURCE_BYTES else ""
    return bool(re.search(r"^host_operator_src[ \t]*=", text, re.MULTILINE))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _variables(path: Path) -> dict[str, tuple[int, str]]:
    text = read_text(path)
    found = {}
    for match in _ASSIGNMENT.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        try:
            with warnings.catch_warnings(action="ignore"):  # about escapes that only C++ has
                found[match["name"]] = line, ast.literal_eval(match["literal"])
        except (SyntaxError, ValueError) as error:
            raise usage_error(f"{path}:{line}: {match['name']} is malformed: {error}") from None
    if missing := [name for name in _PARTS if name not in found]:
        raise usage_error(f"the bundle {path} does not assign a string to {', '.join(missing)}")
    return found


def _operator_name(variables: dict[str, tuple[int, str]]) -> str:
    try:
        return re.sub(r"\W", "", json.loads(variables["project_json_src"][1])[0]["op"])
    except LookupError, TypeError, ValueError:
        added = re.search(r"OP_ADD\s*\(\s*(\w+)", variables["host_operator_src"][1])
        return added[1] if added else "Operator"


def unpack(path: Path) -> Path:
    """The operator project that the bundle stands for, in the cache."""
    variables = _variables(path)
    tiling, host, kernel = (
        line_marker(path, variables[name][0]) + variables[name][1] for name in _PARTS
    )
    stem = snake_case(_operator_name(variables))
    # The bundle does not say what its tiling header is called; its host code does.
    headers = re.findall(r'#\s*include\s*"(\w+_tiling\.h)"', host) or [f"{stem}_tiling.h"]
    return header_folder(
        {
            f"op_host/{headers[0]}": tiling,
            f"op_host/{stem}.cpp": host,
            f"op_kernel/{stem}.cpp": kernel,
        }
    )

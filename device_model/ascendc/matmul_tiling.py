"""The Python half of the Matmul tiling classes: GetTiling, and the structs that C++ shares."""

import ctypes
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from random import Random
from typing import NamedTuple, get_type_hints

from device_model.cube.planning import Axis, Pick, Wishes, plan
from device_model.cube.tiling import CubeFormat, MatrixType, Setting, Tiling
from device_model.dtypes import BY_GRAPH_CODE, DType
from device_model.products import PRODUCTS, Memory, Product

_DTYPES = BY_GRAPH_CODE | {33: DType.bfloat16}
_UB_POSITIONS, _TSCM = (9, 10, 11), 13


class _Matrix(NamedTuple):
    position: int
    format: int
    dtype: int
    transposed: int


class _Space(NamedTuple):
    """The first memories of `Memory`. -1 is all of one."""

    ub: int
    l1: int
    l0a: int
    l0b: int
    l0c: int
    bt: int


class _Choices(NamedTuple):
    cores: int
    order: int  # -1 leaves it open
    split_k: int
    mdl: int
    even: int
    failed: int


class _Request(NamedTuple):
    """What host code fills in. Every field of every part is an int32."""

    tiling: Tiling
    choices: _Choices
    space: _Space
    m: Axis
    n: Axis
    k: Axis
    a: _Matrix
    b: _Matrix
    c: _Matrix
    bias: _Matrix


_PARTS = get_type_hints(_Request)
_Words = ctypes.c_int32 * sum(len(part._fields) for part in _PARTS.values())


def _members(names: Iterable[str]) -> str:
    return f"{{ int32_t {', '.join(f'{name} = 0' for name in names)}; }}"


def header() -> str:
    """av/cube_structs.h, for both the host and the kernel."""
    parts = dict.fromkeys(part for part in _PARTS.values() if part is not Tiling)
    names = {part: f"Cube{part.__name__.lstrip('_')}" for part in parts}
    request = " ".join(
        f"{names.get(part, '::AscendC::tiling::TCubeTiling')} {name};"
        for name, part in _PARTS.items()
    )
    return "\n".join(
        [
            "#pragma once",
            "#include <stdint.h>",
            f"#define AV_EACH_CUBE_FIELD(X) {' '.join(f'X({name})' for name in Tiling._fields)}",
            f"namespace AscendC::tiling {{ struct TCubeTiling {_members(Tiling._fields)}; }}",
            "namespace av {",
            *(f"struct {name} {_members(part._fields)};" for part, name in names.items()),
            f"struct CubeRequest {{ {request} }};",
            "}\n",
        ]
    )


def _matrix_type(given: _Matrix) -> MatrixType:
    on_chip = Memory.L1 if given.position == _TSCM else Memory.GM
    memory = Memory.UB if given.position in _UB_POSITIONS else on_chip
    return MatrixType(
        _DTYPES[given.dtype], memory, CubeFormat(given.format), bool(given.transposed)
    )


_VARIED = (
    *("usedCoreNum", "singleCoreM", "singleCoreN", "singleCoreK", "baseM", "baseN", "baseK"),
    *("stepM", "stepN", "iterateOrder"),
)


@lru_cache(maxsize=64)
def _plan(asked: _Request, product: Product, seed: int) -> Tiling | None:
    matrices, choices = (asked.a, asked.b, asked.c, asked.bias), asked.choices
    if not all(matrix.dtype in _DTYPES for matrix in matrices):
        return None
    # Without a cube unit there is still a tiling, so that the kernel runs and says what it lacks.
    chip = product if product.cube_cores else PRODUCTS["310p"]
    space = [chip.usable_bytes(memory) for memory in list(Memory)[: Memory.GM]]
    for memory, granted in enumerate(asked.space):
        if granted >= 0:
            space[memory] = min(granted, space[memory])
    cores, order = max(choices.cores, 1), None if choices.order < 0 else choices.order
    a, b, c, bias = map(_matrix_type, matrices)
    split_k, even = bool(choices.split_k), bool(choices.even)
    wishes = Wishes(asked.m, asked.n, asked.k, asked.tiling, cores, order, split_k, even)
    pick: Pick = Random(seed).randrange if seed else lambda count: 0
    return plan(wishes, Setting(a, b, c, bias, tuple(space), cores, bool(choices.mdl)), pick)


def get_tiling(payload: int, product: Product, seed: int) -> None:
    """Seed 0 gives the conventional tiling. Any other gives one of the legal ones, the same one
    whenever the same is asked."""
    words = _Words.from_address(payload)
    stream = iter(words)
    asked = _Request(*(part(*islice(stream, len(part._fields))) for part in _PARTS.values()))
    tiling = _plan(asked, product, seed)
    if seed and tiling:  # which a finding shows among what the case printed
        chosen = ", ".join(f"{name}={getattr(tiling, name)}" for name in _VARIED)
        print(f"GetTiling's choice varies with the seed; here {chosen}", flush=True)
    answer = [*(tiling or asked.tiling), *asked.choices._replace(failed=tiling is None)]
    words[: len(answer)] = [*answer]

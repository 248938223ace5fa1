"""The library's math functions and activations, one line each."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from device_model.dtypes import bits_of
from device_model.isa.api import ONE_DTYPE, TWO_DTYPES, Support, Variants, instruction
from device_model.isa.elementwise import Elementwise, applying
from device_model.isa.exponentials import exp, log
from device_model.isa.library import special
from device_model.isa.library.space import InPlace, Temporary, keep_apart, keep_clear, occupy
from device_model.isa.library.special import gelu, power, sigmoid
from device_model.jit import Routine, Static, Struct, address_of, routine, struct
from device_model.machine.numbers import maximum, minimum
from device_model.machine.state import Core, Pipe
from device_model.machine.transfer import spoil
from device_model.units import BLOCK

USUAL = "a3 a2 310p"
FLOATS = {USUAL: "f16 f32"}
REPEAT = 256
ROOMS: dict[str, tuple[int, int]] = {}  # for the host's Get...TmpSize functions


@struct
class MathCall(Elementwise):
    """`mode` is set when the kernel lets it destroy `x`."""

    temporary: Temporary
    parameter: float


@struct
class _Setting(Struct):
    """The `parameter` of the call in progress, for a meaning to read."""

    parameter: float


_setting = Static(_Setting)


def _size(call: MathCall, dtype: int) -> int:
    return call.lanes.low * bits_of(dtype) >> 3


@routine
def _check_space(core: Core, call: MathCall, room: int, in_place: int) -> None:
    dst, x, y = call.dst.tensor, call.x.tensor, call.y.tensor
    dst_size, size = _size(call, dst.dtype), _size(call, x.dtype)
    if not size:
        return
    # The library works through its space in slices of at least 32 elements.
    needed = room * min(size, BLOCK * bits_of(x.dtype) >> 3)
    occupy(core, call.temporary, room * size, needed, room * REPEAT)
    keep_clear(core, call.temporary, dst.address, dst_size)
    for source in (x.address, y.address):
        if source:
            keep_clear(core, call.temporary, source, size)
            keep_apart(core, dst.address, dst_size, source, size, in_place)
    if call.mode and bits_of(x.dtype) == 32 and x.address != dst.address:
        spoil(core, x, size)


# 16-bit elements are often widened into temporary space first, which spares the source.
ALLOWED = InPlace.ALLOWED, InPlace.ALLOWED
WORKS = InPlace.WORKS, InPlace.WORKS
WIDE_FAILS = InPlace.WORKS, InPlace.FAILS
FAILS = InPlace.FAILS, InPlace.FAILS


def function(
    name: str,
    meaning: Callable[..., Any],
    room: tuple[int, int],
    in_place: tuple[InPlace, InPlace] = WORKS,
    support: Support = FLOATS,
    form: str | None = None,
    title: str = "",
    variants: Variants = ONE_DTYPE,
) -> None:
    """As `elementwise` does. `form` names its C++ overloads, in av/library/functions.h.

    `room` is how many times its source's size it can use as temporary space, and `in_place` what
    working in place does: each for 16-bit and for 32-bit elements.
    """
    apply = applying(meaning, support)
    narrow_room, wide_room = room
    if "Power" not in name and "Gelu" not in name:  # these have size functions of their own
        ROOMS[(title or name).split()[0]] = room
    narrow_rule, wide_rule = map(int, in_place)

    def run(core: Core, call: MathCall) -> int:
        _setting().parameter = call.parameter
        apply(core, Elementwise.at(address_of(call)))
        if bits_of(call.x.tensor.dtype) == 16:
            _check_space(core, call, narrow_room, narrow_rule)
        else:
            _check_space(core, call, wide_room, wide_rule)
        return 0

    if form is None:
        form = "MATH_BINARY" if "y" in inspect.signature(meaning).parameters else "MATH"
    declare = instruction(
        name, support, Pipe.V, variants=variants, form=form, title=title, public=title != "Power"
    )
    declare(Routine(run, name))


def _taylor_exp(x: float) -> float:
    """The series, to as many terms as the kernel asks for, serves for the fraction."""
    terms, whole, total = int(_setting().parameter), np.floor(x), 1.0
    if terms == 0 or not abs(x) < 128:
        return exp(x)
    for n in range(terms):
        total = 1.0 + total * (x - whole) / (terms - n)
    return exp(whole) * total


def _swish(x: float, beta: float) -> float:
    return x * sigmoid(1.0 * beta * x)


function("Tanh", special.tanh, (4, 1))
function("Sinh", special.sinh, (4, 1))
function("Cosh", special.cosh, (6, 2))
function("Asinh", special.asinh, (3, 3))
function("Acosh", special.acosh, (2, 1))
function("Atanh", special.atanh, (4, 1))
function("Sin", special.sin, (8, 3), form="MATH_REUSING")
function("Cos", special.cos, (8, 3), form="MATH_REUSING")
function("Tan", special.tan, (10, 4))
function("Asin", special.asin, (6, 2), WIDE_FAILS)
function("Acos", special.acos, (6, 2), WIDE_FAILS)
function("Atan", special.atan, (12, 5))
function("Erf", special.erf, (8, 3))
function("Erfc", lambda x: math.erfc(x), (16, 7))
function("Lgamma", lambda x: math.lgamma(x), (13, 8), form="MATH_COUNTED")
function("Digamma", special.digamma, (16, 7), form="MATH_COUNTED")

function("Log", log, (0, 0), form="MATH_BARE")
function("Log10", lambda x: log(x) * (1 / math.log(10)), (0, 0), form="MATH_BARE")
function("Log2", lambda x: log(x) * (1 / math.log(2)), (2, 0))
function(
    "TaylorExp",
    _taylor_exp,
    (8, 3),
    support={"a3 a2": "f16 f32"},
    form="",
    title="Exp (high precision)",
)

function(
    "Floor", lambda x: np.floor(x), (2, 0), WORKS, FLOATS | {"310b": "f16 f32"}, "MATH_COUNTED"
)
function("Ceil", lambda x: np.ceil(x), (2, 0), form="MATH_COUNTED")
function("Round", lambda x: np.rint(x), (1, 0), form="MATH_COUNTED")
function("Trunc", lambda x: np.trunc(x), (2, 0), ALLOWED)
function("Frac", lambda x: x - np.trunc(x), (4, 0), WIDE_FAILS)
function("Sign", lambda x: int(x > 0) - int(x < 0), (3, 3), FAILS)
function("ClampMax", lambda x, s: minimum(x, s), (0, 0), form="MATH_CLAMP")
function("ClampMin", lambda x, s: maximum(x, s), (0, 0), form="MATH_CLAMP")

POWERS = {USUAL: "f16 f32 i32"}
function("Power", power, (14, 4), WIDE_FAILS, POWERS)
function("PowerToScalar", lambda x, s: power(x, s), (14, 5), WIDE_FAILS, POWERS, "", "Power")
function("PowerOfScalar", lambda x, s: power(s, x), (14, 5), WIDE_FAILS, POWERS, "", "Power")
function("Fmod", lambda x, y: np.fmod(x, y), (8, 0), WIDE_FAILS)
function("Xor", lambda x, y: x ^ y, (1, 1), FAILS, {f"{USUAL} 310b": "i16 u16"})
AXPY = {USUAL: "f16>f16 f32>f32 f16>f32"}
function(
    "PreciseAxpy",
    lambda dst, x, s: dst + x * s,
    (4, 1),
    WORKS,
    AXPY,
    "",
    "Axpy (with tmp)",
    TWO_DTYPES,
)

function("Sigmoid", sigmoid, (1, 1), support=FLOATS | {"910": "f16 f32"})
function("Silu", lambda x: _swish(x, 1.0), (0, 0), FAILS, form="")
function("Swish", lambda x, s: _swish(x, s), (0, 0), FAILS, form="")
function("Gelu", gelu, (1, 1), ALLOWED, form="MATH_GELU")
function("FasterGelu", lambda x: _swish(x, 1.702), (1, 1), ALLOWED, form="MATH_GELU")
function("FasterGeluV2", special.clipped_gelu, (3, 3), ALLOWED, form="MATH_GELU")
function("GeGLU", lambda x, y: x * gelu(y), (4, 0), WIDE_FAILS)
function("SwiGLU", lambda x, y: x * _swish(y, _setting().parameter), (6, 0), WIDE_FAILS, form="")
REGLU = FLOATS | {"a3 a2": "bf16"}
function("ReGlu", lambda x, y: x * maximum(1.0 * y, 0.0), (6, 0), WIDE_FAILS, REGLU, "")

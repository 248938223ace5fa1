"""The basic arithmetic of the vector unit."""

import math

import numpy as np

from device_model.isa.api import AI_CORES
from device_model.isa.elementwise import Source, Work, elementwise
from device_model.isa.estimates import reciprocal, rsqrt
from device_model.isa.exponentials import exp, log
from device_model.jit import I64
from device_model.machine.numbers import maximum, minimum

NEWER = "a3 a2 310b 310p"
FLOATS = {AI_CORES: "f16 f32"}
NEWER_FLOATS = {NEWER: "f16 f32"}
BINARY = {AI_CORES: "f16 f32 i32", NEWER: "i16"}
WITH_SCALAR = {AI_CORES: "f16 f32", NEWER: "i16 i32"}
WIDENING = "f16>f16 f32>f32 f16>f32"
ONE = np.float32(1)


def relu[Number: (int, float)](x: Number) -> Number:
    return type(x)(0) if x < 0 else x


def _times_zero(w: Work) -> None:
    for slot in range(2):
        for i in range(w.count):
            if I64.at(w.arguments[slot])[i] == 0 and not w.missing[slot].of[i]:
                w.poison[i] = 0


def _minus_itself(w: Work) -> None:
    if w.defined[Source.x] == w.defined[Source.y]:
        for i in range(w.count):
            if I64.at(w.result)[i] == 0:
                w.poison[i] = 0


elementwise("Add", lambda x, y: x + y, BINARY)
elementwise("Sub", lambda x, y: x - y, BINARY, refine=_minus_itself)
elementwise("Mul", lambda x, y: x * y, BINARY, refine=_times_zero)
elementwise("Div", lambda x, y: x / y, FLOATS)
elementwise("Max", lambda x, y: maximum(x, y), BINARY)
elementwise("Min", lambda x, y: minimum(x, y), BINARY)

elementwise("Adds", lambda x, s: x + s, WITH_SCALAR)
elementwise("Muls", lambda x, s: x * s, WITH_SCALAR, refine=_times_zero)
elementwise("Maxs", lambda x, s: maximum(x, s), {NEWER: "f16 f32 i16 i32"})
elementwise("Mins", lambda x, s: minimum(x, s), {NEWER: "f16 f32 i16 i32"})
elementwise("LeakyRelu", lambda x, s: x if x > 0 else x * s, NEWER_FLOATS)

elementwise("Abs", lambda x: abs(x), FLOATS | {"310b": "i16"})
elementwise("Relu", lambda x: relu(x), {AI_CORES: "f16", NEWER: "f32 i32"})
elementwise("Exp", lambda x: exp(x), FLOATS)
elementwise("Ln", lambda x: log(x), FLOATS)
elementwise("Sqrt", lambda x: math.sqrt(x), FLOATS)
elementwise("Rsqrt", lambda x: rsqrt(x), FLOATS)
elementwise("Reciprocal", lambda x: reciprocal(x), FLOATS)
# TIK refines those two for `vec_*_high_preci`.
elementwise("RefinedRsqrt", lambda x: ONE / math.sqrt(x), FLOATS, public=False)
elementwise("RefinedReciprocal", lambda x: ONE / x, FLOATS, public=False)

elementwise("AddRelu", lambda x, y: relu(x + y), NEWER_FLOATS | {"a3 a2 310p": "i16"})
elementwise("SubRelu", lambda x, y: relu(x - y), NEWER_FLOATS | {"a3 a2 310p": "i16"})
elementwise("Axpy", lambda dst, x, s: dst + x * s, {AI_CORES: WIDENING})
elementwise("MulAddDst", lambda dst, x, y: dst + x * y, {NEWER: WIDENING})
elementwise("FusedMulAdd", lambda dst, x, y: x * dst + y, NEWER_FLOATS)
elementwise("MulAddRelu", lambda dst, x, y: relu(x * dst + y), NEWER_FLOATS)

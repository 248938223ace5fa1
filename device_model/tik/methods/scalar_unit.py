"""The scalar unit's own instructions."""

from typing import Any

from device_model.dtypes import DType
from device_model.tik.bytecode import Op
from device_model.tik.errors import bad_parameter
from device_model.tik.expressions import Operation, Value, cast
from device_model.tik.methods.elementwise import conversion
from device_model.tik.methods.family import Family, method
from device_model.tik.scalars import Scalar


def _one_source(op: Op, inverted: bool = False) -> Any:
    def call(self: ScalarUnit, dst: Scalar, src: Any) -> None:
        value = self._operand(dst, src)
        dst.set_as(Operation(op, dst.type, ~value if inverted else value, value))

    return method(call)


def _two_sources(op: Op) -> Any:
    def call(self: ScalarUnit, dst: Scalar, src0: Any, src1: Any) -> None:
        operands = self._operand(dst, src0), self._operand(dst, src1)
        dst.set_as(Operation(op, dst.type, *operands))

    return method(call)


class ScalarUnit(Family):
    scalar_abs, scalar_sqrt = _one_source(Op.ABS), _one_source(Op.SQRT)
    scalar_countbit0 = _one_source(Op.COUNT_ONES, inverted=True)
    scalar_countbit1 = _one_source(Op.COUNT_ONES)
    scalar_countleading0 = _one_source(Op.LEADING_ZEROS)
    scalar_max, scalar_min = _two_sources(Op.MAX), _two_sources(Op.MIN)

    def _scalar_type(self, name: str, scalar: Any) -> DType:
        if not isinstance(scalar, Scalar):
            raise bad_parameter(f"{name} of {self._program.method} must be a Scalar")
        return scalar.type

    def _operand(self, dst: Scalar, source: Any) -> Value:
        self._require_support(self._program.method, self._scalar_type("dst", dst).name)
        return cast(source, dst.type)

    @method
    def scalar_conv(self, round_mode: str, dst: Scalar, src: Scalar) -> None:
        types = self._scalar_type("src", src), self._scalar_type("dst", dst)
        code, rounding = conversion(*types, round_mode)
        self._require_support("scalar_conv", code)
        dst.set_as(cast(src, dst.type, rounding))

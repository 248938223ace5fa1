"""What every family of methods shares: checking parameters and turning them into operands."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from device_model.dtypes import DType
from device_model.findings import Kind
from device_model.isa.lanes import MAX_REPEATS, REPEAT_BITS, Form
from device_model.products import Memory
from device_model.tik import support
from device_model.tik.declarations import Declarations
from device_model.tik.errors import BuildError, bad_parameter, not_modelled
from device_model.tik.expressions import Index, Value, bits_in, cast
from device_model.tik.scalars import Scalar
from device_model.tik.tensors import Tensor, as_index

StridedTensor = tuple[Tensor, Any, Any]  # with its block stride and its repeat stride
NARROW, WIDE = 255, 65535  # the largest values of 8-bit and 16-bit fields


class method[**P, R]:
    """Makes a function a method of `Tik`. It knows the name that it is given in its class, so one
    function can serve several names. As in TIK, it does nothing in unreachable code."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function

    def __set_name__(self, owner: type, name: str) -> None:
        function: Any = self._function

        @functools.wraps(function)
        def call(tik: Family, *args: Any, **kwargs: Any) -> Any:
            if tik._program.unreachable:
                return None
            tik._branches = None  # so that no elif_scope can follow
            tik._program.locate(name)
            tik._require_support(name)
            return function(tik, *args, **kwargs)

        call.__qualname__ = function.__qualname__ = f"Tik.{name}"  # for Python's own TypeErrors
        setattr(owner, name, call)


class Family(Declarations):
    def _require_support(self, name: str, dtype: str = "") -> None:
        product = self._program.product
        if not support.is_listed(name) or support.supports(product, name, dtype):
            return
        if dtype == "int64" and product.family in ("910", "a2", "a3") and name.startswith("v"):
            raise not_modelled(f"TIK's emulation of {name} for int64")
        message = f"{product} does not support {name}" + (f" of {dtype}" if dtype else "")
        raise BuildError(Kind.UNSUPPORTED_ON_PRODUCT, message)

    def _dtype(self, **tensors: Tensor) -> DType:
        """The one dtype of these tensors in UB, which the method must support."""
        dtypes = {self._tensor(name, tensor).type for name, tensor in tensors.items()}
        if len(dtypes) > 1:
            found = ", ".join(f"{name} is {tensor.type}" for name, tensor in tensors.items())
            raise bad_parameter(f"{self._program.method} needs operands of one dtype: {found}")
        dtype = dtypes.pop()
        self._require_support(self._program.method, dtype.name)
        return dtype

    def _tensor(self, name: str, tensor: Any, memory: Memory | None = Memory.UB) -> Tensor:
        what = f"{name} of {self._program.method}"
        if not isinstance(tensor, Tensor):
            raise bad_parameter(f"{what} must be a Tensor, not {type(tensor).__name__}")
        if memory is not None and tensor.memory != memory:
            raise bad_parameter(f"{what} must be in {memory.name}, not {tensor.memory.name}")
        return tensor

    def _ranged(self, name: str, value: Any, low: int, high: int) -> Index:
        """A count that only the run decides may be 0, and then nothing happens."""
        value = as_index(value)
        if isinstance(value, int) and low <= value <= high:
            return value
        if isinstance(value, Value):
            value, low = self._program.snapshot(value), 0
        self._program.require(f"{name} of {self._program.method}", value, low, high)
        return value  # type: ignore[no-any-return]

    def _repeats(self, repeat_times: Any) -> Index:
        return self._ranged("repeat_times", repeat_times, 1, MAX_REPEATS)

    def _lanes(self, mask: Any, repeat_times: Any, *dtypes: DType) -> tuple[Index, ...]:
        """A mask is a count of leading lanes, or two words of bits, the high one first."""
        repeats, width = self._repeats(repeat_times), REPEAT_BITS // max(d.bits for d in dtypes)
        words = mask if isinstance(mask, list | tuple) else [mask]
        if len(words) == 1:
            return Form.LEADING, self._ranged("mask", words[0], 1, width), 0, repeats
        if len(words) != 2 or width > 128:
            raise not_modelled(f"a mask of {len(words)} words for {width} lanes")
        high, low = map(as_index, words)
        if isinstance(high, int) and isinstance(low, int):
            self._ranged("the mask, as one number,", high << 64 | low, 1, (1 << width) - 1)
        return Form.BITS, low, high, repeats

    @contextmanager
    def _masked(
        self, mask: Any, repeat_times: Any, mask_mode: str, *dtypes: DType
    ) -> Iterator[tuple[Index, ...]]:
        """In counter mode the mask is the total number of elements."""
        program = self._program
        if mask_mode == "normal":
            yield self._lanes(mask, repeat_times, *dtypes)
        elif mask_mode != "counter":
            raise bad_parameter(f"mask_mode is 'normal' or 'counter', not {mask_mode!r}")
        elif program.product.family == "910":
            raise BuildError(Kind.UNSUPPORTED_ON_PRODUCT, f"{program.product} has no counter mode")
        else:
            program.issue("SetMaskCount")
            yield Form.LEADING, self._ranged("mask", mask, 1, 2**32 - 1), 0, 1
            program.issue("SetMaskNorm")

    def _strided(
        self,
        name: str,
        tensor: Tensor,
        block: Any,
        repeat: Any,
        most_blocks: int = NARROW,
        most_repeats: int = NARROW,
    ) -> StridedTensor:
        return (
            tensor,
            self._ranged(f"{name}_blk_stride", block, 0, most_blocks),
            self._ranged(f"{name}_rep_stride", repeat, 0, most_repeats),
        )

    def _immediate(self, scalar: Any, dtype: DType) -> Index:
        """A scalar operand's bits."""
        if isinstance(scalar, Scalar) and scalar.type != dtype:
            needs = f"{self._program.method} of {dtype} needs a Scalar of that dtype"
            raise bad_parameter(f"{needs}, not {scalar.type}")
        return bits_in(cast(scalar, dtype))

    def _defaults_only(self, **options: Any) -> None:
        for name, value in options.items():
            if isinstance(value, Value | Tensor) or value:
                raise not_modelled(f"{self._program.method} with {name}")

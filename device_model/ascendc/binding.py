"""Lays out a call: its global buffers, the kernel's arguments, and the host code's view of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from device_model.ascendc.host_call import MAX_RANK, encode_attribute, words
from device_model.ascendc.jobs import TensorList
from device_model.ascendc.op_def import Column
from device_model.findings import usage_error
from device_model.operators import Call, Definition, Port, Value, members
from device_model.runs import Buffer


def _check_presence(port: Port, given: object) -> None:
    if given is None and port.presence == "required":
        raise usage_error(f"{port.name} is required")
    if isinstance(given, list) and port.presence != "list":
        raise usage_error(f"{port.name} takes one tensor, not a list")


@dataclass
class Binding:
    """Holds no tensor's values, so it serves every call with the same shapes and attributes."""

    buffers: list[Buffer] = field(default_factory=list)
    # For each buffer, the input and member that give its values, or an output's first value.
    origins: list[tuple[int, int] | float | None] = field(default_factory=list)
    arguments: list[int | TensorList | None] = field(default_factory=list)
    encoded: bytes = b""

    @classmethod
    def of(cls, definition: Definition, column: Column, call: Call) -> Binding:
        ports, inputs = (*definition.inputs, *definition.outputs), len(definition.inputs)
        if (len(call.inputs), len(call.outputs)) != (inputs, len(definition.outputs)):
            raise usage_error(
                f"{definition.name} has {inputs} inputs and {len(definition.outputs)} outputs, "
                f"but was given {len(call.inputs)} and {len(call.outputs)}"
            )
        tensors = [members(given) for given in (*call.inputs, *call.outputs)]
        for port, given in zip(ports, (*call.inputs, *call.outputs), strict=True):
            _check_presence(port, given)
        binding = cls()
        slots = binding._allocate(ports, inputs, tensors, call)
        encoded: list[int] = []
        for index, port in enumerate(ports):
            encoded += [inputs] * (index == 0) + [len(ports) - inputs] * (index == inputs)
            encoded.append(len(tensors[index]))
            for tensor, slot in zip(tensors[index], slots[index], strict=True):
                if len(tensor.shape) > MAX_RANK:
                    raise usage_error(f"{port.name} has more than {MAX_RANK} dimensions")
                encoded += [column.dtypes[index], column.formats[index], slot + 1]
                encoded += [len(tensor.shape), *tensor.shape]
            if port.presence == "list":
                shapes = tuple(tuple(tensor.shape) for tensor in tensors[index])
                binding.arguments.append(TensorList(port.name, tuple(slots[index]), shapes))
            else:
                binding.arguments.append(slots[index][0] if slots[index] else None)
        encoded += [0] * (len(ports) == inputs)
        binding.encoded = words([*encoded, len(definition.attributes)]) + b"".join(
            encode_attribute(each, call.attributes.get(each.name, each.default))
            for each in definition.attributes
        )
        return binding

    def _allocate(
        self, ports: Sequence[Port], inputs: int, tensors: list[Sequence[Value]], call: Call
    ) -> list[list[int]]:
        """Each port's buffers. An in-place input's come in the place of its output's."""
        slots: list[list[int]] = [[] for _ in ports]
        shared = {source for output, source in call.aliases.items() if tensors[inputs + output]}
        for index, port in enumerate(ports):
            if index in shared:
                continue
            source = index if index < inputs else call.aliases.get(index - inputs)
            if source is not None and not tensors[source]:
                source = None
            for member, tensor in enumerate(tensors[index]):
                name = f"{port.name}[{member}]" if port.presence == "list" else port.name
                dtype = tensor.dtype if isinstance(tensor, np.ndarray) else tensor.dtype.numpy
                slots[index].append(len(self.buffers))
                self.buffers.append(Buffer(name, tuple(tensor.shape), dtype, None, index >= inputs))
                self.origins.append(port.initial_value if source is None else (source, member))
            if source is not None and source != index:
                _check_same_layout(port, ports[source], tensors[index], tensors[source])
                slots[source] = slots[index]
        return slots

    def values(self, call: Call) -> list[np.ndarray | None]:
        """What each buffer holds before the call, where that is known."""
        found: list[np.ndarray | None] = []
        for buffer, origin in zip(self.buffers, self.origins, strict=True):
            if not isinstance(origin, tuple):
                found.append(None if origin is None else np.array(origin).astype(buffer.dtype))
            elif isinstance(value := members(call.inputs[origin[0]])[origin[1]], np.ndarray):
                same = not buffer.writable or (value.shape, value.dtype) == buffer[1:3]
                found.append(
                    value if same else value.ravel().view(buffer.dtype).reshape(buffer.shape)
                )
            else:
                found.append(None)
        return found


def _bytes(tensor: Value) -> int:
    dtype = tensor.dtype if isinstance(tensor, np.ndarray) else tensor.dtype.numpy
    return int(np.prod(tensor.shape)) * dtype.itemsize


def _check_same_layout(
    output: Port, input: Port, outputs: Sequence[Value], inputs: Sequence[Value]
) -> None:
    if list(map(_bytes, outputs)) != list(map(_bytes, inputs)):
        raise usage_error(f"{output.name} shares the memory of {input.name}, but differs in size")

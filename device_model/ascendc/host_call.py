"""One call of an operator as its host code receives it: encoded here, decoded in av/calls.cpp."""

import ctypes
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from device_model.ascendc import platform, requests
from device_model.findings import usage_error
from device_model.operators import Attribute
from device_model.products import Product
lazy from device_model.ascendc.library import load
lazy from device_model.machine.session import Session

MAX_RANK = 25
_WHO = {"av_tile": "the tiling function", "av_infer": "InferShape"}
_FORMATS = {"int": "q", "float": "f", "bool": "?"}


class Exchange(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_char_p),
        ("platform", ctypes.c_char_p),
        ("words", ctypes.c_char_p),
        ("addresses", ctypes.c_char_p),
        ("status", ctypes.c_uint64),
        ("key", ctypes.c_uint64),
        ("blocks", ctypes.c_uint64),
        ("workspace", ctypes.c_uint64),
        ("branches", ctypes.c_uint64),
        ("ports_read", ctypes.c_uint64),  # a bit for each input whose values were asked for
        ("size", ctypes.c_uint64),
        ("data", ctypes.c_void_p),
        ("complaint", ctypes.c_char_p),
    )

    def answer(self) -> bytes:
        return ctypes.string_at(self.data, self.size) if self.size else b""


def words(values: Sequence[int]) -> bytes:
    return struct.pack(f"{len(values)}q", *values)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def _value(type: str, value: Any) -> bytes:
    if type == "str":
        return str.encode(value) + b"\0"
    if type in _FORMATS:
        if isinstance(value, str):
            raise TypeError(value)
        return struct.pack(_FORMATS[type], value)
    inner = type.removeprefix("list[").removesuffix("]")
    members = [_value(inner, member) for member in value]
    if inner in _FORMATS:
        return words([len(members)]) + b"".join(members)
    offsets = [8 + 8 * len(members)]
    for member in members:
        offsets.append(offsets[-1] + len(member))
    return words([len(members), *offsets[:-1]]) + b"".join(members)


def encode_attribute(attribute: Attribute, value: Any) -> bytes:
    if value is None:
        raise usage_error(f"the attribute {attribute.name} needs a value")
    try:
        data = padded(_value(attribute.type, value))
    except TypeError, OverflowError, struct.error:
        message = f"the attribute {attribute.name} takes {attribute.type}, not {value!r}"
        raise usage_error(message) from None
    return words([len(data) // 8]) + data


@dataclass(frozen=True)
class Host:
    """An operator's host code, on one product."""

    library: Path
    operator: str
    product: Product

    @cached_property
    def _strings(self) -> tuple[bytes, bytes]:
        return self.operator.encode(), platform.settings(self.product)

    def call(
        self, session: Session, symbol: str, encoded: bytes, addresses: Sequence[int], seed: int
    ) -> Exchange:
        """Runs av_tile or av_infer. `encoded` gives each tensor an index into `addresses`."""
        loaded = load(self.library)
        exchange = Exchange(*self._strings, encoded, words(addresses))
        serve = requests.handlers(self.product, seed)
        session.call_host(
            loaded.address(symbol), ctypes.addressof(exchange), loaded.locate, serve, _WHO[symbol]
        )
        return exchange

"""A kernel that is launched directly, with no OpDef: the caller states every argument."""

import difflib
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from device_model.ascendc import layouts
from device_model.ascendc.cmake import turns_auto_sync_off
from device_model.ascendc.declarations import Declarations, Entry
from device_model.ascendc.host_call import padded
from device_model.ascendc.jobs import Binary, DirectRun, InGlobalMemory, check_blocks
from device_model.ascendc.kernel_build import KernelSource
from device_model.ascendc.layouts import Type
from device_model.ascendc.programs.targets import calls_acl
from device_model.ascendc.sources import Options, Sources
from device_model.device import Prepared, device
from device_model.findings import ModelError, usage_error
from device_model.products import Product
from device_model.runs import Buffer, Outcome

Argument = Buffer | int | float | bool | Mapping[str, Any] | bytes | None


def kernel_source(path: Path, product: Product, options: Options) -> KernelSource:
    sources = Sources.read(path, options.searching(path.parent))
    auto_sync = not turns_auto_sync_off(path.with_name("CMakeLists.txt"))
    return KernelSource(sources, product, auto_sync, host_code=calls_acl(sources.code))


def build_entry(source: KernelSource, found: Declarations, entry: Entry) -> Binary:
    """With full debug information, which is where the layouts come from."""
    signature = (
        f'__attribute__((visibility("default"))) auto {layouts.SIGNATURE} = &::{entry.name};'
    )
    cores = source.cores(found, entry, found.task_type(None))
    return source.build(entry, cores, after=signature, full_debug=True)


def _choose_entry(found: Declarations, wanted: str | None, path: Path) -> Entry:
    name, bracket, arguments = (wanted or "").partition("<")
    entries = [e for e in found.entries if not name or name in (e.name, e.name.split("::")[-1])]
    names = ", ".join(entry.name for entry in found.entries)
    if not entries:
        missing = f"{path} defines no __global__ function {name}".strip()
        raise usage_error(missing, help=f"it has {names}" if names else "")
    if len(entries) > 1:
        raise usage_error(f"{path} has several entries", help=f"choose with entry=, from {names}")
    if entries[0].is_template and not bracket:
        help = f'give its arguments, as in entry="{entries[0].name}<float>"'
        raise usage_error(f"{entries[0].name} is a template", help=help)
    return entries[0]._replace(name=entries[0].name + bracket + arguments)


def _unknown_field(name: str, known: Iterable[str], owner: str) -> ModelError:
    close = difflib.get_close_matches(str(name), list(known), 1)
    help = f"did you mean {close[0]}?" if close else f"its fields are {', '.join(known)}"
    return usage_error(f"{owner} has no field {name}", help=help)


def _pack(type: Type, value: Any, name: str) -> bytes:
    """Fields that are not given, and the end of a short array, are zero."""
    if isinstance(value, bytes):
        if len(value) != type.itemsize:
            raise usage_error(f"{name} takes {type.itemsize} bytes, not {len(value)}")
        return value
    if type.fields and isinstance(value, Mapping):
        packed = bytearray(type.itemsize)
        for key, member in value.items():
            if key not in type.fields:
                raise _unknown_field(key, type.fields, name)
            inner, offset = type.fields[key][:2]
            packed[offset : offset + inner.itemsize] = _pack(inner, member, f"{name}.{key}")
        return bytes(packed)
    if type.shape and isinstance(value, Iterable) and not isinstance(value, Mapping | str):
        inner, items = np.dtype((type.base, type.shape[1:])), list(value)
        if len(items) > type.shape[0]:
            raise usage_error(f"{name} holds {type.shape[0]} elements, not {len(items)}")
        parts = (_pack(inner, item, f"{name}[{index}]") for index, item in enumerate(items))
        return b"".join(parts).ljust(type.itemsize, b"\0")
    return _pack_number(type, value, name)


def _pack_number(type: Type, value: Any, name: str) -> bytes:
    wanted = "a dict" if type.fields else "a list" if type.shape else type.name
    whole = isinstance(value, numbers.Integral | np.bool_)
    fits = whole if type.kind in "iub" else whole or isinstance(value, numbers.Real)
    if type.fields or type.shape or not fits:
        given = "a tensor" if isinstance(value, Buffer) else repr(value)
        raise usage_error(f"{name} takes {wanted}, not {given}")
    try:
        with np.errstate(over="ignore"):
            return np.array(int(value) if type.kind in "iub" else float(value), type).tobytes()
    except OverflowError:
        raise usage_error(f"{name} takes {wanted}, which cannot hold {value}") from None


class DirectKernel:
    def __init__(self, path: Path, product: Product, entry: str | None, options: Options) -> None:
        source = kernel_source(path, product, options)
        found = source.declarations()
        self.product = product
        self._entry = _choose_entry(found, entry, path)
        self._binary = build_entry(source, found, self._entry)
        library = self._binary.vector or self._binary.cube
        assert library
        self._layouts = layouts.read(library)
        self._words = frozenset(re.findall(r"\w+", found.bare))
        self._structs: dict[frozenset[str], Type] = {}
        self.parameters = tuple(
            re.findall(r"\w+", text.partition("=")[0])[-1] for text in self._entry.parameters
        )

    def launch(self, blocks: int, arguments: Sequence[Argument], timeout: float = 60) -> Outcome:
        """The outcome has an array for each writable buffer. A buffer given twice is one buffer."""
        values = {id(each): each.data for each in arguments if isinstance(each, Buffer)}
        return device().repeat(self.prepare(blocks, arguments, timeout), list(values.values()))

    def prepare(self, blocks: int, arguments: Sequence[Argument], timeout: float) -> Prepared:
        if len(arguments) != len(self._layouts.parameters):
            raise usage_error(
                f"{self._entry.name} takes {len(self._layouts.parameters)} arguments "
                f"({', '.join(self.parameters)}), not {len(arguments)}"
            )
        check_blocks(blocks, self._entry.place)
        buffers = {id(each): each for each in arguments if isinstance(each, Buffer)}
        bound = tuple(
            self._bind(index, each, list(buffers)) for index, each in enumerate(arguments)
        )
        job = DirectRun(self._binary, self.product, blocks, bound)
        return Prepared(job, list(buffers.values()), timeout)

    def _bind(
        self, index: int, value: Argument, buffers: list[int]
    ) -> int | bytes | InGlobalMemory:
        type = self._layouts.parameters[index]
        name = self.parameters[index] if index < len(self.parameters) else f"argument {index + 1}"
        if not layouts.is_pointer(type):
            return padded(_pack(type, value, name))
        if isinstance(value, Buffer):
            return buffers.index(id(value))
        if isinstance(value, Mapping):
            struct = self._layouts.pointees[index] or self._struct_with(frozenset(value), name)
            return InGlobalMemory(name, _pack(struct, value, name))
        if isinstance(value, bytes):
            return InGlobalMemory(name, value)
        if value is not None:
            raise usage_error(f"{name} takes a tensor, a dict, bytes or None, not {value!r}")
        return bytes(8)

    def _struct_with(self, keys: frozenset[str], name: str) -> Type:
        """An untyped address does not say which struct lies there, but the field names do."""
        if keys not in self._structs:
            named = {
                title: struct
                for title, struct in self._layouts.structs.items()
                if title in self._words and keys & set(struct.names or ())
            }
            if not named:
                raise usage_error(
                    f"the kernel uses no struct with the fields given for {name}",
                    help="check their names, or pass the tiling as bytes or a tensor",
                )

            def misfit(title: str) -> tuple[int, int]:
                fields = set(named[title].names or ())
                return len(keys - fields), len(fields - keys)

            best = [title for title in named if misfit(title) == min(map(misfit, named))]
            if len({named[title] for title in best}) > 1:
                help = "give all the fields, or pass the tiling as bytes"
                raise usage_error(f"{name} could be any of {', '.join(best)}", help=help)
            self._structs[keys] = named[best[0]]
        return self._structs[keys]

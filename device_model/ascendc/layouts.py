"""The layouts of a kernel's parameters and structs, read from the compiler's debug information."""

import pickle
from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
lazy from elftools.elf.elffile import ELFFile

from device_model import cache
from device_model.dtypes import DType

SIGNATURE = "av_signature"  # a variable that points to the entry
_STRUCTS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_SEE_THROUGH = ("typedef", "const_type", "volatile_type", "restrict_type", "reference_type")
_NOT_USERS = ("std", "__gnu_cxx", "av")
_KINDS = {2: "b", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u"}  # by DWARF's encoding
_CLASSES = {"ShortFloat<10>": DType.float16, "ShortFloat<7>": DType.bfloat16}  # of our headers
POINTER = np.dtype("u8", metadata={"pointer": True})

Type = np.dtype[Any]
Die = Any


class Layouts(NamedTuple):
    parameters: list[Type]
    pointees: list[Type | None]  # for each parameter that points to a struct, that struct
    structs: dict[str, Type]


def _name(die: Die) -> str:
    name = die.attributes.get("DW_AT_name")
    return name.value.decode(errors="replace") if name else ""


def _number(die: Die, attribute: str) -> int:
    found = die.attributes.get(f"DW_AT_{attribute}")
    return found.value if found and isinstance(found.value, int) else 0


def _type_of(die: Die) -> Die | None:
    """Through typedefs and qualifiers; None is void."""
    while "DW_AT_type" in die.attributes:
        die = die.get_DIE_from_attribute("DW_AT_type")
        if die.tag.removeprefix("DW_TAG_") not in _SEE_THROUGH:
            return die
    return None


def _fields(struct: Die) -> Iterator[tuple[str, Type, int]]:
    for child in struct.iter_children():
        stored = not {"DW_AT_declaration", "DW_AT_bit_size"} & child.attributes.keys()
        if child.tag in ("DW_TAG_member", "DW_TAG_inheritance") and stored:
            offset = _number(child, "data_member_location")
            if _name(child):
                yield _name(child), _layout(_type_of(child)), offset
            else:  # a base class, or an anonymous union
                yield from (
                    (name, type, offset + at) for name, type, at in _fields(_type_of(child))
                )


def _layout(die: Die) -> Type:
    size = _number(die, "byte_size")
    if die.tag == "DW_TAG_pointer_type":
        return POINTER
    if die.tag == "DW_TAG_enumeration_type":
        return _layout(_type_of(die)) if _type_of(die) else np.dtype(f"i{size}")
    if die.tag == "DW_TAG_base_type" and size <= 8:
        return np.dtype(f"{_KINDS.get(_number(die, 'encoding'), 'u')}{size}")
    if die.tag == "DW_TAG_array_type":
        shape = [
            _number(axis, "count") or _number(axis, "upper_bound") + 1
            for axis in die.iter_children()
        ]
        return np.dtype((_layout(_type_of(die)), tuple(shape))) if prod(shape) else np.dtype("V0")
    if die.tag not in _STRUCTS:
        return np.dtype(f"V{size}")
    if _name(die) in _CLASSES:
        return _CLASSES[_name(die)].numpy
    fields = {name: (type, at) for name, type, at in _fields(die) if at + type.itemsize <= size}
    formats, offsets = ([each[part] for each in fields.values()] for part in (0, 1))
    spec: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    struct: Type = np.dtype(spec)
    return struct


def _declared(scope: Die) -> Iterator[Die]:
    for die in scope.iter_children():
        if die.tag != "DW_TAG_namespace":
            yield die
        elif _name(die) not in _NOT_USERS:
            yield from _declared(die)


def _struct(die: Die | None) -> Type | None:
    layout = _layout(die) if die and die.tag in _STRUCTS else None
    return layout if layout is not None and layout.names else None


def _read(library: Path) -> Layouts:
    layouts = Layouts([], [], {})
    with library.open("rb") as file:
        for unit in ELFFile(file).get_dwarf_info().iter_CUs():
            for die in _declared(unit.get_top_DIE()):
                if die.tag == "DW_TAG_variable" and _name(die) == SIGNATURE:
                    function: Die = _type_of(_type_of(die))
                    for parameter in map(_type_of, function.iter_children()):
                        layouts.parameters.append(_layout(parameter))
                        points = layouts.parameters[-1] is POINTER
                        layouts.pointees.append(_struct(_type_of(parameter)) if points else None)
                elif _name(die) and not _name(die).startswith("_") and "<" not in _name(die):
                    struct = _struct(_type_of(die) if die.tag == "DW_TAG_typedef" else die)
                    if struct is not None:
                        layouts.structs[_name(die)] = struct
    return layouts


def read(library: Path) -> Layouts:
    def save(path: Path) -> None:
        path.write_bytes(pickle.dumps(_read(library)))

    name = cache.digest(library.name, Path(__file__).read_bytes(), np.__version__)
    layouts: Layouts = pickle.loads(cache.cached("layouts", name, save).read_bytes())
    return layouts


def is_pointer(type: Type) -> bool:
    return type.metadata is not None

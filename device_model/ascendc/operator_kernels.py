"""An operator's kernel, compiled for a product, a column of dtypes and a tiling key."""

import re
from dataclasses import replace
from functools import cached_property

from device_model.ascendc import core_types, coverage, graph_types
from device_model.ascendc.declarations import Declarations, Entry
from device_model.ascendc.dialect import without_launchers
from device_model.ascendc.jobs import Binary
from device_model.ascendc.kernel_build import KernelSource
from device_model.ascendc.op_def import Column, OpDef, dtype_name
from device_model.ascendc.project import plain_name
from device_model.ascendc.sources import Sources
from device_model.ascendc.tiling_templates import Instance, Templates
from device_model.dtypes import DType
from device_model.findings import Finding, Kind, ModelError, Place
from device_model.products import Product

_USES_KEY = re.compile(r"\b(?:TILING_KEY_(?:IS|VAR|LIST)|KERNEL_TASK_TYPE|ASCENDC_TPL_ARGS_DECL)\b")
_USES_ROW = re.compile(r"\b(?:ORIG_)?DTYPE_|\bFORMAT_")


class OperatorKernels:
    def __init__(self, op_def: OpDef, sources: Sources, auto_sync: bool) -> None:
        self._op_def = op_def
        files = {path: without_launchers(text) for path, text in sources.files.items()}
        self._sources = replace(sources, files=files)
        self._auto_sync = auto_sync

    @cached_property
    def depends_on_key(self) -> bool:
        return self._op_def.keys_with_a_class or bool(_USES_KEY.search(self._sources.code))

    @cached_property
    def _port_names(self) -> list[str]:
        definition = self._op_def.definition
        inputs = [port.name.upper() for port in definition.inputs]
        outputs = [port.name.upper() for port in definition.outputs]
        return inputs + [f"{name}_REF" if name in inputs else name for name in outputs]

    def _row_macros(self, column: Column) -> str:
        if not _USES_ROW.search(self._sources.code + " ".join(self._sources.options.defines)):
            return ""  # so that all rows share one build
        macros = ""
        for name, code, format in zip(self._port_names, *column, strict=True):
            if isinstance(dtype := dtype_name(code), DType):
                scope = "AscendC::" if dtype is DType.int4 else ""
                macros += f"#define DTYPE_{name} {scope}{dtype.cpp}\n"
            macros += f"#define ORIG_DTYPE_{name} DT_{graph_types.DATA_TYPES[code]}\n"
            macros += f"#define FORMAT_{name} {format}\n"
        return macros

    def _source(self, product: Product, macros: str) -> KernelSource:
        return KernelSource(self._sources, product, self._auto_sync, macros)

    def _entry(self, found: Declarations) -> Entry:
        names = [*self._op_def.settings("opInterface.value"), self._op_def.name]
        named = [e for n in names for e in found.entries if plain_name(e.name) == plain_name(n)]
        entries = named[:1] or found.entries
        if len(entries) != 1:
            others = ", ".join(entry.name for entry in entries) or "none"
            message = f"no __global__ function is named after {names[-1]} (found: {others})"
            raise ModelError(
                Finding(Kind.COMPILE_ERROR, message, (Place(str(self._sources.main), 1),))
            )
        entry = entries[0]
        shapes = ["output shapes"] if self._op_def.shapes_from_kernel else []
        expected = [*map(str.lower, self._port_names), *shapes, "workspace", "tiling"]
        if len(entry.parameters) != len(expected):
            message = (
                f"{entry.name} has {len(entry.parameters)} parameters, but the OpDef makes it "
                f"receive {len(expected)}: {', '.join(expected)}"
            )
            raise ModelError(Finding(Kind.COMPILE_ERROR, message, (entry.place,)))
        return entry

    @property
    def is_covered(self) -> bool:
        return coverage.DEFINE in self._sources.options.defines

    def keys(self, product: Product, column: Column) -> list[int]:
        """Those that the kernel tests for by number."""
        found = self._source(product, self._row_macros(column)).declarations()
        return [key for key in found.keys if key is not None]

    def some_key(self, product: Product, column: Column) -> int:
        """A key that the kernel has a branch for."""
        found = self._source(product, self._row_macros(column)).declarations()
        if templates := Templates.parse(found.bare):
            return templates.some_key(column.dtypes[0])
        return next((key for key in found.keys if key is not None), 0)

    def build(self, product: Product, column: Column, key: int) -> Binary:
        """Raises ModelError, with `bad-tiling` for a key that the kernel lacks."""
        macros, key_macro = self._row_macros(column), f"#define TILING_KEY_VAR {key}UL\n"
        if "TILING_KEY_VAR" in self._sources.code:
            macros, key_macro = macros + key_macro, ""
        source = self._source(product, macros)
        found = source.declarations()
        entry = self._entry(found)
        instance = _instance(found, entry, key)
        if entry.is_template:
            entry = entry._replace(name=f"{entry.name}<{instance.arguments}>")
        struct = instance.tiling_struct or found.tiling_struct(self._op_def.tiling_class(key))
        before = (
            f'#include "kernel_tiling/kernel_tiling.h"\n{key_macro}{self._op_def.tiling_structs}'
            f"#define AV_TILING_STRUCT {struct or 'av::NoTilingStructIsRegistered'}\n"
            "#define GET_TILING_DATA(name, address) "
            "GET_TILING_DATA_WITH_STRUCT(AV_TILING_STRUCT, name, address)\n"
        )
        task_type = instance.task_type or found.task_type(key)
        binary = source.build(entry, source.cores(found, entry, task_type), before)
        guessed = binary.cube and self.depends_on_key and not core_types.declared(entry, task_type)
        if guessed and core_types.multiplies_under_other_keys_only(found.bare, binary[:2]):
            return source.build(entry, core_types.VECTOR, before)
        return binary


def _instance(found: Declarations, entry: Entry, key: int) -> Instance:
    templates = Templates.parse(found.bare) if entry.is_template else None
    if templates:
        if instance := templates.instance(key):
            return instance
        problem = "ASCENDC_TPL_SEL does not select"
    elif not found.keys or key in found.keys or None in found.keys:
        return Instance("", None, None)
    else:
        problem = f"the kernel has no branch for (it has {', '.join(map(str, found.keys))})"
    message = f"the tiling function chose the tiling key {key}, which {problem}"
    raise ModelError(Finding(Kind.BAD_TILING, message, (entry.place,)))

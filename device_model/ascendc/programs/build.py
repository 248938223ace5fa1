"""Builds a program into a library for each kind of core that its kernels use.

A file with device code is compiled whole, host code included, so nothing has to tell the two apart.
`main` runs in the first library; a second one only lends its kernels.
"""

import operator
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from device_model.ascendc import host_build
from device_model.ascendc.cmake import turns_auto_sync_off
from device_model.ascendc.declarations import Entry
from device_model.ascendc.diagnostics import INCLUDE
from device_model.ascendc.kernel_build import KernelSource
from device_model.ascendc.programs import launches, targets
from device_model.ascendc.programs.image import Image, Kernel, Side
from device_model.ascendc.sources import Options, Sources
from device_model.ascendc.toolchain import header_folder, in_parallel, link
from device_model.findings import Kind, ModelError, usage_error
from device_model.products import Product

_DEVICE_CODE = re.compile(
    r"\b(?:__global__|__aicore__|ICPU_RUN_KF|AV_LAUNCH|GmAlloc)\b|\b(?:kernel_operator|tikicpulib)\.h"
)
_LAUNCH_FUNCTION = re.compile(r"\baclrtlaunch_(\w+)|\bACLRT_LAUNCH_KERNEL\s*\(\s*(\w+)")
# Constructors are kept from the loader, so that they run guarded and may call the model.
_LINKER_SCRIPT = """SECTIONS { .av_constructors : {
    av_constructors = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    av_constructors_end = .;
    av_variables = .;
} } INSERT BEFORE .data;
SECTIONS { .av_end : { av_variables_end = .; } } INSERT AFTER .bss;
"""
_WRAPPED = ("exit", "_exit", "_Exit", "write", "fwrite", "_ZNSo5writeEPKcl")


class _DeviceUnit(KernelSource):
    def compile(self, cube: bool, after: str) -> Path:
        return self._target(cube).compile(self.sources, after=after)

    def runtime_builds(self) -> list[Callable[[], Path]]:
        target = replace(self._target(False), flags=("-O1",))
        return [partial(target.compile_ours, path) for path in (INCLUDE / "program").rglob("*.cpp")]

    def kernels(self) -> Iterator[tuple[Entry, Kernel]]:
        found = self.declarations()
        for entry in found.entries:
            cores = self.cores(found, entry, found.own_task_type(entry))
            yield entry, Kernel(entry.name, cores.cube, cores.vector, self._workspace(entry))

    def _workspace(self, entry: Entry) -> int | None:
        defined = {define.partition("=")[0] for define in self.sources.options.defines}
        if "HAVE_WORKSPACE" in defined:
            return len(entry.parameters) - 1 - ("HAVE_TILING" in defined)
        named = (n for n, text in enumerate(entry.parameters) if "workspace" in text.lower())
        return next(named, None)


def _read(paths: Sequence[Path], options: Options, headers: dict[str, str]) -> list[Sources]:
    searched = options.searching(*dict.fromkeys(path.parent for path in paths))
    if headers:
        searched = replace(searched, include=(*searched.include, header_folder(headers)))
    units = [Sources.read(path, searched) for path in paths]
    return [
        replace(unit, files={path: launches.rewrite(text) for path, text in unit.files.items()})
        for unit in units
    ]


def _core_entries(library: Path) -> dict[str, int]:
    """The offset of each function that a launch runs on a core, by its symbol."""
    listing = subprocess.run(["nm", "--defined-only", library], capture_output=True, check=True)
    found = re.findall(rb"^(\w+) [tTW] (_ZN2av9RunOnCore\S+|av_main)$", listing.stdout, re.M)
    offsets = {symbol.decode(): int(address, 16) for address, symbol in found}
    origin = offsets.pop("av_main")
    return {symbol: offset - origin for symbol, offset in offsets.items()}


def _link(objects: Sequence[Path]) -> Side:
    script = header_folder({"program.ld": _LINKER_SCRIPT}) / "program.ld"
    flags = ["-pthread", "-T", str(script), *(f"-Wl,--wrap={symbol}" for symbol in _WRAPPED)]
    try:
        library = link(objects, flags)
    except ModelError as error:
        if error.finding.kind is not Kind.COMPILE_ERROR or "undefined ref" not in str(error):
            raise
        help = "name all of the program's source files"
        if str(error).endswith("'main'"):
            help += "; for a kernel with no main, use `ascend-verify check` or harness.load"
            raise usage_error("the program has no main function", help) from None
        raise ModelError(replace(error.finding, help=help)) from None
    return Side(library, _core_entries(library))


def build(paths: Sequence[Path], product: Product, options: Options) -> Image:
    auto_sync = not turns_auto_sync_off(paths[0].with_name("CMakeLists.txt"))

    def device_units(units: list[Sources]) -> list[_DeviceUnit]:
        return [
            _DeviceUnit(unit, product, auto_sync, host_code=True)
            for unit in units
            if unit.main.suffix.lower() == ".asc" or _DEVICE_CODE.search(unit.code)
        ]

    code = "\n".join(unit.code for unit in _read(paths, options, {}))
    launched = {first or second for first, second in _LAUNCH_FUNCTION.findall(code)}
    if "ICPU_RUN_KF" in code and not launched and "AV_LAUNCH" not in code:
        debugging = ("ASCENDC_CPU_DEBUG", "__CCE_KT_TEST__")
        options = replace(options, defines=(*debugging, *options.defines))

    # The launch headers follow from the kernels, which are read with those headers empty.
    headers = {f"aclrtlaunch_{name}.h": "" for name in sorted(launched)}
    declared = in_parallel(
        lambda unit: list(unit.kernels()), device_units(_read(paths, options, headers))
    )
    kernels = [kernel for unit in declared for _, kernel in unit]
    if not kernels:
        help = "name the source files that hold its kernels too"
        raise usage_error("the program defines no __global__ function", help)
    callable_from_c = [[entry for entry, _ in unit if entry.name in launched] for unit in declared]
    for entry in (entry for unit in callable_from_c for entry in unit):
        headers[f"aclrtlaunch_{entry.name}.h"] = launches.launch_header(entry)

    units = _read(paths, options, headers)
    on_device = device_units(units)
    device_files = {unit.sources.main for unit in on_device}
    shared: list[Callable[[], Path | None]] = [
        *(partial(targets.host_only().compile, u) for u in units if u.main not in device_files),
        *on_device[0].runtime_builds(),
        *host_build.runtime_builds(),
    ]
    used = {False: any(k.vectors for k in kernels), True: any(k.cubes for k in kernels)}
    own: dict[bool, list[Callable[[], Path | None]]] = {
        cube: [
            partial(unit.compile, cube, "".join(map(launches.launch_definition, entries)))
            for unit, entries in zip(on_device, callable_from_c, strict=True)
        ]
        for cube in used
        if used[cube]
    }
    builds = [
        *(each for side in own.values() for each in side),
        *shared,
    ]
    objects = dict(zip(builds, in_parallel(operator.call, builds), strict=True))
    sides = {
        cube: _link([path for each in (*side, *shared) if (path := objects[each])])
        for cube, side in own.items()
    }
    return Image(
        product,
        sides.get(False),
        sides.get(True),
        tuple(kernels),
        auto_sync,
        skips_system_workspace=any(d.startswith("HAVE_WORKSPACE") for d in options.defines),
        finds_workspace=bool(re.search(r"SetSysWork|GetUserWorkspace", code)),
    )

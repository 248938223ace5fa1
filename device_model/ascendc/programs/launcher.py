"""Serves a program's launches: finds the kernel's cores, its code for each, and its workspace."""

import ctypes
import os
import re
from functools import cached_property

from device_model.ascendc.jobs import check_blocks
from device_model.ascendc.library import load, locate
from device_model.ascendc.programs.image import Image, Kernel, Side
from device_model.ascendc.programs.memory import ProgramMemory
from device_model.findings import Finding, Kind, ModelError, Place
from device_model.machine.session import AutoSync, Entries, Session

# By SetKernelMode's argument. MIX_MODE is also its default, so it leaves the choice to the kernel.
_MODE_CORES = {1: (1, 0), 2: (0, 1), 3: (1, 1)}


class _Request(ctypes.Structure):
    _fields_ = (
        ("callee", ctypes.c_char_p),
        ("file", ctypes.c_char_p),
        ("line", ctypes.c_int64),
        ("blocks", ctypes.c_int64),
        ("mode", ctypes.c_int64),
        ("stream", ctypes.c_int64),
        ("run", ctypes.c_int64),
        ("packet", ctypes.c_int64),
        ("count", ctypes.c_int64),
        ("pointers", ctypes.POINTER(ctypes.POINTER(ctypes.c_int64))),
    )


def _not_modelled(what: str, place: Place, help: str = "") -> ModelError:
    return ModelError(Finding(Kind.NOT_MODELLED, f"{what} is not modelled", (place,), help))


class Launcher:
    def __init__(self, session: Session, image: Image, memory: ProgramMemory) -> None:
        self._session, self._image, self._memory = session, image, memory

    def launch(self, address: int) -> None:
        request, image = _Request.from_address(address), self._image
        place = Place(os.fsdecode(request.file), request.line)
        check_blocks(request.blocks, place)
        kernel = self._kernel(request, place)
        self._check_pointers(request, place)
        vector = self._entry(image.vector, request.run, place) if kernel.vectors else 0
        cube = self._entry(image.cube, request.run, place) if kernel.cubes else 0
        sync = AutoSync.COMPILER if image.auto_sync else AutoSync.OFF
        workspace = self._system_workspace(request, kernel)
        self._memory.before_launch()
        entries = Entries(vector, locate, cube, kernel.vectors, sync)
        self._session.launch(entries, image.product, request.blocks, request.packet, workspace)
        self._memory.after_launch(request.stream, place, workspace)

    def _kernel(self, request: _Request, place: Place) -> Kernel:
        image = self._image
        callee = re.sub(r"[()&\s]|<.*", "", request.callee.decode(errors="replace"))
        ending = f"::{callee.lstrip(':')}"
        named = [kernel for kernel in image.kernels if f"::{kernel.name}".endswith(ending)]
        # Else it is a variable, which holds any of the kernels, as built beside `main`.
        kernels = named or image.kernels
        cores = {(kernel.cubes, kernel.vectors) for kernel in kernels}
        if len(cores) > 1 and _MODE_CORES.get(request.mode) in cores:
            cores = {_MODE_CORES[request.mode]}
        cubes, vectors = cores.pop()
        if cores or (cubes and image.vector and not named):
            what = f"a launch of {callee}, which may run on several kinds of core,"
            raise _not_modelled(what, place, "launch a kernel by a name of its own")
        if (cubes, vectors) == (1, 2) and image.product.split:
            cubes, vectors = _MODE_CORES.get(request.mode, (cubes, vectors))
        workspaces = {kernel.workspace for kernel in kernels}
        return Kernel(callee, cubes, vectors, workspaces.pop() if len(workspaces) == 1 else None)

    def _entry(self, side: Side | None, run: int, place: Place) -> int:
        """The function of `side` that has the same symbol as `run` has beside `main`."""
        first = self._image.sides[0]
        if side is first:
            return run
        offset = run - load(first.library).address("av_main")
        for symbol, candidate in first.entries.items():
            if candidate == offset and side and symbol in side.entries:
                return load(side.library).address("av_main") + side.entries[symbol]
        raise _not_modelled("a launch that is compiled for only one kind of core", place)

    def _check_pointers(self, request: _Request, place: Place) -> None:
        """Only a warning, since a kernel may never follow the pointer."""
        for number, pointer in enumerate(request.pointers[: request.count], 1):
            if pointer and pointer[0] and not self._session.arena.holds(pointer[0]):
                message = f"argument {number} of the launch points to the host's memory"
                help = "a kernel can reach only what aclrtMalloc or GmAlloc gave"
                finding = Finding(Kind.BAD_PARAMETER, message, (place,), help, "warning")
                self._session.report(finding)

    def _system_workspace(self, request: _Request, kernel: Kernel) -> int:
        index, image = kernel.workspace, self._image
        pointer = index is not None and 0 <= index < request.count and request.pointers[index]
        if pointer and (given := int(pointer[0])):
            pointer[0] += image.product.system_workspace * image.skips_system_workspace
            return given
        return 0 if image.finds_workspace else self._runtime_workspace

    @cached_property
    def _runtime_workspace(self) -> int:
        return self._session.allocate("the system workspace", self._image.product.system_workspace)

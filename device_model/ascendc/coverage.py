"""Which basic blocks of a kernel have run, and which of the user's lines that leaves.

The compiler calls a hook at the start of each block, and the linker keeps the places of those
calls. A branch that the optimiser has turned into straight code has no block, and is not seen.
"""

import ctypes
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy from elftools.elf.elffile import ELFFile

from device_model.ascendc.frames import users_places
from device_model.findings import Place
lazy from device_model.ascendc.library import load

DEFINE = "ASCEND_VERIFY_COVERAGE"  # among an operator's defines, it turns the hook on
COMPILE_FLAGS = ("-fsanitize-coverage=trace-pc",)
LINK_FLAGS = ("-Wl,--emit-relocs",)
HOOK = Path(__file__).parent / "include" / "coverage" / "hook.cpp"
_CALL_BYTES = 4  # from a call's relocation to its return address, on x86-64 and on Arm
_MAX_ADDRESSES = 50_000


@dataclass(frozen=True)
class TakeBlocks:
    """A job that gives the blocks entered in each library since it last ran."""

    libraries: Sequence[Path]

    def __call__(self, session: Any, addresses: list[int]) -> list[list[int]]:
        taken = []
        for library in map(load, self.libraries):
            log = ctypes.cast(library.address("av_block_log"), ctypes.POINTER(ctypes.c_uint32))
            seen = ctypes.cast(library.address("av_block_seen"), ctypes.POINTER(ctypes.c_uint8))
            taken.append(log[1 : log[0] + 1])
            log[0] = 0
            for offset in taken[-1]:
                seen[offset] = 0
        return taken


def lines_of(library: Path, entered: Collection[int]) -> tuple[set[Place], set[Place]]:
    """The lines in blocks that were entered, and the first lines of the other blocks."""
    blocks = _blocks(library)
    if not blocks:
        return set(), set()
    step = max(4, (blocks[-1] - blocks[0]) // _MAX_ADDRESSES)
    inside = [
        address
        for address in range(blocks[0], blocks[-1], step)
        if blocks[bisect_right(blocks, address + _CALL_BYTES + 1) - 1] in entered
    ]
    addresses = [*inside, *(block - 1 for block in blocks)]
    reached: set[Place] = set()
    missed: set[Place] = set()
    ran = [True] * len(inside) + [block in entered for block in blocks]
    for places, did_run in zip(users_places(library, addresses), ran, strict=True):
        # Each inlined call on the way ran too.
        (reached if did_run else missed).update(places if did_run else places[:1])
    return reached, missed


def _blocks(library: Path) -> list[int]:
    with library.open("rb") as file:
        elf: Any = ELFFile(file)
        symbols = elf.get_section_by_name(".symtab").iter_symbols()
        hook = {i for i, symbol in enumerate(symbols) if symbol.name == "__sanitizer_cov_trace_pc"}
        calls = elf.get_section_by_name(".rela.text").iter_relocations()
        return sorted(
            call["r_offset"] + _CALL_BYTES for call in calls if call["r_info_sym"] in hook
        )
